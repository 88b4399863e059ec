package io.lakereplay.bench;

import io.lakereplay.testing.Cli;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** Alternates this build with the one whose launcher the {@code BASELINE} variable names. */
record BaselineBenchmark(BenchmarkEnvironment environment) {
  private static final int ROUND_COUNT = 3;

  void runComparison() throws IOException, InterruptedException {
    String baseline = System.getenv("BASELINE");
    if (baseline == null) {
      BenchmarkEnvironment.printResult("skipped", "set BASELINE to another build's launcher");
      return;
    }
    Map<String, Path> launchers = new LinkedHashMap<>();
    launchers.put("baseline", Path.of(baseline).toAbsolutePath());
    launchers.put("this build", Cli.LAUNCHER);
    Workload workload = BackfillBenchmark.createLargeFileWorkload();
    BackfillBenchmark backfill = new BackfillBenchmark(environment);
    backfill.measureReplay("(warming the broker up)", workload, "");
    for (int round = 0; round < ROUND_COUNT; round++) {
      for (Map.Entry<String, Path> launcher : launchers.entrySet()) {
        environment.cli.useLauncher(launcher.getValue());
        backfill.measureReplay(launcher.getKey() + ", 8M messages", workload, "");
      }
    }
    PacingBenchmark pacing = new PacingBenchmark(environment);
    pacing.warmUpBroker();
    for (int round = 0; round < ROUND_COUNT; round++) {
      for (Map.Entry<String, Path> launcher : launchers.entrySet()) {
        environment.cli.useLauncher(launcher.getValue());
        pacing.measureSteadyRate(launcher.getKey() + ", 1,000 messages/s");
      }
    }
  }
}
