package io.lakereplay.transform.common;

import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Limits the time that a regex or an expression spends on one record.
 *
 * <p>The evaluating thread only increments a counter, and reads no clock. One watchdog thread polls
 * every instance ten times a second, and expires an evaluation that it has seen in too many polls.
 * It counts polls and not time, so a garbage collection or a suspended process expires nothing.
 */
public final class EvaluationTimeout {
  private static final int TIMEOUT_SECONDS = 2;
  private static final int POLLS_PER_SECOND = 10;

  /**
   * Weak, so that the watchdog exits with the last chain and releases a Flink job's class loader.
   */
  private static final Set<EvaluationTimeout> REGISTERED =
      Collections.newSetFromMap(new WeakHashMap<>());

  private static boolean watchdogRunning;

  /** Odd during an evaluation. */
  private final AtomicLong evaluationId = new AtomicLong();

  private final AtomicReference<@Nullable Runnable> interrupter = new AtomicReference<>();
  private volatile long expiredEvaluationId = -1;
  private boolean registered;

  // Accessed only by the watchdog thread.
  private long lastPolledEvaluationId;
  private int pollCount;

  /** Starts an evaluation. */
  public void start() {
    if (!registered) {
      registered = true;
      register(this);
    }
    evaluationId.setRelease(evaluationId.getPlain() + 1);
  }

  /** Ends the evaluation. */
  public void stop() {
    interrupter.setRelease(null);
    evaluationId.setRelease(evaluationId.getPlain() + 1);
  }

  /** Throws if the current evaluation has timed out. */
  public void throwIfExpired() {
    if (expiredEvaluationId == evaluationId.getPlain()) {
      throw createTimeoutError();
    }
  }

  /**
   * Sets the action that the watchdog runs on timeout, for code that cannot call {@link
   * #throwIfExpired}.
   */
  public void setInterrupter(Runnable interrupt) {
    interrupter.setRelease(interrupt);
  }

  /** The error of an evaluation that has timed out. */
  public static RuleEvaluationException createTimeoutError() {
    return new RuleEvaluationException(
        "it ran for more than "
            + TIMEOUT_SECONDS
            + " s on one message; check for nested quantifiers, such as (a+)+");
  }

  private void poll() {
    long currentId = evaluationId.get();
    if (currentId != lastPolledEvaluationId || currentId % 2 == 0) {
      lastPolledEvaluationId = currentId;
      pollCount = 0;
    } else if (++pollCount >= TIMEOUT_SECONDS * POLLS_PER_SECOND) {
      expiredEvaluationId = currentId;
      Runnable interrupt = interrupter.get();
      // Read the id again: the interrupter may already belong to the next evaluation.
      if (interrupt != null && evaluationId.get() == currentId) {
        interrupt.run();
      }
    }
  }

  private static synchronized void register(EvaluationTimeout timeout) {
    REGISTERED.add(timeout);
    if (!watchdogRunning) {
      watchdogRunning = true;
      Thread watchdog = new Thread(EvaluationTimeout::runWatchdog, "rule-watchdog");
      watchdog.setDaemon(true);
      watchdog.start();
    }
  }

  private static void runWatchdog() {
    while (pollAll()) {
      // A pending interrupt would make every park return at once, and expire evaluations early.
      Thread.interrupted();
      LockSupport.parkNanos(1_000_000_000 / POLLS_PER_SECOND);
    }
  }

  private static synchronized boolean pollAll() {
    REGISTERED.forEach(EvaluationTimeout::poll);
    watchdogRunning = !REGISTERED.isEmpty();
    return watchdogRunning;
  }
}
