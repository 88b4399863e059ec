package io.lakereplay.archive.reader;

import io.lakereplay.archive.catalog.PartitionIndex;
import io.lakereplay.archive.format.CorruptFileInfo;
import io.lakereplay.archive.scan.ScanPlan;
import io.lakereplay.archive.scan.ScanPlanner;
import io.lakereplay.config.ScanConfig;
import io.lakereplay.record.ArchivedRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The complete result of reading a plan. */
public record ReadResult(
    List<ArchivedRecord> records, long duplicateCount, List<CorruptFileInfo> corruptFiles) {

  public static ReadResult readAll(ScanConfig scanConfig) throws IOException {
    return readAll(ScanPlanner.planScan(scanConfig), ReaderResourcePool.forProcess());
  }

  public static ReadResult readAll(ScanPlan plan, ReaderResourcePool pool) throws IOException {
    List<ArchivedRecord> records = new ArrayList<>();
    List<CorruptFileInfo> corruptFiles = new ArrayList<>(plan.getCorruptFiles());
    long duplicateCount = 0;
    for (PartitionIndex partition : plan.getPartitions()) {
      try (PartitionReader reader =
          PartitionReader.open(plan, partition, pool, corruptFiles::add)) {
        for (ArchivedRecord record = reader.next(); record != null; record = reader.next()) {
          records.add(record);
          duplicateCount += reader.getDuplicateCount();
        }
      }
    }
    return new ReadResult(records, duplicateCount, corruptFiles);
  }

  /** Reads with a one-byte pool, so that every buffer is released after every record. */
  public static ReadResult readWithMinimalPool(ScanPlan plan) throws IOException {
    return readAll(plan, new ReaderResourcePool(1, 1, 1));
  }
}
