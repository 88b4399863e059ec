package io.lakereplay.pacing;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** The source of wall time, replaceable in tests. */
public interface WallClock {
  /** Microseconds since the epoch. */
  long getTimeMicros();

  /** A monotonic clock: the system time is read once, and then advanced by {@code nanoTime}. */
  static WallClock createMonotonic() {
    long startMicros = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    long startNanos = System.nanoTime();
    return () -> startMicros + (System.nanoTime() - startNanos) / 1000;
  }
}
