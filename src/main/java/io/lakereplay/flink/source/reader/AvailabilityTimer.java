package io.lakereplay.flink.source.reader;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/** Tells Flink when to poll the reader again. No thread sleeps, so checkpoints run inside gaps. */
final class AvailabilityTimer implements AutoCloseable {
  private final ScheduledThreadPoolExecutor executor =
      new ScheduledThreadPoolExecutor(1, new ExecutorThreadFactory("lake-clock"));
  private volatile CompletableFuture<Void> available = new CompletableFuture<>();
  private @Nullable ScheduledFuture<?> scheduledNotification;

  AvailabilityTimer() {
    executor.setRemoveOnCancelPolicy(true);
  }

  CompletableFuture<Void> getAvailabilityFuture() {
    return available;
  }

  /** Thread-safe. */
  void notifyAvailable() {
    available.complete(null);
  }

  /** Returns whether there was a notification. Check for work after this call, to miss none. */
  boolean clearNotification() {
    if (!available.isDone()) {
      return false;
    }
    available = new CompletableFuture<>();
    return true;
  }

  /** Replaces the scheduled notification. */
  void scheduleNotification(long delayMicros) {
    if (scheduledNotification != null) {
      scheduledNotification.cancel(false);
    }
    scheduledNotification =
        executor.schedule(this::notifyAvailable, delayMicros, TimeUnit.MICROSECONDS);
  }

  @Override
  public void close() {
    executor.shutdownNow();
  }
}
