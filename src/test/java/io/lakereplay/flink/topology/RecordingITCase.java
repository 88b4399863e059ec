package io.lakereplay.flink.topology;

import static io.lakereplay.flink.topology.RecordingScenario.TIMESTAMP;
import static io.lakereplay.flink.topology.RecordingScenario.createMessages;
import static io.lakereplay.flink.topology.RecordingScenario.waitUntil;
import static io.lakereplay.testing.TestLake.toBytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.lakereplay.archive.writer.LakeFileWriter;
import io.lakereplay.config.ScanConfig;
import io.lakereplay.flink.fs.FileSystemInitializer;
import io.lakereplay.fs.Storage;
import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.record.RecordHeader;
import io.lakereplay.testing.Cli;
import io.lakereplay.testing.JavaProcess;
import io.lakereplay.testing.TestBroker;
import io.lakereplay.testing.TestCluster;
import io.lakereplay.testing.TestLake;
import io.lakereplay.testing.TestS3;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

class RecordingITCase {
  private static final TestBroker BROKER = TestBroker.getShared();
  private static final String FIXTURE = "src/test/resources/recorded-lake-v1.tar.gz";

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path home;

  private RecordingScenario scenario;

  @BeforeEach
  void createScenario() {
    scenario =
        new RecordingScenario(home, BROKER, BROKER.createTopic(3, RecordingScenario.TOPIC_CONFIG));
  }

  private static List<ArchivedRecord> createEdgeCaseMessages() {
    String[] keys = {null, "", "null", "../../x", "..", "/etc", "a:b\\c", "č", "k".repeat(2000)};
    Random random = new Random(1);
    List<ArchivedRecord> messages = new ArrayList<>();
    for (int i = 0; i < 60; i++) {
      byte[] binary = new byte[i % 20 * 15];
      random.nextBytes(binary);
      List<RecordHeader> headers =
          List.of(
                  new RecordHeader("h", binary),
                  new RecordHeader("h", null),
                  new RecordHeader("é", new byte[0]))
              .subList(0, i % 4);
      byte[] key = i % 11 == 10 ? binary : toBytes(keys[i % keys.length]);
      messages.add(
          new ArchivedRecord(
              i / 7 % 3,
              0,
              TIMESTAMP - random.nextInt(9999),
              key,
              i % 5 == 4 ? null : binary,
              headers));
    }
    return messages;
  }

  private void assertLakeEqualsTopic(Object location) throws IOException {
    assertThat(scenario.readLake(location)).isEqualTo(BROKER.readMessages(scenario.topic));
  }

  private void waitForFileCount(int fileCount) {
    waitUntil(() -> listDataFiles().size() >= fileCount);
  }

  private void waitForMessageCount(String bucket, int messageCount) {
    waitUntil(
        () -> TestLake.readAll(ScanConfig.of(bucket, null, scenario.topic)).size() >= messageCount);
  }

  private List<Path> listDataFiles() throws IOException {
    try (Stream<Path> files = Files.walk(scenario.lake)) {
      return files.filter(file -> file.toString().endsWith(".avro.snappy")).toList();
    }
  }

  @Test
  void testRecordThenReplayReproducesCommittedMessagesInBothLayouts() throws IOException {
    scenario.sendTransactions(createEdgeCaseMessages(), true, false, true, false);
    assertThat(scenario.runRecording("--json").assertExitCode(0).parseJson().get("sent").asInt())
        .isEqualTo(120);
    scenario.sendMessages(createEdgeCaseMessages());
    assertThat(scenario.runRecording("--by-key", "--parallelism", 4).assertExitCode(0).out())
        .contains("60 messages recorded");
    assertLakeEqualsTopic(scenario.lake);

    assertThat(replayTopic(scenario.topic))
        .hasSize(180)
        .isEqualTo(clearOffsets(BROKER.readMessages(scenario.topic)));
  }

  /**
   * The fixture holds {@link #createEdgeCaseMessages} twice in the default layout, and once by key.
   */
  @Test
  void testReplaysLakeRecordedByFirstRelease() throws IOException, InterruptedException {
    assertThat(new ProcessBuilder("tar", "xzf", FIXTURE, "-C", home.toString()).start().waitFor())
        .isZero();
    List<ArchivedRecord> recorded =
        Stream.of(createEdgeCaseMessages(), createEdgeCaseMessages(), createEdgeCaseMessages())
            .flatMap(List::stream)
            .sorted(Comparator.comparingInt(ArchivedRecord::partition))
            .toList();

    assertThat(replayTopic("awkward")).isEqualTo(recorded);
  }

  @Test
  void testPythonAvroReadsWrittenFiles() throws IOException, InterruptedException {
    String python = "/usr/bin/python3";
    assumeTrue(
        Files.exists(Path.of(python))
            && new ProcessBuilder(python, "-c", "import avro, snappy").start().waitFor() == 0,
        "needs python3-avro and python3-snappy");
    List<ArchivedRecord> messages = new ArrayList<>(createEdgeCaseMessages());
    messages.addAll(createMessages(9000, 3, 5));
    LakeFileWriter.writeRecords(
        Storage.fromLocation(scenario.lake.toString()), "", messages, false);
    String script =
        """
        import sys, avro.datafile, avro.io
        for name in sys.argv[1:]:
            for row in avro.datafile.DataFileReader(open(name, "rb"), avro.io.DatumReader()):
                print(row["partition"], row["timestamp"], "null" if row["value"] is None else row["value"].hex())
        """;
    List<String> command = new ArrayList<>(List.of(python, "-c", script));
    listDataFiles().forEach(file -> command.add(file.toString()));

    assertThat(new ProcessBuilder(command).start().inputReader(UTF_8).lines().sorted())
        .isEqualTo(
            messages.stream()
                .map(
                    message ->
                        message.partition()
                            + " "
                            + message.timestamp()
                            + " "
                            + (message.value() == null
                                ? "null"
                                : HexFormat.of().formatHex(message.value())))
                .sorted()
                .toList());
  }

