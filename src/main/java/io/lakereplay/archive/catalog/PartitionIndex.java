package io.lakereplay.archive.catalog;

import io.lakereplay.archive.layout.FileSegment;
import io.lakereplay.config.ScanConfig;
import java.util.List;

/** The segments of one source partition: all of them, or those that a scan selects. */
public final class PartitionIndex {
  private final List<FileSegment> segments;
  private final long totalBytes;
  private final TimeRange timeRange;

  public PartitionIndex(List<FileSegment> segments, ScanConfig scanConfig) {
    this.segments = segments;
    totalBytes = segments.stream().mapToLong(FileSegment::size).sum();
    timeRange = TimeRange.of(segments).intersect(scanConfig.from(), scanConfig.to());
  }

  public int getPartition() {
    return segments.get(0).partition();
  }

  public int getFileCount() {
    return (int) TopicIndex.getFileCount(List.of(this));
  }

  public long getTotalBytes() {
    return totalBytes;
  }

  /** Returns the bound from the file names, clipped to the time window; negative if unknown. */
  public long getFirstTimestamp() {
    return timeRange.first();
  }

  /** Returns the bound from the file names, clipped to the time window; negative if unknown. */
  public long getLastTimestamp() {
    return timeRange.last();
  }

  /** Returns the segments, sorted by first offset. */
  public List<FileSegment> getSegments() {
    return segments;
  }
}
