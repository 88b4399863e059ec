package io.lakereplay.archive.writer;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** Offsets that Kafka deleted before they were recorded. Both bounds are inclusive. */
public record LostOffsetRange(
    @JsonProperty("partition") int partition,
    @JsonProperty("firstOffset") long firstOffset,
    @JsonProperty("lastOffset") long lastOffset) {

  private static final int MAX_DESCRIBED_RANGES = 5;

  /** Sorts the ranges by partition and offset, and joins those that overlap or are adjacent. */
  static List<LostOffsetRange> mergeRanges(Collection<LostOffsetRange> ranges) {
    List<LostOffsetRange> sorted = new ArrayList<>(ranges);
    sorted.sort(
        Comparator.comparingInt(LostOffsetRange::partition)
            .thenComparingLong(LostOffsetRange::firstOffset));
    List<LostOffsetRange> merged = new ArrayList<>();
    for (LostOffsetRange range : sorted) {
      LostOffsetRange previous = merged.isEmpty() ? null : merged.get(merged.size() - 1);
      if (previous != null
          && previous.partition == range.partition
          && previous.lastOffset + 1 >= range.firstOffset) {
        long lastOffset = Math.max(previous.lastOffset, range.lastOffset);
        merged.set(
            merged.size() - 1,
            new LostOffsetRange(range.partition, previous.firstOffset, lastOffset));
      } else {
        merged.add(range);
      }
    }
    return merged;
  }

  /** Returns a sentence that names the first {@link #MAX_DESCRIBED_RANGES} ranges. */
  public static String describeRanges(List<LostOffsetRange> ranges) {
    int omittedCount = ranges.size() - MAX_DESCRIBED_RANGES;
    return "Kafka deleted "
        + ranges.stream()
            .limit(MAX_DESCRIBED_RANGES)
            .map(LostOffsetRange::toString)
            .collect(Collectors.joining(", "))
        + (omittedCount > 0 ? " and " + omittedCount + " more (see lake-replay ls)" : "")
        + " before they were recorded.";
  }

  @Override
  public String toString() {
    return "offsets " + firstOffset + " to " + lastOffset + " of partition " + partition;
  }
}
