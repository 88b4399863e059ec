package io.lakereplay.cluster;

import static io.lakereplay.testing.TestCluster.JOB_JAR;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.lakereplay.client.lifecycle.JobLifecycleService;
import io.lakereplay.client.lifecycle.JobMetadataStore;
import io.lakereplay.client.lifecycle.ReplayState;
import io.lakereplay.client.lifecycle.ReplayStatus;
import io.lakereplay.flink.fs.FileSystemInitializer;
import io.lakereplay.fs.Storage;
import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.testing.Cli;
import io.lakereplay.testing.JavaProcess;
import io.lakereplay.testing.TcpProxy;
import io.lakereplay.testing.TestBroker;
import io.lakereplay.testing.TestCluster;
import io.lakereplay.testing.TestLake;
import io.lakereplay.testing.TestS3;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** A JobManager and two TaskManagers, with lakes and state on S3, and Kafka behind SASL and TLS. */
class ClusterITCase {
  private static final String HASH_SECRET = "hash-hunter2";
  private static final long HOUR_MILLIS = 3_600_000;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  static Path sharedDirectory;

  private static TestS3 s3;
  private static TcpProxy s3Proxy;
  private static SecuredBroker securedBroker;
  private static TestCluster cluster;
  private static String flinkBucket;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path home;

  private Cli cli;

  @BeforeAll
  static void startCluster() throws Exception {
    s3 = TestS3.getSharedInstance();
    s3Proxy = new TcpProxy(s3.getPort());
    flinkBucket = s3.createBucket();
    Map<String, String> settings = new HashMap<>(TestS3.getFlinkProperties(s3Proxy.getPort()));
    settings.put("state.checkpoints.dir", flinkBucket + "/checkpoints");
    settings.put("state.savepoints.dir", flinkBucket + "/savepoints");
    cluster =
        TestCluster.startSession(
            sharedDirectory.resolve("flink"), 2, settings, JavaProcess.QUICK_START);
    securedBroker = SecuredBroker.start(sharedDirectory);
    cluster.awaitTaskManagers();
  }

  @AfterAll
  static void stopCluster() throws IOException {
    cluster.close();
    securedBroker.broker().close();
    s3Proxy.close();
  }

  @BeforeEach
  void setUp() {
    FileSystemInitializer.initialize(s3.getFlinkProperties());
    cli = new Cli(home);
  }

  @Test
  void testPauseAndResumeWithOtherSpeedAndParallelism() throws Exception {
    // Nine seconds of messages, an hour's gap, and then more.
    int countBeforeGap = 900;
    int messageCount = 30_000;
    new TestLake(home.resolve("lake"), Scenario.SOURCE_TOPIC)
        .withKeyDirectories()
        .withRecordsPerFlush(250)
        .write(
            Scenario.createNumberedRecords(
                0, messageCount, n -> 10L * n + (n < countBeforeGap ? 0 : HOUR_MILLIS)));
    Scenario replay =
        createS3Scenario(home.resolve("lake"), cli.getStateDirectory())
            .withOption("suffixReplayedKeysWithTimestamp", true)
            .withOption("hashSecret", "${HASH_SECRET}");
    replay.withOption("transformations", List.of("AT header.h SET TO x", "HASH header.h"));
    replay
        .withOption("replaySpeed", 0)
        .withOption("uploadSpeedLimitBytesPerSecond", 1000)
        .withOption("parallelism", 2);
    cli.withEnvironmentVariable("HASH_SECRET", HASH_SECRET);

    try (Cli.Running run = cli.start("run", replay.writeTo(home), "--cluster", cluster.getUrl())) {
      replay.awaitSent(10);
      pauseAndCheckSavepoint(replay);
      run.awaitExit().assertExitCode(3);
    }
    List<Integer> first = replay.readCommitted().stream().map(Scenario::parseNumber).toList();
    assertThat(first).hasSizeBetween(10, 300);

    long resumedAt = System.currentTimeMillis();
    replay
        .withOption("replaySpeed", 2)
        .withOption("limitUploadSpeed", false)
        .withOption("parallelism", 4)
        .writeTo(home);
    cli.run("resume", replay.name, "--detach").assertExitCode(0);
    ReplayStatus inGap = replay.awaitStatus(status -> status.sent() == countBeforeGap);
    assertThat(cluster.getJson("/jobs/" + inGap.jobId()).at("/vertices/0/parallelism").asInt())
        .isEqualTo(4);
    assertSentMetric(inGap.jobId(), countBeforeGap);
    pauseAndCheckSavepoint(replay);
    replay.assertEachOnceInOrder(countBeforeGap);
    // In a burst the second part would have arrived at once. At this speed it takes 3 s or more.
    LongSummaryStatistics arrivals =
        replay.readCommitted().stream()
            .mapToLong(ArchivedRecord::timestamp)
            .filter(time -> time > resumedAt)
            .summaryStatistics();
    assertThat(arrivals.getMax() - arrivals.getMin()).isGreaterThan(2000);

    cli.run("resume", replay.name, "--set", "replaySpeed=0", "--parallelism", 1).assertExitCode(0);
    replay.assertEachOnceInOrder(messageCount);
    replay.assertOneKeySuffix();
    assertThat(cli.run("verify", replay.name).assertExitCode(0).out()).contains("30,000 messages");
    assertNoSecretLeaked();
  }

