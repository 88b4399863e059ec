package io.lakereplay.pacing;

/**
 * The job-wide upload limit. Subtasks reserve quota on demand and are served in request order, so
 * the limit holds however skewed their load is.
 */
public final class GlobalRateLimiter {
  /** Idle time that a reservation may use retroactively. It covers a request's round trip. */
  private static final long MAX_CREDIT_MICROS = 100_000;

  private final long bytesPerSecond;
  private double reservedUntilMicros = Double.NaN;

  public GlobalRateLimiter(long bytesPerSecond) {
    this.bytesPerSecond = bytesPerSecond;
  }

  /** Reserves {@code bytes} and returns the delay in microseconds before they may be sent. */
  public long reserveBytes(long bytes, long nowMicros) {
    double startMicros =
        Double.isNaN(reservedUntilMicros)
            ? nowMicros
            : Math.max(reservedUntilMicros, (double) (nowMicros - MAX_CREDIT_MICROS));
    reservedUntilMicros = startMicros + bytes * 1e6 / bytesPerSecond;
    return Math.max(0, (long) reservedUntilMicros - nowMicros);
  }
}
