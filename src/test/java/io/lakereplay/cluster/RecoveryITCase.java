package io.lakereplay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.client.lifecycle.ReplayState;
import io.lakereplay.flink.fs.FileSystemInitializer;
import io.lakereplay.testing.Cli;
import io.lakereplay.testing.TcpProxy;
import io.lakereplay.testing.TestBroker;
import io.lakereplay.testing.TestS3;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Embedded replays that are killed, or lose their broker or their state's storage. */
class RecoveryITCase {
  private static final int MESSAGE_COUNT = 6000;

  private static TestBroker broker;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path home;

  @BeforeAll
  static void startBroker() {
    broker = new TestBroker(Scenario.RESTARTABLE_BROKER);
  }

  @AfterAll
  static void stopBroker() {
    broker.close();
  }

  @Test
  void testKilledRunsResumeFromCheckpoints() throws IOException {
    TestS3 s3 = TestS3.getSharedInstance();
    FileSystemInitializer.initialize(s3.getFlinkProperties());
    Cli cli = new Cli(home);
    Path lake = Scenario.writeLake(home.resolve("lake"), MESSAGE_COUNT);
    String state = s3.createBucket() + "/state";
    Scenario exactlyOnce = new Scenario(broker, s3.uploadDirectory(lake), state).withExactlyOnce();
    exactlyOnce
        .withOption("suffixReplayedKeysWithTimestamp", true)
        .flink
        .putAll(s3.getFlinkProperties());
    String job = exactlyOnce.writeTo(home);
    Scenario atLeastOnce = new Scenario(broker, lake, cli.getStateDirectory());

    try (Cli.Running exactlyOnceRun =
            cli.start("run", job, "--state-dir", state, "--parallelism", 3);
        Cli.Running atLeastOnceRun = cli.start("run", atLeastOnce.writeTo(home))) {
      Scenario.waitUntil(() -> !exactlyOnce.readCommitted().isEmpty());
      atLeastOnce.awaitSent(100);
    }
    assertThat(exactlyOnce.getStatus().state()).isEqualTo(ReplayState.FAILED);

    String unpacedOption = "--set=replaySpeed=0";
    try (Cli.Running atLeastOnceRun = cli.start("resume", atLeastOnce.name, unpacedOption)) {
      cli.run("resume", exactlyOnce.name, unpacedOption, "--job", job, "--state-dir", state)
          .assertExitCode(0);
      atLeastOnceRun.awaitExit().assertExitCode(0);
    }
    exactlyOnce.assertEachOnceInOrder(MESSAGE_COUNT);
    exactlyOnce.assertOneKeySuffix();
    atLeastOnce.assertFirstCopiesInOrder(MESSAGE_COUNT);
  }

  @Test
  void testBrokerRestartLosesNothing() throws IOException {
    Path lake = Scenario.writeLake(home.resolve("lake"), MESSAGE_COUNT);
    Cli cli = new Cli(home);
    Scenario exactlyOnce =
        new Scenario(broker, lake, cli.getStateDirectory())
            .withOption("replaySpeed", 10)
            .withExactlyOnce();
    Scenario atLeastOnce =
        new Scenario(broker, lake, cli.getStateDirectory()).withOption("replaySpeed", 10);
    // Its sends time out during the outage, so it restarts from a checkpoint.
    atLeastOnce.kafka.putAll(Map.of("delivery.timeout.ms", "1000", "request.timeout.ms", "900"));
    try (Cli.Running exactlyOnceRun = cli.start("run", exactlyOnce.writeTo(home));
        Cli.Running atLeastOnceRun = cli.start("run", atLeastOnce.writeTo(home))) {
      exactlyOnce.awaitSent(1000);
      atLeastOnce.awaitSent(1000);
      broker.stop();
      assertThat(exactlyOnce.getStatus().sent()).isLessThan(MESSAGE_COUNT);
      atLeastOnce.awaitStatus(
          status -> "recovering from a transient failure".equals(status.reason()));
      broker.start();
      exactlyOnceRun.awaitExit().assertExitCode(0);
      atLeastOnceRun.awaitExit().assertExitCode(0);
    }
    exactlyOnce.assertEachOnceInOrder(MESSAGE_COUNT);
    atLeastOnce.assertFirstCopiesInOrder(MESSAGE_COUNT);
    cli.run("verify", atLeastOnce.name).assertExitCode(0);
  }

  /** Storage stalls between a checkpoint's snapshot and its commit, until Kafka aborts it. */
  @Test
  void testTransactionThatTimesOutBeforeCommitIsSentAgain() throws IOException {
    TestS3 s3 = TestS3.getSharedInstance();
    FileSystemInitializer.initialize(s3.getFlinkProperties());
    String state = s3.createBucket() + "/state";
    Scenario replay =
        new Scenario(broker, Scenario.writeLake(home.resolve("lake"), MESSAGE_COUNT), state)
            .withExactlyOnce();
    replay.withOption("replaySpeed", 8).kafka.put("transaction.timeout.ms", "2000");
    Cli cli = new Cli(home);
    try (TcpProxy proxy = new TcpProxy(s3.getPort())) {
      replay.flink.putAll(TestS3.getFlinkProperties(proxy.getPort()));
      String job = replay.writeTo(home);
      try (Cli.Running run = cli.start("run", job, "--state-dir", state, "--parallelism", 1)) {
        replay.awaitSent(100);
        proxy.stallOnce("_metadata", Duration.ofMillis(3500));
        run.awaitExit().assertExitCode(0);
      }
    }
    replay.assertEachOnceInOrder(MESSAGE_COUNT);
  }
}
