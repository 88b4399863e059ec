package io.lakereplay.archive.reader;

import static io.lakereplay.testing.TestLake.createRecord;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakereplay.archive.TestArchives;
import io.lakereplay.archive.scan.ScanPlan;
import io.lakereplay.archive.scan.ScanPlanner;
import io.lakereplay.common.NonRetriableException;
import io.lakereplay.config.ScanConfig;
import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeferredRecordTest {
  private static final String LARGE_VALUE = "x".repeat(100_000);

  @TempDir Path directory;

  /** Every third record is large. */
  private static List<ArchivedRecord> createRecords(int count) {
    return IntStream.range(0, count)
        .mapToObj(
            i -> createRecord(0, i, 1000 + i, "k" + i % 2, i % 3 == 1 ? LARGE_VALUE + i : "v" + i))
        .toList();
  }

  private static PartitionReader openReader(ScanConfig config) {
    ScanPlan plan = ScanPlanner.planScan(config);
    return PartitionReader.open(
        plan, plan.getPartitions().get(0), new ReaderResourcePool(200_000, 1, 1), skipped -> {});
  }

  /** Reads every record, and reloads each deferred one from the lake. */
  private static ReadResult readWithReloads(ScanConfig config) throws IOException {
    List<ArchivedRecord> records = new ArrayList<>();
    long duplicateCount = 0;
    try (PartitionReader reader = openReader(config)) {
      for (ArchivedRecord record; (record = reader.nextOrDefer()) != null; ) {
        duplicateCount += reader.getDuplicateCount();
        DeferredRecord deferred = reader.getDeferred();
        if (deferred == null) {
          assertThat(record.size()).isLessThan(100);
          records.add(record);
        } else {
          deferred.clearCachedRecord();
          deferred.withRecord(records::add);
          ArchivedRecord wholeRecord = records.get(records.size() - 1);
          assertThat(record).isEqualTo(wholeRecord.withContent(null, null, List.of()));
          assertThat(deferred.size())
              .isEqualTo(wholeRecord.size())
              .isGreaterThan(LARGE_VALUE.length());
        }
      }
    }
    return new ReadResult(records, duplicateCount, List.of());
  }

  @ParameterizedTest
  @CsvSource({"null, false", "null, true", "snappy, false", "deflate, true"})
  void testCollectedRecordsAreReloadedAndDeduplicated(String codec, boolean gzipped)
      throws IOException {
    List<ArchivedRecord> records = createRecords(30);
    TestLake lake = new TestLake(directory, "t").withCodec(codec).withBlockBytes(250_000);
    Path file = lake.write(records).get(0);
    if (gzipped) {
      TestArchives.gzipFile(file, file);
    }
    lake.withKeyDirectories().write(records.subList(10, 20));

    assertThat(readWithReloads(lake.getScanConfig()))
        .isEqualTo(new ReadResult(records, 10, List.of()));
  }

  @Test
  void testUnsortedLargeRecordsAreSorted() throws IOException {
    List<ArchivedRecord> shuffled = new ArrayList<>(createRecords(30));
    Collections.swap(shuffled, 0, 29);
    Collections.shuffle(shuffled.subList(1, 30), new Random(1));
    TestLake lake = new TestLake(directory, "t");
    lake.write(shuffled);

    assertThat(readWithReloads(lake.getScanConfig()).records()).isEqualTo(createRecords(30));
  }

  @Test
  void testRepeatedRangeOfLargeRecordsIsDropped() throws IOException {
    List<ArchivedRecord> stored = new ArrayList<>(createRecords(30));
    stored.addAll(createRecords(33));
    TestLake lake = new TestLake(directory, "t");
    lake.write(stored);

    assertThat(readWithReloads(lake.getScanConfig()))
        .isEqualTo(new ReadResult(createRecords(33), 30, List.of()));
  }

  @Test
  void testReloadKeepsCountedOffsetsAndSidecarKeys() throws IOException {
    TestArchives.writeLines(
        directory.resolve("t+0+0000000005.json"), "1", "'" + LARGE_VALUE + "'", "3");
    TestArchives.writeLines(directory.resolve("t+0+0000000005.keys.json"), "'a'", "'b'", "'c'");

    assertThat(readWithReloads(ScanConfig.of(directory.toString(), null, "t")).records())
        .containsExactly(
            createRecord(0, 5, -1, "a", "1"),
            createRecord(0, 6, -1, "b", '"' + LARGE_VALUE + '"'),
            createRecord(0, 7, -1, "c", "3"));
  }

  @Test
  void testDifferentLargeRecordsAtOneOffsetFail() {
    TestLake lake = new TestLake(directory, "t");
    lake.write(List.of(createRecord(0, 0, 1, "k", LARGE_VALUE + "a")));
    lake.withKeyDirectories().write(List.of(createRecord(0, 0, 1, "k", LARGE_VALUE + "b")));

    assertThatThrownBy(() -> readWithReloads(lake.getScanConfig()))
        .isInstanceOf(NonRetriableException.class)
        .hasMessageContaining("Two different messages");
  }

  @Test
  void testReloadFromRemovedFileIsRetriable() throws IOException {
    TestLake lake = new TestLake(directory, "t");
    Path file = lake.write(List.of(createRecord(0, 7, 1, "k", LARGE_VALUE))).get(0);
    try (PartitionReader reader = openReader(lake.getScanConfig())) {
      reader.nextOrDefer();
      reader.getDeferred().clearCachedRecord();
      Files.delete(file);

      assertThatThrownBy(() -> reader.getDeferred().withRecord(record -> {}))
          .isInstanceOf(IOException.class)
          .hasMessageContainingAll("offset 7", file.toString(), "removed");
    }
  }

  @Test
  void testSubtaskPoolsAddUpToProcessPool() {
    long processBytes = ReaderResourcePool.forSubtask(1).getReaderShareBytes();

    assertThat(ReaderResourcePool.forSubtask(8).getReaderShareBytes()).isEqualTo(processBytes / 8);
    assertThat(ReaderResourcePool.forSubtask(8).getStreamPermits(true).availablePermits())
        .isEqualTo(3);
  }
}
