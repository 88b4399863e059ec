package io.lakereplay.bench;

import io.lakereplay.archive.scan.ScanPlan;
import io.lakereplay.archive.scan.ScanPlanner;
import io.lakereplay.config.ScanConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.commons.io.file.PathUtils;

/** Recordings of a topic, compared with Flink SQL. */
record RecordingBenchmark(BenchmarkEnvironment environment) {

  void runAgainstFlinkSql() throws IOException, InterruptedException {
    Workload workload = BackfillBenchmark.createLargeFileWorkload();
    String topic = createFilledTopic(workload);
    double recordingSeconds = measureRecording("record, 8M messages", workload, topic);
    BenchmarkEnvironment.printMinimumTarget(
        "times Flink SQL", measureFlinkSql(workload, topic) / recordingSeconds, 1);
    environment.deleteTopic(topic);
  }

  void runManyKeys() throws IOException, InterruptedException {
    Workload workload = new Workload("100000-keys", 1_000_000).withKeys(100_000);
    String topic = createFilledTopic(workload);
    measureRecording("1M messages, 100,000 keys", workload, topic);
    measureRecording("the same, --by-key", workload, topic, "--by-key");
    environment.deleteTopic(topic);
  }

  private String createFilledTopic(Workload workload) throws IOException, InterruptedException {
    String topic = environment.broker.createTopic(workload.partitionCount);
    environment.timeReplay(
        workload.getOrCreateLake(environment.dataDirectory), topic, "replaySpeed: 0");
    return topic;
  }

  private double measureRecording(String label, Workload workload, String topic, Object... flags)
      throws IOException, InterruptedException {
    Path lake = Files.createTempDirectory(environment.home, "lake");
    List<Object> arguments =
        new ArrayList<>(
            List.of(
                "record",
                "--topic",
                topic,
                "--lake",
                lake,
                "--parallelism",
                2,
                "--bootstrap-servers",
                environment.broker.getBootstrapServers()));
    arguments.addAll(List.of(flags));
    double seconds = environment.timeCommand(arguments.toArray());
    ScanPlan plan = ScanPlanner.planScan(ScanConfig.of(lake.toString(), null, topic));
    return reportResult(label, workload, seconds, LakeReaderBenchmark.countMessages(plan), lake);
  }

  /** Uses the same consumer settings. It stores headers as a map, and cannot resume. */
  private double measureFlinkSql(Workload workload, String topic)
      throws IOException, InterruptedException {
    Path lake = Files.createTempDirectory(environment.home, "lake");
    double seconds =
        environment.timeProcess(
            FlinkSqlBaseline.createCommand(
                Map.of("execution.runtime-mode", "batch"),
                """
                CREATE TABLE topic (`key` BYTES, `value` BYTES, headers MAP<STRING, BYTES> METADATA,
                  `timestamp` TIMESTAMP(3) METADATA, `partition` INT METADATA VIRTUAL,
                  `offset` BIGINT METADATA VIRTUAL)
                WITH ('connector' = 'kafka', 'topic' = '%s', 'properties.bootstrap.servers' = '%s',
                  'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset',
                  'properties.isolation.level' = 'read_committed', 'properties.max.poll.records' = '5000',
                  'properties.receive.buffer.bytes' = '-1', 'properties.fetch.max.wait.ms' = '100',
                  'key.format' = 'raw', 'key.fields' = 'key',
                  'value.format' = 'raw', 'value.fields-include' = 'EXCEPT_KEY')"""
                    .formatted(topic, environment.broker.getBootstrapServers()),
                """
                CREATE TABLE lake (`key` BYTES, `value` BYTES, headers MAP<STRING, BYTES>,
                  `timestamp` TIMESTAMP(3), `partition` INT, `offset` BIGINT)
                WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'avro',
                  'sink.parallelism' = '2')"""
                    .formatted(lake.toUri()),
                "INSERT INTO lake SELECT * FROM topic"));
    long rowCount = 0;
    for (Path file : listDataFiles(lake)) {
      try (var avro = new DataFileReader<>(file.toFile(), new GenericDatumReader<>())) {
        for (; avro.hasNext(); avro.nextBlock()) {
          rowCount += avro.getBlockCount();
        }
      }
    }
    return reportResult("Flink SQL, Kafka to Avro files", workload, seconds, rowCount, lake);
  }

  private static double reportResult(
      String label, Workload workload, double seconds, long storedCount, Path lake)
      throws IOException {
    if (storedCount != workload.messageCount) {
      throw new IllegalStateException(
          label + ": " + storedCount + " of " + workload.messageCount + " stored");
    }
    BenchmarkEnvironment.printResult(
        label,
        "%.1f s, %,.0f messages/s, %,d files",
        seconds,
        storedCount / seconds,
        listDataFiles(lake).size());
    PathUtils.deleteDirectory(lake);
    return seconds;
  }

  private static List<Path> listDataFiles(Path lake) throws IOException {
    try (Stream<Path> paths = Files.walk(lake)) {
      return paths
          .filter(Files::isRegularFile)
          .filter(file -> !file.getFileName().toString().matches("[._].*"))
          .toList();
    }
  }
}
