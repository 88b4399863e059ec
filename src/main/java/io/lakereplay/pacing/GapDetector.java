package io.lakereplay.pacing;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.TreeMap;

/**
 * Merges the prefetched activity of all partitions, to find the clock's start and the gaps that all
 * of them share. Nothing is decided beyond the low watermark, the lowest event time up to which a
 * partition has been read, because that partition may still have records in the gap.
 *
 * @param <P> the partition id
 */
public final class GapDetector<P> {
  private static final long UNKNOWN = Long.MIN_VALUE;
  private static final long FINISHED = Long.MAX_VALUE;

  private final long maxGapMillis;
  private final Map<P, Long> watermarks = new HashMap<>();
  private final TreeMap<Long, Integer> partitionCountByWatermark = new TreeMap<>();
  private final PriorityQueue<ActivityInterval> intervals =
      new PriorityQueue<>(Comparator.comparingLong(ActivityInterval::first));
  private long startTime;
  private long activeUntil = UNKNOWN;

  /**
   * Creates a detector that waits for all {@code partitions}.
   *
   * @param restoredClockTime the checkpointed clock, or {@link Long#MAX_VALUE} if there is none
   * @param maxGapMillis {@link Long#MAX_VALUE} to keep every gap
   */
  public GapDetector(Collection<P> partitions, long restoredClockTime, long maxGapMillis) {
    this.startTime = restoredClockTime;
    this.maxGapMillis = maxGapMillis;
    partitions.forEach(partition -> updateWatermark(partition, UNKNOWN));
  }

  /** Adds a partition's next intervals, in order. */
  public void addActivity(P partition, List<ActivityInterval> next, boolean finished) {
    intervals.addAll(next);
    if (!next.isEmpty()) {
      startTime = Math.min(startTime, next.get(0).first());
      updateWatermark(partition, next.get(next.size() - 1).last());
    }
    if (finished) {
      updateWatermark(partition, FINISHED);
    }
  }

  /**
   * The event time at which the clock starts; empty until every partition has reported. It is never
   * later than an unsent record, so a replay that was behind schedule resumes without a burst.
   */
  public OptionalLong getStartTime() {
    return getLowWatermark() == UNKNOWN || startTime == Long.MAX_VALUE
        ? OptionalLong.empty()
        : OptionalLong.of(startTime);
  }

  /** Returns the skipped intervals that became final since the last call, in order. */
  public List<SkippedInterval> pollSkippedIntervals() {
    List<SkippedInterval> skipped = new ArrayList<>();
    long lowWatermark = getLowWatermark();
    while (!intervals.isEmpty() && intervals.element().first() <= lowWatermark) {
      ActivityInterval interval = intervals.remove();
      activeUntil = Math.max(activeUntil, startTime);
      if (interval.first() - activeUntil > maxGapMillis) {
        skipped.add(new SkippedInterval(activeUntil + maxGapMillis, interval.first()));
      }
      activeUntil = Math.max(activeUntil, interval.last());
    }
    return skipped;
  }

  private long getLowWatermark() {
    return partitionCountByWatermark.isEmpty() ? FINISHED : partitionCountByWatermark.firstKey();
  }

  private void updateWatermark(P partition, long watermark) {
    Long previous = watermarks.put(partition, watermark);
    if (previous != null) {
      partitionCountByWatermark.computeIfPresent(
          previous, (time, count) -> count == 1 ? null : count - 1);
    }
    partitionCountByWatermark.merge(watermark, 1, Integer::sum);
  }
}
