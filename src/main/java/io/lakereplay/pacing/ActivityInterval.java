package io.lakereplay.pacing;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** An inclusive range of one partition's event time that contains no gap above the limit. */
public record ActivityInterval(long first, long last) implements Serializable {
  /** Groups the first {@code count} ascending event times. Untimed records are left out. */
  public static List<ActivityInterval> findIntervals(
      long[] eventTimes, int count, long maxGapMillis) {
    List<ActivityInterval> intervals = new ArrayList<>();
    int firstIndex = 0;
    for (int i = 0; i < count; i++) {
      if (eventTimes[i] == MonotonicTimestampAssigner.UNTIMED) {
        firstIndex = i + 1;
      } else if (i + 1 == count || eventTimes[i + 1] - eventTimes[i] > maxGapMillis) {
        intervals.add(new ActivityInterval(eventTimes[firstIndex], eventTimes[i]));
        firstIndex = i + 1;
      }
    }
    return intervals;
  }
}
