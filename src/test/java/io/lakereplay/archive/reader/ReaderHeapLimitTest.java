package io.lakereplay.archive.reader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.archive.TestArchives;
import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.testing.TestLake;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads lakes that are larger than the heap of a separate JVM. */
class ReaderHeapLimitTest {
  private static final int LARGE_VALUE_BYTES = 100_000_000;

  @TempDir Path lakeDirectory;
  @TempDir Path outputDirectory;

  private void assertReadsWithinHeap(int heapMegabytes, long recordCount, long bytesPerValue)
      throws Exception {
    Path output = outputDirectory.resolve("output.txt");
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + heapMegabytes + "m",
                "-XX:+UseParallelGC",
                "-cp",
                System.getProperty("java.class.path"),
                ConcurrentReadMain.class.getName(),
                lakeDirectory.toString())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(process.waitFor(120, TimeUnit.SECONDS)).isTrue();
    } finally {
      process.destroyForcibly();
    }
    assertThat(Files.readString(output))
        .contains("records=" + recordCount + " bytes=" + recordCount * bytesPerValue);
  }

  private static List<ArchivedRecord> createRecords(int partition, int count, byte[] value) {
    List<ArchivedRecord> records = new ArrayList<>();
    for (int offset = 0; offset < count; offset++) {
      records.add(new ArchivedRecord(partition, offset, 1000, null, value, List.of()));
    }
    return records;
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "zstandard"})
  void testLargeAvroRecordInEveryPartition(String codec) throws Exception {
    byte[] value = new byte[LARGE_VALUE_BYTES];
    new Random(1).nextBytes(value);
    for (int partition = 0; partition < 4; partition++) {
      new TestLake(lakeDirectory, "t").withCodec(codec).write(createRecords(partition, 2, value));
    }

    assertReadsWithinHeap(512, 8, LARGE_VALUE_BYTES);
  }

  @Test
  void testLargeJsonLineInEveryPartition() throws Exception {
    String payload = "\\n" + "x".repeat(LARGE_VALUE_BYTES - 1);
    for (int partition = 0; partition < 4; partition++) {
      String line = "{'topic':'t','partition':" + partition + ",'offset':0,'payload':'";
      Files.write(
          lakeDirectory.resolve("dump" + partition),
          (TestArchives.toDoubleQuotes(line) + payload + "\"}\n").getBytes(UTF_8));
    }

    assertReadsWithinHeap(512, 4, LARGE_VALUE_BYTES);
  }

  @Test
  void testUnsortedFileInEveryPartition() throws Exception {
    for (int partition = 0; partition < 8; partition++) {
      List<ArchivedRecord> records = createRecords(partition, 1500, new byte[10_000]);
      Collections.shuffle(records, new Random(partition));
      new TestLake(lakeDirectory, "t").write(records);
    }

    assertReadsWithinHeap(64, 8 * 1500, 10_000);
  }

  @Test
  void testGzipFileWithLargeBlocksInEveryPartition() throws Exception {
    TestLake lake = new TestLake(lakeDirectory, "t").withCodec("null").withBlockBytes(2_000_000);
    for (int partition = 0; partition < 32; partition++) {
      Path file = lake.write(createRecords(partition, 200, new byte[10_000])).get(0);
      TestArchives.gzipFile(file, file);
    }

    assertReadsWithinHeap(64, 32 * 200, 10_000);
  }
}