  @Test
  void testFlinkRunAndStop() throws Exception {
    Path lake = Scenario.writeLake(home.resolve("lake"), 6000);
    Scenario replay =
        new Scenario(securedBroker.broker(), lake, getClusterStateDirectory())
            .withExactlyOnce()
            .withOption("suffixReplayedKeysWithTimestamp", true);
    replay.kafka.putAll(securedBroker.clientProperties());
    String job = replay.writeTo(home);

    runFlinkCli(0, "run", "-d", JOB_JAR, job);
    replay.awaitSent(50);
    String sameJobId = "-D$internal.pipeline.job-id=" + replay.getStatus().jobId();
    assertThat(runFlinkCli(1, "run", "-d", sameJobId, JOB_JAR, job, "--name", "other"))
        .contains("already has a job");
    String savepoint =
        runFlinkCli(0, "stop", replay.getStatus().jobId()).replaceAll("(?s).*Path: (\\S+).*", "$1");
    assertThat(replay.readCommitted()).hasSizeBetween(50, 5999);

    // The file set is the savepoint's.
    new TestLake(lake, Scenario.SOURCE_TOPIC)
        .write(Scenario.createNumberedRecords(6000, 6100, n -> 10L * n));
    runFlinkCli(0, "run", "-s", savepoint, "-p", "3", JOB_JAR, job, "--set", "replaySpeed=0");
    replay.assertEachOnceInOrder(6000);
    replay.assertOneKeySuffix();

    replay.kafka.put("sasl.jaas.config", SecuredBroker.createJaasConfig("wrong-hunter2"));
    assertThat(runFlinkCli(1, "run", JOB_JAR, replay.writeTo(home)))
        .contains("rejected the credentials");
    assertNoSecretLeaked();
  }

  @Test
  void testRecoversFromDroppedConnectionsAndKilledTaskManager() throws Exception {
    int messageCount = 40_000;
    Path lake = Scenario.writeLake(home.resolve("lake"), messageCount);
    // Two exactly-once replays side by side. The first cannot fit on one TaskManager.
    List<Scenario> replays =
        List.of(
            createS3Scenario(lake, cli.getStateDirectory())
                .withExactlyOnce()
                .withOption("parallelism", 3),
            createS3Scenario(lake, cli.getStateDirectory())
                .withExactlyOnce()
                .withOption("parallelism", 1));
    List<Cli.Running> runs = new ArrayList<>();
    for (Scenario replay : replays) {
      String job = replay.withOption("replaySpeed", 50).writeTo(home);
      runs.add(cli.start("run", job, "--cluster", cluster.getUrl(), "--detach"));
    }
    s3Proxy.truncateResponses(50_000, 6);
    runs.forEach(run -> run.awaitExit().assertExitCode(0));
    for (Scenario replay : replays) {
      replay.awaitSent(5000);
    }
    cluster.killTaskManager();
    cluster.addTaskManager();

    for (Scenario replay : replays) {
      replay.awaitStatus(ReplayState.FINISHED);
    }
    assertThat(s3Proxy.getDisconnectCount()).isEqualTo(6);
    JsonNode checkpoints =
        cluster.getJson("/jobs/" + replays.get(0).getStatus().jobId() + "/checkpoints");
    assertThat(checkpoints.at("/counts/restored").asInt()).isPositive();
    replays.get(0).assertEachOnceInOrder(messageCount);
    replays.get(1).assertEachOnceInOrder(messageCount);
    cluster.awaitTaskManagers();
    assertNoSecretLeaked();
  }

  @Test
  void testComposeSampleInApplicationMode() throws Exception {
    TestBroker broker = securedBroker.broker();
    Map<String, String> settings = new HashMap<>(s3.getFlinkProperties());
    settings.put("state.checkpoints.dir", s3.createBucket() + "/checkpoints");
    try (TestCluster application =
        TestCluster.startApplication(
            home.resolve("flink"),
            settings,
            "conf/sample/job.yaml",
            "--lake=" + s3.uploadDirectory(Path.of("conf/sample/lake")),
            "--bootstrap-servers=" + broker.getBootstrapServers(),
            "--set=flink.s3.endpoint=" + settings.get("s3.endpoint"),
            "--set=replaySpeed=300")) {
      assertThat(application.getJobManager().awaitExitCode())
          .as(application.getJobManager().readOutput())
          .isZero();
    }
    JobMetadataStore state =
        new JobMetadataStore(settings.get("state.checkpoints.dir") + "/lake-replay");
    assertThat(new JobLifecycleService(state).getStatus("job").state())
        .isEqualTo(ReplayState.FINISHED);
    assertThat(broker.readMessages("orders-replayed"))
        .hasSize(300)
        .allSatisfy(m -> assertThat(m.value()).asString().contains("order").doesNotContain("card"));
  }

