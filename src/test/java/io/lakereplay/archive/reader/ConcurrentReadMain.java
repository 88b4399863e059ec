package io.lakereplay.archive.reader;

import io.lakereplay.archive.scan.ScanPlan;
import io.lakereplay.archive.scan.ScanPlanner;
import io.lakereplay.config.ScanConfig;
import io.lakereplay.record.ArchivedRecord;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Holds the first record of every partition at once, as a paced replay does, and then reads to the
 * end. It takes the lake's path, and prints the record count and the total size of the values.
 */
final class ConcurrentReadMain {
  private record Head(PartitionReader reader, ArchivedRecord record) {}

  private static final AtomicLong RECORD_COUNT = new AtomicLong();
  private static final AtomicLong VALUE_BYTES = new AtomicLong();

  private ConcurrentReadMain() {}

  public static void main(String[] arguments) {
    ScanPlan plan = ScanPlanner.planScan(ScanConfig.of(arguments[0], null, "t"));
    List<PartitionReader> readers =
        plan.getPartitions().stream()
            .map(partition -> PartitionReader.open(plan, partition, skipped -> {}))
            .toList();
    List<Head> heads = readers.parallelStream().map(ConcurrentReadMain::readHead).toList();
    heads.parallelStream().forEach(ConcurrentReadMain::readToEnd);
    System.out.println("records=" + RECORD_COUNT + " bytes=" + VALUE_BYTES);
  }

  private static Head readHead(PartitionReader reader) {
    try {
      return new Head(reader, reader.nextOrDefer());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void readToEnd(Head head) {
    try (PartitionReader reader = head.reader()) {
      long expectedOffset = 0;
      for (ArchivedRecord record = head.record(); record != null; record = reader.nextOrDefer()) {
        if (record.offset() != expectedOffset++) {
          throw new AssertionError("Out of order: " + record);
        }
        if (reader.getDeferred() == null) {
          countRecord(record);
        } else {
          reader.getDeferred().withRecord(ConcurrentReadMain::countRecord);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Holds two more copies of the value, as the rules and the producer do. */
  private static void countRecord(ArchivedRecord record) {
    List<byte[]> copies = List.of(record.value().clone(), record.value().clone());
    RECORD_COUNT.incrementAndGet();
    VALUE_BYTES.addAndGet(Math.min(record.value().length, copies.get(1).length));
  }
}
