package io.lakereplay.archive.reader;

import io.lakereplay.archive.catalog.PartitionIndex;
import io.lakereplay.archive.scan.ScanPlan;
import io.lakereplay.common.ErrorCode;
import io.lakereplay.common.NonRetriableException;
import io.lakereplay.pacing.MonotonicTimestampAssigner;
import io.lakereplay.record.ArchivedRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** Reads the first records of a replay, for previews and preflight. */
public final class RecordSampler {
  /** Small, because only the start of each file is read. */
  private static final long POOL_BYTES = 4 << 20;

  /** A sample of very large records has fewer records than requested. */
  private static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 8;

  private record TimedRecord(long eventTime, ArchivedRecord record) {}

  private static final Comparator<TimedRecord> REPLAY_ORDER =
      Comparator.comparingLong(TimedRecord::eventTime)
          .thenComparingInt(entry -> entry.record().partition())
          .thenComparingLong(entry -> entry.record().offset());

  private final PriorityQueue<TimedRecord> latestFirst =
      new PriorityQueue<>(REPLAY_ORDER.reversed());
  private int limit;
  private long totalBytes;

  private RecordSampler(int limit) {
    this.limit = limit;
  }

  /**
   * The first selected messages across partitions, in replay order; none if the records match
   * nothing. They take at most an eighth of the heap.
   *
   * @throws NonRetriableException if the lake cannot be read
   */
  public static List<ArchivedRecord> readFirstRecords(ScanPlan plan, int limit) {
    RecordSampler sampler = new RecordSampler(limit);
    List<PartitionIndex> partitions = new ArrayList<>(plan.getPartitions());
    partitions.sort(Comparator.comparingLong(PartitionIndex::getFirstTimestamp));
    try {
      for (PartitionIndex partition : partitions) {
        if (sampler.acceptsEventTime(partition.getFirstTimestamp())) {
          sampler.readPartition(plan, partition);
        }
      }
    } catch (IOException e) {
      throw createReadError(e);
    }
    return sampler.latestFirst.stream().sorted(REPLAY_ORDER).map(TimedRecord::record).toList();
  }

  /** Opens a reader with a small pool of its own. */
  static PartitionReader openReader(ScanPlan plan, PartitionIndex partition) {
    ReaderResourcePool pool = new ReaderResourcePool(POOL_BYTES, 1, 1);
    return PartitionReader.open(plan, partition, pool, corruptFile -> {});
  }

  static RuntimeException createReadError(IOException cause) {
    return new NonRetriableException(
            ErrorCode.STORAGE_ERROR, "Cannot read the lake: %s", cause.getMessage())
        .withCause(cause);
  }

  private boolean acceptsEventTime(long eventTime) {
    return latestFirst.size() < limit
        || (limit > 0 && eventTime < latestFirst.element().eventTime());
  }

  private void readPartition(ScanPlan plan, PartitionIndex partition) throws IOException {
    var assigner =
        new MonotonicTimestampAssigner(
            MonotonicTimestampAssigner.UNTIMED, System.currentTimeMillis());
    try (EventTimeReader reader = new EventTimeReader(openReader(plan, partition), assigner)) {
      for (ArchivedRecord record;
          acceptsEventTime(reader.getEventTime()) && (record = reader.readRecord()) != null; ) {
        DeferredRecord deferred = reader.getDeferredRecord();
        addRecord(
            new TimedRecord(
                reader.getEventTime(), deferred == null ? record : deferred.getRecord()));
      }
    }
  }

  private void addRecord(TimedRecord entry) {
    latestFirst.add(entry);
    totalBytes += entry.record().size();
    while (latestFirst.size() > limit || (totalBytes > MAX_BYTES && latestFirst.size() > 1)) {
      totalBytes -= latestFirst.remove().record().size();
      limit = latestFirst.size();
    }
  }
}
