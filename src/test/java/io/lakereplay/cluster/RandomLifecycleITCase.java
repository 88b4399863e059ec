package io.lakereplay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.client.lifecycle.ReplayState;
import io.lakereplay.client.lifecycle.ReplayStatus;
import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.testing.Cli;
import io.lakereplay.testing.TestBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Applies a seeded random sequence of commands and failures to one exactly-once replay. Every
 * resume also picks a new parallelism, speed and checkpoint interval.
 *
 * <p>The result is exact if each partition's committed messages are its source messages, once and
 * in order. A rewind asks for a repetition: the messages committed until then must stay unchanged,
 * and be followed by the source messages after the savepoint, once and in order.
 *
 * <p>{@code -Dlifecycle.seed=N} selects another sequence.
 */
class RandomLifecycleITCase {
  private static final long SEED = Long.getLong("lifecycle.seed", 20240701);
  private static final int MESSAGE_COUNT = 120_000;
  private static final int PARTITION_COUNT = 6;

  private enum Operation {
    PAUSE_AND_RESUME,
    REWIND,
    KILL,
    KILL_DURING_PAUSE,
    RESTART_BROKER,
    RACE_COMMANDS
  }

  /** {@code positions} holds the number of source messages sent, by partition. */
  private record Savepoint(String location, List<Integer> positions) {}

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path home;

  private final Random random = new Random(SEED);
  private final List<Savepoint> savepoints = new ArrayList<>();
  private final List<Cli.Running> processes = new ArrayList<>();
  private final List<Operation> applied = new ArrayList<>();
  private final TestBroker broker = new TestBroker(Scenario.RESTARTABLE_BROKER);
  private Cli cli;
  private Scenario replay;
  private Cli.Running owner;

  /** The topic's content at the last rewind, and the positions that the rewind restored. */
  private List<List<Integer>> prefixes = Collections.nCopies(PARTITION_COUNT, List.of());

  private List<Integer> rewindPositions = Collections.nCopies(PARTITION_COUNT, 0);

  @AfterEach
  void tearDown() {
    processes.forEach(Cli.Running::close);
    broker.close();
  }

  @Test
  void testRandomCommandsAndFailuresEndExact() throws Exception {
    cli = new Cli(home);
    replay =
        new Scenario(
                broker,
                Scenario.writeLake(home.resolve("lake"), MESSAGE_COUNT),
                cli.getStateDirectory())
            .withExactlyOnce();
    List<Operation> operations = new ArrayList<>(List.of(Operation.values()));
    operations.add(Operation.values()[random.nextInt(Operation.values().length)]);
    Collections.shuffle(operations, random);
    // A rewind needs an earlier savepoint.
    operations.add(0, Operation.PAUSE_AND_RESUME);

    owner = startCommand("run", randomizeSettings());
    for (Operation operation : operations) {
      awaitProgress();
      applied.add(operation);
      applyOperation(operation);
    }
    awaitProgress();
    pauseAndCheck();
    cli.run("resume", replay.name, "--set=replaySpeed=0").assertExitCode(0);

    assertThat(checkTopic()).containsOnly(MESSAGE_COUNT / PARTITION_COUNT);
    assertThat(replay.getStatus().sent()).isEqualTo(MESSAGE_COUNT);
  }

  private void applyOperation(Operation operation) throws Exception {
    switch (operation) {
      case PAUSE_AND_RESUME -> {
        pauseAndCheck();
        resumeReplay();
      }
      case REWIND -> {
        Savepoint target = savepoints.get(random.nextInt(savepoints.size()));
        pauseAndCheck();
        prefixes = readPartitions();
        rewindPositions = target.positions();
        randomizeSettings();
        owner = startCommand("resume", replay.name, "--savepoint", target.location());
      }
      case KILL -> {
        owner.close();
        assertThat(replay.getStatus().state()).isEqualTo(ReplayState.FAILED);
        resumeReplay();
      }
      case KILL_DURING_PAUSE -> {
        int savepointCount = replay.countSavepoints();
        Cli.Running pause = startCommand("pause", replay.name);
        Scenario.waitUntil(() -> replay.countSavepoints() > savepointCount);
        owner.close();
        assertThat(pause.awaitExit().exitCode()).isIn(0, 1);
        resumeReplay();
      }
      case RESTART_BROKER -> {
        broker.stop();
        broker.start();
      }
      case RACE_COMMANDS -> raceCommands();
    }
  }

