package io.lakereplay.archive.reader;

import io.lakereplay.archive.catalog.PartitionIndex;
import io.lakereplay.archive.layout.FileSegment;
import io.lakereplay.archive.scan.ScanPlan;
import io.lakereplay.common.NonRetriableException;
import io.lakereplay.record.ArchivedRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Samples a selection across its partitions and its time range. The order is deterministic, no
 * record of a file is delivered twice, and only one record is held at a time.
 *
 * <p>A corrupt file ends its part of the sample. The replay reports it, as {@code onDamagedFile}
 * specifies.
 */
public final class StratifiedRecordSampler {
  private static final int MIN_INITIAL_SEGMENTS = 12;
  private static final int MAX_INITIAL_SEGMENTS = 64;

  /** The initial sample scans this many offsets in total, and delivers a fraction of them. */
  private static final int INITIAL_SCAN_OFFSETS = 12_000;

  private static final long INITIAL_SCAN_BYTES = 16 << 20;
  private static final int INITIAL_SAMPLE_RECORDS = 200;

  /** Always delivered from each file, because offsets are sparse in a per-key or compacted file. */
  private static final int LEADING_RECORDS = 8;

  /** How many offsets of each file are read before any file is read to its end. */
  private static final int BREADTH_FIRST_OFFSETS = 4096;

  private final ScanPlan plan;
  private final Consumer<ArchivedRecord> consumer;

  /** Ordered so that every prefix is spread over the partitions and over time. */
  private final List<SegmentState> segments = new ArrayList<>();

  private static final class SegmentState {
    final FileSegment segment;
    final BitSet deliveredIndexes = new BitSet(0);
    boolean exhausted;

    SegmentState(FileSegment segment) {
      this.segment = segment;
    }
  }

  public StratifiedRecordSampler(ScanPlan plan, Consumer<ArchivedRecord> consumer) {
    this.plan = plan;
    this.consumer = consumer;
    List<List<FileSegment>> byPartition = new ArrayList<>();
    for (PartitionIndex partition : reorderByBisection(plan.getPartitions())) {
      byPartition.add(reorderByBisection(partition.getSegments()));
    }
    // Each partition starts at another of its first positions, so one round also spans the time.
    int roundCount = byPartition.stream().mapToInt(List::size).max().orElse(0);
    for (int round = 0; round < roundCount; round++) {
      for (int i = 0; i < byPartition.size(); i++) {
        List<FileSegment> partition = byPartition.get(i);
        int rotatedCount = Math.min(4, partition.size());
        if (round < partition.size()) {
          int index = round < rotatedCount ? (round + i) % rotatedCount : round;
          segments.add(new SegmentState(partition.get(index)));
        }
      }
    }
  }

  /** Delivers a few hundred records from 12 to 64 files, while {@code shouldContinue} is true. */
  public void readInitialSample(BooleanSupplier shouldContinue) {
    int segmentCount =
        Math.min(
            Math.min(segments.size(), MAX_INITIAL_SEGMENTS),
            Math.max(MIN_INITIAL_SEGMENTS, plan.getPartitions().size()));
    for (SegmentState state : segments.subList(0, segmentCount)) {
      int maxOffsets = INITIAL_SCAN_OFFSETS / segmentCount;
      // A double, because an unknown offset range overflows a long.
      double offsetCount = 1.0 + state.segment.lastOffset() - state.segment.firstOffset();
      int stride =
          (int)
              Math.max(
                  1, Math.min(offsetCount, maxOffsets) * segmentCount / INITIAL_SAMPLE_RECORDS);
      readSegment(
          state,
          maxOffsets,
          INITIAL_SCAN_BYTES / segmentCount,
          index -> index < LEADING_RECORDS || index % stride == 0,
          shouldContinue);
    }
  }

  /** Delivers the other selected records, while {@code shouldContinue} is true. */
  public void readRemainingRecords(BooleanSupplier shouldContinue) {
    for (long maxOffsets : new long[] {BREADTH_FIRST_OFFSETS, Long.MAX_VALUE}) {
      for (SegmentState state : segments) {
        if (!shouldContinue.getAsBoolean()) {
          return;
        }
        readSegment(state, maxOffsets, Long.MAX_VALUE, index -> true, shouldContinue);
      }
    }
  }

  private void readSegment(
      SegmentState state,
      long maxOffsets,
      long maxBytes,
      IntPredicate isSampled,
      BooleanSupplier shouldContinue) {
    if (state.exhausted) {
      return;
    }
    PartitionIndex partition = new PartitionIndex(List.of(state.segment), plan.getScanConfig());
    try (PartitionReader reader = RecordSampler.openReader(plan, partition)) {
      long byteCount = 0;
      long firstOffset = 0;
      for (int i = 0; byteCount < maxBytes && shouldContinue.getAsBoolean(); i++) {
        ArchivedRecord record = reader.next();
        if (record == null) {
          state.exhausted = state.deliveredIndexes.cardinality() == i;
          return;
        }
        firstOffset = i == 0 ? record.offset() : firstOffset;
        if (i >= LEADING_RECORDS && record.offset() - firstOffset >= maxOffsets) {
          return;
        }
        byteCount += record.size();
        if (isSampled.test(i) && !state.deliveredIndexes.get(i)) {
          state.deliveredIndexes.set(i);
          consumer.accept(record);
        }
      }
    } catch (NonRetriableException e) {
      state.exhausted = true;
    } catch (IOException e) {
      throw RecordSampler.createReadError(e);
    }
  }

  /** The first item, the last, the middle, the quartiles, and so on. */
  private static <T> List<T> reorderByBisection(List<T> items) {
    int lastIndex = items.size() - 1;
    IntStream.Builder indexes = IntStream.builder().add(0).add(lastIndex);
    for (long parts = 2; parts / 2 < lastIndex; parts *= 2) {
      for (long numerator = 1; numerator < parts; numerator += 2) {
        indexes.add((int) (numerator * lastIndex / parts));
      }
    }
    return indexes.build().distinct().mapToObj(items::get).toList();
  }
}
