package io.lakereplay.client.lifecycle;

import static io.lakereplay.testing.TestLake.createRecord;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.lakereplay.client.definition.JobConfigSource;
import io.lakereplay.common.ValidationException;
import io.lakereplay.metadata.CommandLog;
import io.lakereplay.metadata.RunDirectory;
import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.testing.Replayer;
import io.lakereplay.testing.TestBroker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PauseResumeITCase {
  private static final long START_MILLIS = 1_719_859_200_000L;

  @TempDir Path directory;
  private final String topic = TestBroker.newTopicName();
  private Replayer replayer;

  @BeforeEach
  void setUp() {
    replayer = new Replayer(directory);
  }

  private ReplayStatus pauseWhen(JobHandle handle, Predicate<ReplayStatus> condition)
      throws Exception {
    try (handle) {
      await()
          .atMost(Duration.ofSeconds(60))
          .until(() -> replayer.lifecycle.getStatus(topic), condition);
      ReplayStatus paused = replayer.lifecycle.pauseReplay(topic);
      assertThat(paused.state()).isEqualTo(ReplayState.PAUSED);
    }
    return replayer.lifecycle.getStatus(topic);
  }

  @Test
  void testPauseInGapStoresNoMessageAndKeepsClockPosition() throws Exception {
    replayer.lake.write(
        List.of(
            createRecord(0, 0, START_MILLIS, "k", "first"),
            createRecord(0, 1, START_MILLIS + 3_600_000, "k", "held-and-unmasked")));

    ReplayStatus paused =
        pauseWhen(
            replayer.startReplay(topic, "replaySpeed: 100"),
            s -> s.sent() == 1 && s.detail().position() > START_MILLIS + 50_000);
    try (Stream<Path> files = Files.walk(directory.resolve("state"))) {
      assertThat(files.filter(Files::isRegularFile))
          .allSatisfy(
              f -> assertThat(new String(Files.readAllBytes(f), UTF_8)).doesNotContain("unmasked"));
    }
    ReplayStatus pausedAgain =
        pauseWhen(
            replayer.resumeReplay(topic, Map.of("replaySpeed", "1")),
            s -> s.detail().nextDueAt() != null);

    assertThat(pausedAgain.sent()).isEqualTo(1);
    assertThat(pausedAgain.detail().position() - paused.detail().position()).isBetween(0L, 45_000L);
    assertThat(
            Replayer.awaitTermination(replayer.resumeReplay(topic, Map.of("replaySpeed", "0")))
                .sent())
        .isEqualTo(2);
    assertThat(replayer.broker.readMessages(topic)).hasSize(2);
  }

  @Test
  void testRescaleAndSpeedChangeLoseAndRepeatNothing() throws Exception {
    List<ArchivedRecord> lake =
        IntStream.range(0, 3000)
            .mapToObj(i -> createRecord(i % 5, i, START_MILLIS + i * 100L, "k" + i % 5, "" + i))
            .toList();
    replayer.lake.withRecordsPerFlush(100).write(lake);
    String settings =
        """
        replaySpeed: 0
        uploadSpeedLimitBytesPerSecond: 1000
        parallelism: 2
        useOriginalMessagePartition: true
        suffixReplayedKeysWithTimestamp: true
        deliveryGuarantee: exactly-once""";

    ReplayStatus first = pauseWhen(replayer.startReplay(topic, settings), s -> s.sent() > 10);
    assertThat(replayer.broker.readMessages(topic)).hasSize((int) first.sent());
    replayer.lake.write(
        List.of(createRecord(0, 9000, START_MILLIS, "k0", "added after the start")));
    Map<String, String> paced =
        Map.of("replaySpeed", "5", "uploadSpeedLimitBytesPerSecond", "", "parallelism", "7");
    pauseWhen(replayer.resumeReplay(topic, paced), s -> s.sent() > first.sent() + 10);
    ReplayStatus finalStatus =
        Replayer.awaitTermination(
            replayer.resumeReplay(topic, Map.of("replaySpeed", "0", "parallelism", "1")));

    assertThat(finalStatus.detail().counts().read()).isEqualTo(3000);
    List<ArchivedRecord> committed = replayer.broker.readMessages(topic);
    assertThat(committed)
        .extracting(m -> Integer.valueOf(new String(m.value(), UTF_8)))
        .isEqualTo(IntStream.range(0, 3000).mapToObj(i -> i % 600 * 5 + i / 600).toList());
    assertThat(committed.stream().map(m -> new String(m.key(), UTF_8).substring(2)).distinct())
        .hasSize(1);
  }

  @Test
  void testStopCancelsIfNoSavepointCompletes() throws Exception {
    replayer.lake.write(
        List.of(
            createRecord(0, 0, START_MILLIS, "k", "a"),
            createRecord(0, 1, START_MILLIS + 3_600_000, "k", "b")));
    try (JobHandle handle = replayer.startReplay(topic, "")) {
      await().atMost(Duration.ofSeconds(60)).until(() -> handle.getStatus().sent() == 1);
      JobMetadataStore store = replayer.lifecycle.getStore();
      RunDirectory run = store.getRunDirectory(store.getReplay(topic));
      run.getStorage().writeFile(RunDirectory.SAVEPOINTS, out -> {});
      CommandChannel commands =
          new CommandChannel(store, topic, store.getReplay(topic).getCurrentAttempt());
      // Skips the savepoint timeout once a savepoint has failed.
      InstantSource skippingTime =
          () ->
              Instant.now()
                  .plusSeconds(
                      Uncheck.get(commands::readCommands).stream().anyMatch(c -> c.error() != null)
                          ? 31
                          : 0);

      ReplayStatus stopped =
          new JobLifecycleService(store, skippingTime.withZone(ZoneOffset.UTC)).stopReplay(topic);

      assertThat(stopped.state()).isEqualTo(ReplayState.STOPPED);
      assertThat(stopped.savepoint()).isNull();
      assertThat(commands.readCommands())
          .last()
          .extracting(CommandLog.Command::type)
          .isEqualTo(CommandLog.CANCEL);
    }
  }

  @Test
  void testIllegalTransitionsAreRefused() throws Exception {
    replayer.lake.write(
        List.of(
            createRecord(0, 0, START_MILLIS, "k", "a"),
            createRecord(0, 1, START_MILLIS + 3_600_000, "k", "b")));
    JobHandle playing = replayer.startReplay(topic, "");
    assertThatThrownBy(() -> replayer.startReplay(topic, ""))
        .isInstanceOf(ValidationException.class)
        .hasMessageContaining("Pause or stop it");
    pauseWhen(playing, s -> s.sent() == 1);

    assertThatThrownBy(() -> replayer.startReplay(topic, "")).hasMessageContaining("is paused");
    assertThatThrownBy(() -> replayer.resumeReplay(topic, Map.of("replayedKeysSuffix", "x")))
        .hasMessageContaining("replayedKeysSuffix cannot change");
    JobConfigSource mistyped =
        JobConfigSource.ofText(JobConfigSource.REPLAY, null, Map.of("sourceTopic", "ordres"));
    assertThatThrownBy(() -> replayer.launchJob(LaunchRequest.Mode.RESTART, topic, mistyped))
        .isInstanceOf(ValidationException.class);
    assertThat(replayer.lifecycle.getStatus(topic).state()).isEqualTo(ReplayState.PAUSED);

    assertThat(replayer.lifecycle.stopReplay(topic).state()).isEqualTo(ReplayState.STOPPED);
    assertThatThrownBy(() -> replayer.resumeReplay(topic, Map.of()))
        .hasMessageContaining("nothing to resume");
    JobConfigSource unpaced =
        JobConfigSource.ofText(JobConfigSource.REPLAY, null, Map.of("replaySpeed", "0"));
    assertThat(
            Replayer.awaitTermination(
                    replayer.launchJob(LaunchRequest.Mode.RESTART, topic, unpaced))
                .sent())
        .isEqualTo(2);
    assertThat(replayer.broker.readMessages(topic)).hasSize(3);
  }
}
