package io.lakereplay.archive.catalog;

import io.lakereplay.archive.catalog.TopicIndex.Bucket;
import io.lakereplay.archive.layout.FileSegment;
import java.util.List;
import java.util.stream.IntStream;

/** Computes the stored bytes per time interval from file names and sizes. */
final class TimeHistogram {
  private TimeHistogram() {}

  static List<Bucket> computeBuckets(List<PartitionIndex> partitions, int maxBucketCount) {
    TimeRange totalRange =
        partitions.stream()
            .map(
                partitionIndex ->
                    new TimeRange(
                        partitionIndex.getFirstTimestamp(), partitionIndex.getLastTimestamp()))
            .reduce(TimeRange.UNKNOWN, TimeRange::union);
    boolean hasUnknownRange =
        partitions.stream()
            .flatMap(partitionIndex -> partitionIndex.getSegments().stream())
            .anyMatch(fileSegment -> fileSegment.firstTimestamp() == Long.MIN_VALUE);
    if (hasUnknownRange || !totalRange.isKnown()) {
      return List.of();
    }
    long start = totalRange.first();
    long widthMillis = (totalRange.last() - start) / maxBucketCount + 1;
    int bucketCount = (int) ((totalRange.last() - start) / widthMillis + 1);
    int[] fileCounts = new int[bucketCount];
    double[] bytes = new double[bucketCount];
    for (PartitionIndex partition : partitions) {
      for (FileSegment segment : partition.getSegments()) {
        TimeRange segmentRange = TimeRange.of(segment);
        TimeRange clippedRange = segmentRange.intersect(start, totalRange.last());
        if (!clippedRange.isKnown()) {
          continue;
        }
        double bytesPerMilli = segment.size() / (segmentRange.last() - segmentRange.first() + 1.0);
        long lastIndex = (clippedRange.last() - start) / widthMillis;
        for (int i = (int) ((clippedRange.first() - start) / widthMillis); i <= lastIndex; i++) {
          long from = start + i * widthMillis;
          long millis =
              Math.min(clippedRange.last() - from, widthMillis - 1)
                  - Math.max(clippedRange.first() - from, 0)
                  + 1;
          fileCounts[i]++;
          bytes[i] += bytesPerMilli * millis;
        }
      }
    }
    return IntStream.range(0, bucketCount)
        .mapToObj(
            i -> {
              long from = start + i * widthMillis;
              long to = from + Math.min(widthMillis - 1, totalRange.last() - from);
              return new Bucket(from, to, fileCounts[i], Math.round(bytes[i]));
            })
        .toList();
  }
}
