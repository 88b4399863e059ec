package io.lakereplay.archive.format;

import java.io.InterruptedIOException;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The process-wide, reentrant permit to hold a large record or block in memory.
 *
 * <p>Each job in a TaskManager has its own class loader, and therefore its own static fields. Jobs
 * exclude each other through the two things that they do share: a system property, which is set
 * while the permit is held, and the monitor of that property's interned name.
 */
public final class LargeRecordPermit {
  private static final String HELD_PROPERTY = "io.lakereplay.large-record-permit";
  private static final Object PROCESS_MONITOR = HELD_PROPERTY;
  private static final ReentrantLock CLASS_LOADER_LOCK = new ReentrantLock(true);

  private LargeRecordPermit() {}

  /** Blocks until the calling thread holds the permit. The same thread must release it. */
  @SuppressWarnings("LockNotBeforeTry") // The lock is held until release().
  public static void acquire() throws InterruptedIOException {
    try {
      CLASS_LOADER_LOCK.lockInterruptibly();
      if (CLASS_LOADER_LOCK.getHoldCount() == 1) {
        acquireFromOtherJobs();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting for the large-record permit.");
    }
  }

  private static void acquireFromOtherJobs() throws InterruptedException {
    boolean acquired = false;
    try {
      synchronized (PROCESS_MONITOR) {
        while (System.getProperty(HELD_PROPERTY) != null) {
          PROCESS_MONITOR.wait();
        }
        System.setProperty(HELD_PROPERTY, "held");
        acquired = true;
      }
    } finally {
      if (!acquired) {
        CLASS_LOADER_LOCK.unlock();
      }
    }
  }

  public static void release() {
    if (CLASS_LOADER_LOCK.getHoldCount() == 1) {
      synchronized (PROCESS_MONITOR) {
        System.clearProperty(HELD_PROPERTY);
        PROCESS_MONITOR.notifyAll();
      }
    }
    CLASS_LOADER_LOCK.unlock();
  }
}
