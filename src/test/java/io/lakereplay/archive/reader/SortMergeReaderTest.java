package io.lakereplay.archive.reader;

import static io.lakereplay.archive.TestArchives.createSequence;
import static io.lakereplay.testing.TestLake.createRecord;
import static io.lakereplay.testing.TestLake.toBytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakereplay.archive.ScanConfigs;
import io.lakereplay.archive.TestArchives;
import io.lakereplay.archive.scan.ManifestSerializer;
import io.lakereplay.archive.scan.ScanPlan;
import io.lakereplay.archive.scan.ScanPlanner;
import io.lakereplay.common.NonRetriableException;
import io.lakereplay.config.ScanConfig;
import io.lakereplay.fs.Storage;
import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.record.RecordHeader;
import io.lakereplay.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortMergeReaderTest {
  private static final List<String> CODECS =
      List.of("null", "deflate", "snappy", "zstandard", "bzip2", "xz");
  private static final String[] KEYS = {null, "", "null", "a", "a/_b", "aa:bb", "50%25 +", "čidlo"};

  @TempDir Path directory;

  @Test
  void testRepeatedAndChangingHeadersRoundTrip() throws IOException {
    Random random = new Random(1);
    String[] names = {"id", "id2", "", "čas"};
    List<ArchivedRecord> records = new ArrayList<>();
    RecordHeader[] headers = {};
    for (int offset = 0; offset < 500; offset++) {
      if (offset % 100 < 50 || random.nextInt(5) == 0) {
        headers = new RecordHeader[random.nextInt(4)];
        for (int i = 0; i < headers.length; i++) {
          headers[i] = new RecordHeader(names[random.nextInt(4)], toBytes("v" + random.nextInt(2)));
        }
      }
      records.add(createRecord(0, offset, 1, "k", "v", headers));
    }
    TestLake lake = new TestLake(directory, "t").withBlockBytes(100);
    lake.write(records);

    assertThat(TestLake.readAll(lake.getScanConfig())).isEqualTo(records);
  }

  @Property(tries = 60, seed = "1", shrinking = ShrinkingMode.OFF)
  void testEachRecordIsReturnedOnceInOrderForAnyPoolSize(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    Path root = Files.createTempDirectory("lake");
    try {
      List<ArchivedRecord> records = generateRecords(random);
      List<String> fields =
          new ArrayList<>(List.of("timestamp", "key", "headers", "value", "offset", "more"));
      if (random.nextBoolean()) {
        fields.add("partition");
      }
      Collections.shuffle(fields, random);
      TestLake lake =
          new TestLake(root, "t")
              .withCodec(CODECS.get(random.nextInt(CODECS.size())))
              .withFields(fields.toArray(String[]::new))
              .withBlockBytes(32 + random.nextInt(4000))
              .withRecordsPerFlush(20 + random.nextInt(100));
      if (random.nextBoolean()) {
        lake.withKeyDirectories();
      }
      List<Path> files = lake.write(records);
      if (random.nextInt(4) == 0) {
        TestArchives.gzipFile(files.get(0), files.get(0));
      }
      List<ArchivedRecord> duplicates =
          records.subList(random.nextInt(records.size()), records.size());
      lake.withWorkspace("copy").write(duplicates);
      Files.move(lake.getTopicDirectory(), root.resolve("workspace/Raw/Topic=t/again"));

      ReaderResourcePool pool =
          new ReaderResourcePool(random.nextInt(3) == 0 ? 1 << 30 : random.nextInt(5000), 2, 2);
      ReadResult result = ReadResult.readAll(ScanPlanner.planScan(lake.getScanConfig()), pool);

      assertThat(result.records()).isEqualTo(records);
      assertThat(result.duplicateCount()).isEqualTo(duplicates.size());
    } finally {
      PathUtils.deleteDirectory(root);
    }
  }

  private static List<ArchivedRecord> generateRecords(Random random) {
    List<ArchivedRecord> records = new ArrayList<>();
    long offset = random.nextInt(1000);
    for (int i = random.nextInt(150); i >= 0; i--) {
      byte[] value = new byte[random.nextInt(200)];
      random.nextBytes(value);
      List<RecordHeader> headers = new ArrayList<>();
      for (int h = random.nextInt(3); h > 0; h--) {
        headers.add(new RecordHeader("h" + random.nextInt(2), toBytes(KEYS[random.nextInt(3)])));
      }
      offset += 1 + random.nextInt(3);
      byte[] key = toBytes(KEYS[random.nextInt(KEYS.length)]);
      records.add(
          new ArchivedRecord(
              3,
              offset,
              random.nextInt(9999) - 1,
              key,
              random.nextInt(9) == 0 ? null : value,
              headers));
    }
    return records;
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 1 << 30})
  void testUnsortedOffsetsInFileAreSorted(long poolBytes) throws IOException {
    List<ArchivedRecord> shuffled = new ArrayList<>(createSequence(0, 0, 300));
    Collections.shuffle(shuffled.subList(100, 300), new Random(1));
    TestLake lake = new TestLake(directory, "t").withBlockBytes(100);
    lake.write(shuffled);

    assertThat(
            ReadResult.readAll(
                    ScanPlanner.planScan(lake.getScanConfig()),
                    new ReaderResourcePool(poolBytes, 1, 1))
                .records())
        .isEqualTo(createSequence(0, 0, 300));
  }

  @Test
  void testRepeatedRangeInFileCountsAsDuplicates() throws IOException {
    List<ArchivedRecord> stored = new ArrayList<>(createSequence(0, 0, 9000));
    stored.addAll(createSequence(0, 10, 9500));
    TestLake lake = new TestLake(directory, "t");
    lake.write(stored);

    ReadResult result =
        ReadResult.readAll(
            ScanPlanner.planScan(lake.getScanConfig()), ReaderResourcePool.forProcess());

    assertThat(result.records()).isEqualTo(createSequence(0, 0, 9500));
    assertThat(result.duplicateCount()).isEqualTo(8990);
  }

  @Test
  void testRecordBeyondSortRangeFails() {
    List<ArchivedRecord> stored = new ArrayList<>(createSequence(0, 1, 9000));
    stored.addAll(createSequence(0, 0, 1));
    TestLake lake = new TestLake(directory, "t");
    lake.write(stored);

    assertThatThrownBy(() -> TestLake.readAll(lake.getScanConfig()))
        .isInstanceOf(NonRetriableException.class)
        .hasMessageContaining("too far apart to be sorted");
  }

  @Test
  void testOffsetConflictNamesBothFilesAndSeparatingWindow() throws IOException {
    TestLake lake = new TestLake(directory, "t");
    Path olderFile = lake.write(createSequence(0, 0, 3)).get(0);
    ArchivedRecord recent = createRecord(0, 1, 60_000, "k", "recreated");
    Path newerFile = lake.write(List.of(recent)).get(0);

    assertThatThrownBy(() -> TestLake.readAll(lake.getScanConfig()))
        .isInstanceOf(NonRetriableException.class)
        .hasMessageContainingAll(
            olderFile.toString(),
            newerFile.toString(),
            "partition 0, offset 1",
            "fromTimestamp: 1970-01-01T00:01:00Z");
    assertThat(
            TestLake.readAll(ScanConfigs.withWindow(lake.getScanConfig(), 60_000, Long.MAX_VALUE)))
        .containsExactly(recent);
  }

  @Test
  void testManifestResumesAfterAnyOffsetWithProgress() throws IOException {
    TestLake lake =
        new TestLake(directory.resolve("lake"), "t").withKeyDirectories().withRecordsPerFlush(25);
    lake.write(createSequence(0, 0, 10));
    lake.write(createSequence(7, 0, 100));
    ScanPlan plan = ScanPlanner.planScan(lake.getScanConfig());
    Storage state = Storage.fromLocation(directory.resolve("state").toString());
    List<ManifestSerializer.Range> ranges = new ArrayList<>();
    state.writeFile("manifest", out -> ranges.addAll(ManifestSerializer.write(plan, out)));
    ScanConfig relocatedConfig = ScanConfig.of("relative/to/another/directory", null, "t");

    assertThat(ranges).extracting(ManifestSerializer.Range::partition).containsExactly(0, 7);
    for (long afterOffset : new long[] {-1, 0, 24, 49, 60, 99}) {
      List<ArchivedRecord> remainingRecords = new ArrayList<>();
      try (PartitionReader reader =
          PartitionReader.open(
              state, "manifest", ranges.get(1), relocatedConfig, afterOffset, d -> {})) {
        double progress = 0;
        for (ArchivedRecord record = reader.next(); record != null; record = reader.next()) {
          remainingRecords.add(record);
          assertThat(reader.getProgress())
              .isGreaterThanOrEqualTo(progress)
              .isBetween(record.offset() / 100.0 - 0.25, record.offset() / 100.0 + 0.25);
          progress = reader.getProgress();
        }
        assertThat(reader.getProgress()).isEqualTo(1);
      }
      assertThat(remainingRecords).isEqualTo(createSequence(7, afterOffset + 1, 100));
    }
  }

  @Test
  void testProgressAdvancesWithinLargeFile() throws IOException {
    TestLake lake = new TestLake(directory, "t");
    Path file = lake.write(createSequence(0, 0, 20_000)).get(0);
    ScanPlan plan = ScanPlanner.planScan(lake.getScanConfig());

    try (PartitionReader reader =
        PartitionReader.open(plan, plan.getPartitions().get(0), d -> {})) {
      for (ArchivedRecord record = reader.next(); record != null; record = reader.next()) {
        assertThat(Math.abs(reader.getProgress() - record.offset() / 20_000.0)).isLessThan(0.05);
      }
      assertThat(reader.getBytesRead()).isEqualTo(Files.size(file));
    }
  }

  @Test
  void testSampleIsInReplayOrderAndSkipsUnneededPartitions() throws IOException {
    TestLake lake = new TestLake(directory, "t");
    ArchivedRecord first = createRecord(1, 0, 10, "k", "a");
    ArchivedRecord second = createRecord(0, 0, 20, "k", "b");
    ArchivedRecord late = createRecord(0, 1, 5, "k", "c");
    lake.write(List.of(first, second, late, createRecord(1, 1, 30, "k", "d")));
    Files.write(lake.write(List.of(createRecord(2, 0, 99, "k", "e"))).get(0), new byte[] {1});

    assertThat(RecordSampler.readFirstRecords(ScanPlanner.planScan(lake.getScanConfig()), 3))
        .containsExactly(first, second, late);
  }
}