  private void raceCommands() throws IOException {
    for (Cli.Running pause :
        List.of(startCommand("pause", replay.name), startCommand("pause", replay.name))) {
      pause.awaitExit().assertExitCode(0);
    }
    checkPause();
    randomizeSettings();
    Cli.Running first = startCommand("resume", replay.name);
    Cli.Running second = startCommand("resume", replay.name);
    Scenario.waitUntil(() -> !first.process().isAlive() || !second.process().isAlive());
    boolean firstWon = first.process().isAlive();
    assertThat((firstWon ? second : first).awaitExit().assertExitCode(2).err())
        .contains("Pause or stop it");
    owner = firstWon ? first : second;
  }

  private void pauseAndCheck() throws IOException, InterruptedException {
    replay.getLifecycle().pauseReplay(replay.name);
    checkPause();
  }

  private void checkPause() throws IOException {
    owner.awaitExit().assertExitCode(3);
    ReplayStatus status = replay.getStatus();
    assertThat(status.state()).isEqualTo(ReplayState.PAUSED);
    List<Integer> positions = checkTopic();
    assertThat(status.sent())
        .as("sent, with seed %d after %s", SEED, applied)
        .isEqualTo(positions.stream().mapToLong(position -> position).sum());
    savepoints.add(new Savepoint(status.savepoint(), positions));
  }

  /** Asserts that the topic is exact so far, and returns each partition's position. */
  private List<Integer> checkTopic() {
    List<List<Integer>> partitions = readPartitions();
    List<Integer> positions = new ArrayList<>();
    for (int partition = 0; partition < PARTITION_COUNT; partition++) {
      List<Integer> expected = new ArrayList<>(prefixes.get(partition));
      int position = rewindPositions.get(partition);
      while (expected.size() < partitions.get(partition).size()) {
        expected.add(position++ * PARTITION_COUNT + partition);
      }
      assertThat(partitions.get(partition))
          .as("partition %d, with seed %d after %s", partition, SEED, applied)
          .isEqualTo(expected);
      positions.add(position);
    }
    return positions;
  }

  private List<List<Integer>> readPartitions() {
    List<ArchivedRecord> records = replay.readCommitted();
    return IntStream.range(0, PARTITION_COUNT)
        .mapToObj(
            p ->
                records.stream()
                    .filter(r -> r.partition() == p)
                    .map(Scenario::parseNumber)
                    .toList())
        .toList();
  }

  /** Waits until the owner's job is playing, and has then sent a random number of messages. */
  private void awaitProgress() throws IOException {
    Scenario.waitUntil(
        () -> {
          assertThat(owner.process().isAlive() ? null : owner.awaitExit())
              .as("seed %d after %s", SEED, applied)
              .isNull();
          return replay.getLifecycle().getStore().findReplay(replay.name).isPresent()
              && replay.getStatus().state() == ReplayState.PLAYING;
        });
    replay.awaitPlaying(replay.getStatus().sent() + 1 + random.nextInt(500));
  }

  private void resumeReplay() throws IOException {
    randomizeSettings();
    owner = startCommand("resume", replay.name);
  }

  /** Rewrites the job file, which a resume reads again. Returns its path. */
  private String randomizeSettings() throws IOException {
    replay.flink.put("execution.checkpointing.interval", (200 + random.nextInt(800)) + " ms");
    return replay
        .withOption("parallelism", 1 + random.nextInt(4))
        .withOption("replaySpeed", 4 + random.nextInt(5))
        .writeTo(home);
  }

  private Cli.Running startCommand(Object... arguments) {
    Cli.Running process = cli.start(arguments);
    processes.add(process);
    return process;
  }
}
