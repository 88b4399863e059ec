package io.lakereplay.pacing;

import java.time.Duration;

/**
 * Assigns event times to the records of one partition. The event time is the running maximum of the
 * timestamps, so a record that is out of order is due immediately. These timestamps do not advance
 * it: 0 or less, more than a day after the run's start, and more than a day ahead of the next
 * record's.
 */
public final class MonotonicTimestampAssigner {
  /** The event time of the records before a partition's first valid timestamp. */
  public static final long UNTIMED = 0;

  private static final long MAX_LEAD_MILLIS = Duration.ofDays(1).toMillis();

  private final long runStartMillis;
  private long eventTime;

  /**
   * Continues from {@code eventTime}. Timestamps are validated against {@code runStartMillis}, not
   * the current time, so that a resumed run assigns the same event times.
   */
  public MonotonicTimestampAssigner(long eventTime, long runStartMillis) {
    this.eventTime = eventTime;
    this.runStartMillis = runStartMillis;
  }

  /** Whether {@code timestamp} is positive and at most a day after {@code runStartMillis}. */
  public static boolean isValid(long timestamp, long runStartMillis) {
    return timestamp > 0 && timestamp <= runStartMillis + MAX_LEAD_MILLIS;
  }

  /** Whether {@code timestamp} is more than a day ahead of a known {@code nextTimestamp}. */
  public static boolean isOutlier(long timestamp, long nextTimestamp) {
    return nextTimestamp > 0 && timestamp - nextTimestamp > MAX_LEAD_MILLIS;
  }

  /** Returns a record's event time. {@code nextTimestamp} is negative for the last record. */
  public long assignEventTime(long timestamp, long nextTimestamp) {
    if (timestamp > eventTime
        && isValid(timestamp, runStartMillis)
        && !isOutlier(timestamp, nextTimestamp)) {
      eventTime = timestamp;
    }
    return eventTime;
  }
}
