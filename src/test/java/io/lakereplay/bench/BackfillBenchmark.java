package io.lakereplay.bench;

import io.lakereplay.testing.TcpProxy;
import io.lakereplay.testing.TestCluster;
import io.lakereplay.testing.TestS3;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Replays at speed 0, compared with Flink SQL and kcat. */
record BackfillBenchmark(BenchmarkEnvironment environment) {
  private static final String UNPACED = "replaySpeed: 0\n";
  private static final String FOUR_RULES =
      """
      transformations:
        - AT value.api REPLACE TEXT api.prod WITH api.staging
        - AT value.user.email SET TO test@example.com
        - REMOVE value.user.card
        - AT value.paid SET TO false
      """;

  static Workload createLargeFileWorkload() {
    return new Workload("large", 8_000_000);
  }

  static Workload createSmallFileWorkload() {
    return new Workload("small-files", 1_000_000).withFilesPerKey(1000, 20_000);
  }

  double measureReplay(String label, Workload workload, String settings, Object... flags)
      throws IOException, InterruptedException {
    Path lake = workload.getOrCreateLake(environment.dataDirectory);
    return environment.measureSender(
        label, workload, topic -> environment.timeReplay(lake, topic, UNPACED + settings, flags));
  }

  private double measureFlinkSql(Workload workload, boolean tuned)
      throws IOException, InterruptedException {
    String lake = workload.getOrCreateLake(environment.dataDirectory).toUri().toString();
    return environment.measureSender(
        "Flink SQL, " + (tuned ? "tuned" : "default") + " producer",
        workload,
        topic ->
            environment.timeProcess(
                FlinkSqlBaseline.createReplayCommand(
                    lake, environment.broker.getBootstrapServers(), topic, tuned, Map.of())));
  }

  void runLargeFiles() throws IOException, InterruptedException {
    Workload workload = createLargeFileWorkload();
    Path textFile = workload.getOrCreateTextFile(environment.dataDirectory);
    // A broker takes twice as long for its first gigabyte as for any later one.
    measureReplay("(warming the broker up)", workload, "");
    double replaySeconds = measureReplay("Lake Replay, 8M messages", workload, "");
    double rulesSeconds = measureReplay("Lake Replay, four JSON rules", workload, FOUR_RULES);
    double sqlSeconds = measureFlinkSql(workload, true);
    String kcat =
        "kcat -P -K \t -z lz4 -X linger.ms=20 -X batch.size=262144 -H x-source=checkout"
            + " -H x-trace=8f3a5c1e9b7d2468 -b "
            + environment.broker.getBootstrapServers();
    double kcatSeconds =
        environment.measureSender(
            "kcat -P from a text file",
            workload,
            topic -> {
              List<String> command = new ArrayList<>(List.of(kcat.split(" ")));
              command.addAll(List.of("-t", topic, "-l", textFile.toString()));
              return environment.timeProcess(command);
            });
    BenchmarkEnvironment.printMinimumTarget("times tuned Flink SQL", sqlSeconds / replaySeconds, 2);
    BenchmarkEnvironment.printMinimumTarget("times kcat", kcatSeconds / replaySeconds, 0.75);
    BenchmarkEnvironment.printMinimumTarget(
        "with rules, times without", replaySeconds / rulesSeconds, 0.75);
  }

  void runDefaultSql() throws IOException, InterruptedException {
    Workload workload = new Workload("medium", 3_000_000);
    double replaySeconds = measureReplay("Lake Replay, 3M messages", workload, "");
    BenchmarkEnvironment.printMinimumTarget(
        "times default Flink SQL", measureFlinkSql(workload, false) / replaySeconds, 2);
  }

  void runSmallFiles() throws IOException, InterruptedException {
    double replaySeconds =
        measureReplay("Lake Replay, 1M messages in 50,000 files", createSmallFileWorkload(), "");
    BenchmarkEnvironment.printMinimumTarget(
        "times tuned Flink SQL",
        measureFlinkSql(createSmallFileWorkload(), true) / replaySeconds,
        3);
  }

