package io.lakereplay.archive.catalog;

import io.lakereplay.archive.layout.FileSegment;
import io.lakereplay.record.ArchivedRecord;
import java.time.Instant;
import java.util.List;

/** A time range; both ends are {@link ArchivedRecord#NO_TIMESTAMP} if it is unknown. */
public record TimeRange(long first, long last) {
  static final TimeRange UNKNOWN =
      new TimeRange(ArchivedRecord.NO_TIMESTAMP, ArchivedRecord.NO_TIMESTAMP);

  /** Returns the segment's range, ignoring a bound that is unset or unknown. */
  static TimeRange of(FileSegment segment) {
    long last = segment.lastTimestamp();
    long first = segment.firstTimestamp() > 0 ? segment.firstTimestamp() : last;
    if (first <= 0 || first == Long.MAX_VALUE) {
      return UNKNOWN;
    }
    return new TimeRange(first, last == Long.MAX_VALUE ? first : last);
  }

  public static TimeRange of(List<FileSegment> segments) {
    TimeRange range = UNKNOWN;
    for (FileSegment segment : segments) {
      range = range.union(of(segment));
    }
    return range;
  }

  public boolean isKnown() {
    return first != ArchivedRecord.NO_TIMESTAMP;
  }

  TimeRange union(TimeRange other) {
    if (!isKnown() || !other.isKnown()) {
      return isKnown() ? this : other;
    }
    return new TimeRange(Math.min(first, other.first), Math.max(last, other.last));
  }

  public TimeRange intersect(long from, long to) {
    return isKnown() && from <= last && first <= to
        ? new TimeRange(Math.max(first, from), Math.min(last, to))
        : UNKNOWN;
  }

  @Override
  public String toString() {
    return Instant.ofEpochMilli(first) + " to " + Instant.ofEpochMilli(last);
  }
}
