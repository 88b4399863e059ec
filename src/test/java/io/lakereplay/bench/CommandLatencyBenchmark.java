package io.lakereplay.bench;

import io.lakereplay.record.ArchivedRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

/** The latency of the commands, from process start to exit. */
record CommandLatencyBenchmark(BenchmarkEnvironment environment) {
  private static final int RUN_COUNT = 5;

  private interface TimedAction {
    double measureSeconds() throws IOException, InterruptedException;
  }

  private static double measureMedian(TimedAction action) throws IOException, InterruptedException {
    double[] seconds = new double[RUN_COUNT];
    for (int i = 0; i < RUN_COUNT; i++) {
      seconds[i] = action.measureSeconds();
    }
    Arrays.sort(seconds);
    return seconds[RUN_COUNT / 2];
  }

  void runStartUp() throws IOException, InterruptedException {
    Path lake = new Workload("tiny", 100).getOrCreateLake(environment.dataDirectory);
    Path job =
        environment.writeJobFile(lake, "preview", "transformations:\n  - REMOVE value.user.card");
    BenchmarkEnvironment.printMaximumTarget(
        "start to first message, seconds", measureMedian(() -> timeFirstMessage(lake)), 3);
    BenchmarkEnvironment.printMaximumTarget(
        "preview, seconds", measureMedian(() -> environment.timeCommand("preview", job)), 1);
    BenchmarkEnvironment.printMaximumTarget(
        "--help, seconds", measureMedian(() -> environment.timeCommand("--help")), 0.4);
    BenchmarkEnvironment.printResult(
        "status", "%.2f s", measureMedian(() -> environment.timeCommand("status")));
  }

  private double timeFirstMessage(Path lake) throws IOException, InterruptedException {
    String topic =
        environment.broker.createTopic(8, Map.of("message.timestamp.type", "LogAppendTime"));
    long startMillis = System.currentTimeMillis();
    environment.timeReplay(lake, topic, "");
    long firstAppendMillis =
        environment.broker.readMessages(topic).stream()
            .mapToLong(ArchivedRecord::timestamp)
            .min()
            .orElseThrow();
    return (firstAppendMillis - startMillis) / 1000.0;
  }

  void runOtherCommands() throws IOException, InterruptedException {
    for (Workload workload :
        Arrays.asList(
            new Workload("tiny", 100),
            BackfillBenchmark.createSmallFileWorkload(),
            BackfillBenchmark.createLargeFileWorkload())) {
      Path lake = workload.getOrCreateLake(environment.dataDirectory);
      String topic = environment.broker.createTopic(workload.partitionCount);
      Path job = environment.writeJobFile(lake, topic, "replaySpeed: 0");
      BenchmarkEnvironment.printResult(
          "ls, " + workload.name,
          "%.1f s",
          environment.timeCommand("ls", "--lake", lake, Workload.TOPIC));
      BenchmarkEnvironment.printResult(
          "plan, " + workload.name, "%.1f s", environment.timeCommand("plan", job));
      BenchmarkEnvironment.printResult(
          "preview, " + workload.name, "%.1f s", environment.timeCommand("preview", job));
      environment.timeCommand("run", job);
      BenchmarkEnvironment.printResult(
          "verify, " + workload.name, "%.1f s", environment.timeCommand("verify", topic));
      environment.deleteTopic(topic);
    }
  }
}