  @Test
  void testFailureFirstSeenByStatusIsRedacted() throws Exception {
    // The error for a missing lake file quotes its path, and so this secret.
    String secret = "secret-in-lake-path";
    Path lake = Scenario.writeLake(home.resolve(secret), 12_000);
    Scenario replay =
        new Scenario(securedBroker.broker(), lake, cli.getStateDirectory())
            .withOption("hashSecret", secret)
            .withOption("transformations", List.of("HASH key"));
    replay.flink.putAll(s3.getFlinkProperties());
    cli.run("run", replay.writeTo(home), "--cluster", cluster.getUrl(), "--detach")
        .assertExitCode(0);
    replay.awaitPlaying(1);
    replay.getLifecycle().pauseReplay(replay.name);
    FileUtils.deleteDirectory(lake.toFile());

    cli.run("resume", replay.name, "--detach").assertExitCode(0);

    assertThat(replay.awaitStatus(ReplayState.FAILED).reason())
        .contains("******", ".avro")
        .doesNotContain(secret);
    JobMetadataStore store = replay.getLifecycle().getStore();
    assertThat(store.getReplay(replay.name).getCurrentAttempt().outcome().reason())
        .doesNotContain(secret);
  }

  private static String getClusterStateDirectory() {
    return flinkBucket + "/checkpoints/lake-replay";
  }

  private static Scenario createS3Scenario(Path lake, Path stateDir) throws IOException {
    Scenario replay = new Scenario(securedBroker.broker(), s3.uploadDirectory(lake), stateDir);
    replay.kafka.putAll(securedBroker.clientProperties());
    replay.flink.putAll(s3.getFlinkProperties());
    return replay;
  }

  private static String runFlinkCli(int exitCode, String... arguments) throws Exception {
    try (JavaProcess client = cluster.startFlinkCli(arguments)) {
      assertThat(client.awaitExitCode()).as(client.readOutput()).isEqualTo(exitCode);
      return client.readOutput();
    }
  }

  /** The savepoint must neither wait for the next message nor hold the lake. */
  private void pauseAndCheckSavepoint(Scenario replay) throws Exception {
    String job = replay.getStatus().jobId();
    replay.pauseConcurrently();
    assertThat(
            cli.run("pause", replay.name, "--json")
                .assertExitCode(0)
                .parseJson()
                .get("state")
                .asText())
        .isEqualTo("paused");
    JsonNode savepoint = cluster.getJson("/jobs/" + job + "/checkpoints").at("/latest/savepoint");
    assertThat(savepoint.get("end_to_end_duration").asLong()).isLessThan(5000);
    List<Long> sizes = new ArrayList<>();
    Storage.fromLocation(savepoint.get("external_path").asText())
        .walkFiles("", file -> sizes.add(file.size()));
    assertThat(sizes.stream().mapToLong(size -> size).sum()).isBetween(1L, 100_000L);
  }

  private static void assertSentMetric(String job, int sent) throws IOException {
    String vertex = cluster.getJson("/jobs/" + job).at("/vertices/0/id").asText();
    String query =
        "/jobs/%s/vertices/%s/subtasks/metrics?get=Source__Lake.replay.messagesSent"
            .formatted(job, vertex);
    Scenario.waitUntil(() -> cluster.getJson(query).at("/0/sum").asInt() == sent);
  }

  /** In logs, output, state, checkpoints, savepoints and Flink's REST replies. */
  private void assertNoSecretLeaked() throws IOException {
    Map<String, String> texts = new HashMap<>();
    for (String location :
        List.of(flinkBucket, home.toString(), cluster.getDirectory().toString())) {
      Storage storage = Storage.fromLocation(location);
      List<String> paths = new ArrayList<>();
      storage.walkFiles("", file -> paths.add(file.path()));
      // The job files, and Flink's working copies of the jobs that it runs.
      paths.removeIf(path -> path.endsWith(".yaml") || path.startsWith("tmp/"));
      for (String path : paths) {
        try (InputStream in = storage.openFile(path, 0)) {
          texts.put(storage.getLocation(path), new String(in.readAllBytes(), ISO_8859_1));
        }
      }
    }
    List<String> requests =
        new ArrayList<>(List.of("/jobmanager/config", "/jobmanager/environment"));
    for (JsonNode job : cluster.getJson("/jobs").get("jobs")) {
      for (String page :
          List.of(
              "",
              "/config",
              "/plan",
              "/exceptions",
              "/checkpoints",
              "/checkpoints/config",
              "/jobmanager/config",
              "/accumulators")) {
        requests.add("/jobs/" + job.get("id").asText() + page);
      }
    }
    for (String request : requests) {
      texts.put(request, cluster.getText(request));
    }
    assertThat(texts.keySet()).anyMatch(source -> source.endsWith(".log"));
    assertThat(texts.keySet())
        .filteredOn(
            source ->
                texts.get(source).contains("hunter2")
                    || texts.get(source).contains(TestS3.SECRET_KEY))
        .isEmpty();
  }
}
