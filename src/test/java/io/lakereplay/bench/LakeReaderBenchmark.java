package io.lakereplay.bench;

import io.lakereplay.archive.catalog.LakeCatalog;
import io.lakereplay.archive.catalog.TopicIndex;
import io.lakereplay.archive.reader.PartitionReader;
import io.lakereplay.archive.scan.ScanPlan;
import io.lakereplay.archive.scan.ScanPlanner;
import io.lakereplay.config.ArchiveFormatConfig;
import io.lakereplay.config.ScanConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The listing and reading phases of a replay. */
record LakeReaderBenchmark(BenchmarkEnvironment environment) {

  /** Listing and reading alone, on one thread of this JVM and without Kafka or Flink. */
  void runReaderOnly() throws IOException {
    measureReading(new Workload("medium", 3_000_000));
    measureReading(BackfillBenchmark.createSmallFileWorkload());
    measureReading(new Workload("overlap", 400_000).withFilesPerKey(80_000, 400_000));
  }

  /** The overlapping files exceed the heap by far. */
  void runDeepOverlap() throws IOException, InterruptedException {
    Workload workload =
        new Workload("overlap-1gb", 2_000_000)
            .withValueBytes(500)
            .withFilesPerKey(50_000, 2_000_000)
            .withCodec("null");
    Path lake = workload.getOrCreateLake(environment.dataDirectory);
    environment.measureSender(
        "1 GB in 50,000 files that all overlap",
        workload,
        topic -> environment.timeReplay(lake, topic, "replaySpeed: 0"));
  }

  private void measureReading(Workload workload) throws IOException {
    ScanConfig scanConfig =
        ScanConfig.of(
            workload.getOrCreateLake(environment.dataDirectory).toString(), null, Workload.TOPIC);
    long startNanos = System.nanoTime();
    LakeCatalog catalog =
        LakeCatalog.open(scanConfig.lake(), ArchiveFormatConfig.DETECTED, listed -> {});
    ScanPlan plan = ScanPlanner.planScan(catalog, scanConfig);
    long plannedNanos = System.nanoTime();
    TopicIndex topic = catalog.getTopicIndex(null, Workload.TOPIC);
    int rowCount =
        topic.getKeys().size()
            + topic.computeHistogram(scanConfig, 200).size()
            + ScanPlanner.planScan(catalog, scanConfig).getPartitions().size();
    long viewedNanos = System.nanoTime();
    long messageCount = countMessages(plan);
    double seconds = (System.nanoTime() - viewedNanos) / 1e9;
    if (messageCount != workload.messageCount) {
      throw new IllegalStateException(workload.name + " gave " + messageCount + " messages");
    }
    BenchmarkEnvironment.printResult(
        "%s, %,d files".formatted(workload.name, plan.getFileCount()),
        "plan %d ms, %,d rows of views %d ms, %,.0f messages/s",
        (plannedNanos - startNanos) / 1_000_000,
        rowCount,
        (viewedNanos - plannedNanos) / 1_000_000,
        messageCount / seconds);
  }

  /** Reads all partitions round-robin, as a replay does. */
  static long countMessages(ScanPlan plan) throws IOException {
    List<PartitionReader> readers = new ArrayList<>();
    plan.getPartitions()
        .forEach(
            partition -> readers.add(PartitionReader.open(plan, partition, corruptFile -> {})));
    long messageCount = 0;
    for (long previousCount = -1; previousCount < messageCount; ) {
      previousCount = messageCount;
      for (PartitionReader reader : readers) {
        for (int i = 0; i < 500 && reader.next() != null; i++) {
          messageCount++;
        }
      }
    }
    return messageCount;
  }
}