  /** Flink SQL needs many minutes here, so it is stopped once the target ratio is exceeded. */
  void runS3() throws IOException, InterruptedException {
    Workload workload = new Workload("s3", 200_000).withFilesPerKey(1000, 20_000);
    String lake =
        TestS3.getSharedInstance()
            .uploadDirectory(workload.getOrCreateLake(environment.dataDirectory));
    try (TcpProxy proxy = new TcpProxy(TestS3.getSharedInstance().getPort())) {
      proxy.addLatency(Duration.ofMillis(20));
      Map<String, String> flink = TestS3.getFlinkProperties(proxy.getPort());
      String settings =
          flink.entrySet().stream()
              .map(property -> "  " + property.getKey() + ": " + property.getValue())
              .collect(Collectors.joining("\n", UNPACED + "flink:\n", ""));
      double replaySeconds =
          environment.measureSender(
              "Lake Replay, 10,000 files, 20 ms a request",
              workload,
              topic -> environment.timeReplay(lake, topic, settings));
      double sqlSeconds =
          environment.measureSender(
              "Flink SQL, tuned producer",
              workload,
              topic ->
                  environment.timeProcess(
                      FlinkSqlBaseline.createReplayCommand(
                          lake + "/", environment.broker.getBootstrapServers(), topic, true, flink),
                      11 * replaySeconds));
      BenchmarkEnvironment.printMinimumTarget(
          "times Flink SQL (more, if that was stopped)", sqlSeconds / replaySeconds, 10);
    }
  }

  void runOverlap() throws IOException, InterruptedException {
    Workload deep = new Workload("overlap", 400_000).withFilesPerKey(80_000, 400_000);
    BenchmarkEnvironment.printMaximumTarget(
        "seconds", measureReplay("400,000 messages, 8 x 10,000 files deep", deep, ""), 120);
  }

  void runScaling() throws IOException, InterruptedException {
    measureScaling("messages", new Workload("warm-up", 800_000), createLargeFileWorkload());
    measureScaling(
        "files",
        new Workload("few-files", 100_000).withFilesPerKey(1000, 20_000),
        createSmallFileWorkload());
    measureScaling(
        "partitions",
        new Workload("100-partitions", 200_000).withPartitions(100),
        new Workload("1000-partitions", 2_000_000).withPartitions(1000));
  }

  private void measureScaling(String label, Workload small, Workload large)
      throws IOException, InterruptedException {
    double smallSeconds = measureReplay(small.name, small, "");
    BenchmarkEnvironment.printMaximumTarget(
        "time for ten times the " + label, measureReplay(large.name, large, "") / smallSeconds, 11);
  }

  void runWorkloadShapes() throws IOException, InterruptedException {
    for (Workload workload :
        List.of(
            new Workload("20-byte-values", 4_000_000).withValueBytes(20),
            new Workload("100-kb-values", 10_000).withValueBytes(100_000),
            new Workload("one-partition", 3_000_000).withPartitions(1),
            new Workload("skewed", 3_000_000).withSkew())) {
      double replaySeconds = measureReplay(workload.name, workload, "");
      BenchmarkEnvironment.printResult(
          "times tuned Flink SQL", "%.2f", measureFlinkSql(workload, true) / replaySeconds);
    }
  }

  void runCodecs() throws IOException, InterruptedException {
    for (String codec : List.of("null", "snappy", "deflate", "zstandard", "xz", "bzip2")) {
      measureReplay(
          "1M messages, " + codec, new Workload("codec-" + codec, 1_000_000).withCodec(codec), "");
    }
  }

  /** Backpressure must keep a paced replay from reading the lake into the heap. */
  void runRealTime() throws IOException, InterruptedException {
    for (Workload workload : List.of(createSmallFileWorkload(), createLargeFileWorkload())) {
      Path lake = workload.getOrCreateLake(environment.dataDirectory);
      environment.measureSender(
          workload.name + " at 1x", workload, topic -> environment.timeReplay(lake, topic, ""));
    }
  }

  void runExactlyOnce() throws IOException, InterruptedException {
    measureReplay(
        "8M messages, exactly-once", createLargeFileWorkload(), "deliveryGuarantee: exactly-once");
  }

  void runCluster() throws IOException, InterruptedException {
    try (TestCluster cluster = Benchmark.startCluster(environment, 1)) {
      measureReplay(
          "8M messages, one TaskManager",
          createLargeFileWorkload(),
          "",
          "--cluster",
          cluster.getUrl());
    }
  }
}