  /**
   * Replays with the original timestamps and partitions, and returns the destination's messages.
   */
  private List<ArchivedRecord> replayTopic(String sourceTopic) throws IOException {
    String destinationTopic = TestBroker.newTopicName();
    Path jobFile =
        Files.writeString(
            home.resolve("job.yaml"),
            "{sourceTopic: %s, destinationTopic: %s, timestampsType: Original, replaySpeed: 0, useOriginalMessagePartition: true}"
                .formatted(sourceTopic, destinationTopic));
    scenario
        .cli
        .run(
            "run",
            jobFile,
            "--lake",
            scenario.lake,
            "--bootstrap-servers",
            BROKER.getBootstrapServers())
        .assertExitCode(0);

    return clearOffsets(BROKER.readMessages(destinationTopic));
  }

  private static List<ArchivedRecord> clearOffsets(List<ArchivedRecord> messages) {
    return messages.stream()
        .map(
            message ->
                new ArchivedRecord(
                    message.partition(),
                    0,
                    message.timestamp(),
                    message.key(),
                    message.value(),
                    message.headers()))
        .toList();
  }

  @Test
  void testKillPauseAndSecondRecordingStoreEachMessageOnce() throws IOException {
    scenario.sendMessages(createMessages(6000, 3, 1000));
    try (Cli.Running first = scenario.startRecording("--by-key", "--roll-size", "100KB")) {
      waitForFileCount(100);
      assertThat(first.process().isAlive()).isTrue();
    }
    try (Cli.Running second =
        scenario.startRecording(
            "--roll-size", "1KB", "--roll-interval", "200ms", RecordingScenario.SLOW_FETCH_FLAGS)) {
      waitForFileCount(listDataFiles().size() + 1);
      second.process().destroy();
      assertThat(second.awaitExit().assertExitCode(3).out())
          .contains("r: paused", "lake-replay resume r");
    }
    scenario
        .cli
        .run(
            "resume",
            "r",
            "--parallelism",
            3,
            "--set",
            "record.rollSize=1MB",
            "--set",
            "kafka.fetch.min.bytes=1")
        .assertExitCode(0);

    assertLakeEqualsTopic(scenario.lake);
    assertThat(scenario.cli.run("status", "r", "--json").parseJson().get("state").asText())
        .isEqualTo("finished");
  }

  @Test
  void testFollowOnClusterSurvivesTaskManagerLoss() throws IOException {
    TestS3 s3 = TestS3.getSharedInstance();
    FileSystemInitializer.initialize(s3.getFlinkProperties());
    String bucket = s3.createBucket();
    StringBuilder settings = new StringBuilder("flink:\n");
    s3.getFlinkProperties()
        .forEach((key, value) -> settings.append("  " + key + ": \"" + value + "\"\n"));
    Path jobFile = Files.writeString(home.resolve("s3.yaml"), settings);
    try (TestCluster cluster =
        TestCluster.startSession(
            home.resolve("flink"), 1, s3.getFlinkProperties(), JavaProcess.QUICK_START)) {
      scenario.sendMessages(createEdgeCaseMessages());
      scenario
          .runRecording(
              "--lake",
              bucket,
              "--job",
              jobFile,
              "--follow",
              "--roll-size",
              "1KB",
              "--roll-interval",
              "1h",
              "--cluster",
              cluster.awaitTaskManagers().getUrl(),
              "--detach")
          .assertExitCode(0);
      waitForMessageCount(bucket, 1);
      cluster.killTaskManager();
      cluster.addTaskManager();
      // Each is large enough to roll its partition.
      scenario.sendMessages(
          IntStream.range(0, 3)
              .mapToObj(
                  partition ->
                      TestLake.createRecord(partition, 0, TIMESTAMP, "k", "v".repeat(2000)))
              .toList());
      waitForMessageCount(bucket, 63);
      scenario.cli.run("pause", "r").assertExitCode(0);
    }
    assertLakeEqualsTopic(bucket);
  }

  @Test
  void testLakeBeyondTopicEndIsRefused() throws IOException {
    new TestLake(scenario.lake, scenario.topic)
        .write(List.of(TestLake.createRecord(0, 99, TIMESTAMP, "k", "v")));
    assertThat(scenario.runRecording().assertExitCode(2).err())
        .contains("another topic named", "offset 99");
  }

  @Test
  void testKcatDumpEqualsTopic() throws IOException, InterruptedException {
    assumeTrue(Files.exists(Path.of("/usr/bin/kcat")), "needs kcat");
    scenario.sendMessages(createEdgeCaseMessages());
    Files.createDirectories(scenario.lake);
    Process kcat =
        new ProcessBuilder(
                "/usr/bin/kcat",
                "-C",
                "-b",
                BROKER.getBootstrapServers(),
                "-t",
                scenario.topic,
                "-J",
                "-e",
                "-q")
            .redirectOutput(scenario.lake.resolve("dump.jsonl").toFile())
            .start();

    assertThat(kcat.waitFor()).isZero();
    assertLakeEqualsTopic(scenario.lake);
  }
}
