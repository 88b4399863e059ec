package io.lakereplay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.client.lifecycle.ReplayState;
import io.lakereplay.client.lifecycle.ReplayStatus;
import io.lakereplay.testing.TestBroker;
import io.lakereplay.testing.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** A fixed job id and no high availability, as the Kubernetes operator deploys a job. */
class ApplicationModeITCase {
  private static final int MESSAGE_COUNT = 12_000;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path home;

  private final Map<String, String> settings =
      new HashMap<>(Map.of("$internal.pipeline.job-id", "0123456789abcdef0123456789abcdef"));
  private int clusterCount;

  private TestCluster startApplication(Scenario replay) throws IOException {
    return TestCluster.startApplication(
        home.resolve("flink-" + ++clusterCount),
        settings,
        replay.writeTo(home),
        "--state-dir=" + home.resolve("state"));
  }

  @Test
  void testJobManagerRestartContinuesRunAndNeverRepeatsIt() throws Exception {
    Scenario replay =
        new Scenario(
                TestBroker.getShared(),
                Scenario.writeLake(home.resolve("lake"), MESSAGE_COUNT),
                home.resolve("state"))
            .withExactlyOnce();
    ReplayStatus paused;
    try (TestCluster cluster = startApplication(replay)) {
      replay.awaitPlaying(10);
      paused = replay.getLifecycle().pauseReplay(replay.name);
      assertThat(cluster.getJobManager().awaitExitCode())
          .as(cluster.getJobManager().readOutput())
          .isZero();
    }

    // The savepoint stays in the deployment's configuration, also for later restarts.
    settings.put("execution.savepoint.path", "file://" + replay.getStatus().savepoint());
    try (TestCluster unused = startApplication(replay)) {
      Scenario.waitUntil(() -> replay.readCommitted().size() > paused.sent());
    }

    replay.withOption("replaySpeed", 0);
    for (int restart = 0; restart < 2; restart++) {
      try (TestCluster cluster = startApplication(replay)) {
        assertThat(cluster.getJobManager().awaitExitCode())
            .as(cluster.getJobManager().readOutput())
            .isZero();
      }
      assertThat(replay.getStatus().state()).isEqualTo(ReplayState.FINISHED);
      replay.assertEachOnceInOrder(MESSAGE_COUNT);
    }
  }

  @Test
  void testEditedJobRunsAlthoughItsJobIdHasFinished() throws Exception {
    Scenario replay =
        new Scenario(
            TestBroker.getShared(),
            Scenario.writeLake(home.resolve("lake"), 60),
            home.resolve("state"));
    for (int partition = 0; partition < 2; partition++) {
      replay.withOption("sourcePartitions", List.of(partition));
      try (TestCluster cluster = startApplication(replay)) {
        assertThat(cluster.getJobManager().awaitExitCode())
            .as(cluster.getJobManager().readOutput())
            .isZero();
      }
    }
    assertThat(replay.readCommitted()).hasSize(20);
  }
}
