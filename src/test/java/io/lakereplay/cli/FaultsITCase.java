package io.lakereplay.cli;

import static io.lakereplay.testing.TestLake.createRecord;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.testing.Cli;
import io.lakereplay.testing.Replayer;
import io.lakereplay.testing.TestBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each error ends the command with its exit code and a message without a stack trace. */
@Timeout(60)
class FaultsITCase {
  private static final long T = 1_719_859_200_000L;

  @TempDir Path directory;
  private Replayer replayer;
  private Cli cli;
  private Path lastFile;
  private String topic = TestBroker.newTopicName();

  @BeforeEach
  void setUp() {
    replayer = new Replayer(directory);
    cli = new Cli(directory);
    List<ArchivedRecord> messages =
        IntStream.range(0, 100)
            .mapToObj(i -> createRecord(2, i, T + i, "k", "private-" + i))
            .toList();
    lastFile = replayer.lake.withRecordsPerFlush(50).write(messages).get(1);
  }

  private Cli.Result runJob(String settings, Object... flags) throws IOException {
    Path job =
        Files.writeString(directory.resolve("job.yaml"), replayer.createJobYaml(topic, settings));
    return cli.run(ArrayUtils.addAll(new Object[] {"run", job}, flags));
  }

  private static void assertFailure(Cli.Result result, int exitCode, String... expectedTexts) {
    assertThat(result.assertExitCode(exitCode).err())
        .contains(expectedTexts)
        .doesNotContain("\tat ", "private-");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cut", "flipped", "huge"})
  void testCorruptFileIsNamed(String corruption) throws IOException {
    byte[] file = Files.readAllBytes(lastFile);
    switch (corruption) {
      case "cut" -> file = Arrays.copyOf(file, file.length - 1);
      case "flipped" -> file[file.length - 40] ^= 1;
      default -> {
        // A further block of one record and 2 GB.
        byte[] block = {2, (byte) 0xfe, (byte) 0xff, (byte) 0xff, (byte) 0xff, 0x0f, 0, 0};
        file = ArrayUtils.addAll(file, block);
      }
    }
    Files.write(lastFile, file);

    assertFailure(runJob(""), 1, lastFile.toString());
  }

  @Test
  void testCorruptFileCanBeSkippedOnResumeAndIsListed() throws IOException {
    Files.write(lastFile, Arrays.copyOf(Files.readAllBytes(lastFile), 600));
    runJob("").assertExitCode(1);

    Cli.Result resumed = cli.run("resume", "job", "--set", "onDamagedFile=skip").assertExitCode(0);
    assertThat(resumed.out()).contains("50 read = 50 sent", lastFile.getFileName().toString());
  }

  @Test
  void testMistypedKeyNamesItsLineAndNearestKey() throws IOException {
    assertFailure(runJob("replaySpeeed: 2"), 2, "job.yaml:5", "replaySpeed");
  }

  @Test
  void testEmptySelectionShowsWhatExists() throws IOException {
    assertFailure(runJob("fromTimestamp: 2025-01-01"), 2, "2024-07-01T18:40:00");
    assertThat(replayer.broker.listPartitions(topic)).isEmpty();
  }

  @Test
  void testUnreachableBrokerIsRefusedAfterTimeout() throws IOException {
    String unusedAddress = "127.0.0.1:" + TestBroker.findFreePort();
    assertFailure(
        runJob("", "--bootstrap-servers", unusedAddress), 2, unusedAddress, "did not answer");
  }

  @Test
  void testTooFewPartitionsAreRefused() throws IOException {
    topic = replayer.broker.createTopic(2);
    assertFailure(runJob("useOriginalMessagePartition: true"), 2, "has 2 partition", "needs 3");
  }

  @Test
  void testOversizedRecordIsNamedAndNotOvertaken() throws IOException {
    byte[] incompressible = new byte[1_600_000];
    new Random(1).nextBytes(incompressible);
    replayer.lake.write(
        List.of(
            new ArchivedRecord(2, 100, T, null, incompressible, List.of()),
            createRecord(2, 101, T, "k", "next")));
    assertFailure(runJob("replaySpeed: 0"), 1, "partition 2, offset 100", "max.message.bytes");
    assertThat(replayer.broker.sumEndOffsets(topic)).isEqualTo(100);
  }

  @Test
  void testRejectedRecordFailsJob() throws IOException {
    replayer.lake.write(
        IntStream.rangeClosed(100, 1000)
            .mapToObj(i -> createRecord(2, i, T, i < 1000 ? "k" : null, "private-"))
            .toList());
    topic = replayer.broker.createTopic(1, Map.of("cleanup.policy", "compact"));
    assertFailure(
        runJob("flink: {execution.checkpointing.interval: 60s}"),
        1,
        "partition 2, offset 1000",
        "no key");
    assertThat(replayer.broker.sumEndOffsets(topic)).isEqualTo(1000);
  }

  @Test
  void testUnparsableValueReachesNeitherKafkaNorLog() throws IOException {
    replayer
        .lake
        .withRecordsPerFlush(2000)
        .write(
            IntStream.range(0, 2000)
                .mapToObj(i -> createRecord(0, i, T, "k", i == 1501 ? "private-" : "{\"ssn\":1}"))
                .toList());
    assertFailure(
        runJob("sourcePartitions: [0]\ntransformations: [REMOVE value.ssn]"),
        1,
        "rule 1",
        "partition 0, offset 1501");
    assertThat(replayer.broker.sumEndOffsets(topic)).isEqualTo(1501);
    assertThat(cli.getStateDirectory().resolve("job/replay.log"))
        .content()
        .contains("rule 1")
        .doesNotContain("private");
  }
}
