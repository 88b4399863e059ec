package io.lakereplay.archive.reader;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.testing.Cli;
import io.lakereplay.testing.TestBroker;
import io.lakereplay.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs commands in a 512 MB heap on four partitions with one incompressible 100 MB record each. */
class LargeRecordITCase {
  private static final int PARTITION_COUNT = 4;
  private static final int VALUE_BYTES = 100_000_000;
  private static final long BASE_MILLIS = 1_719_859_200_000L;

  @TempDir static Path lakeDirectory;
  @TempDir Path home;

  private final TestBroker broker = TestBroker.getShared();
  private Cli cli;
  private String topic;

  @BeforeAll
  static void writeLake() {
    byte[] value = new byte[VALUE_BYTES];
    new Random(1).nextBytes(value);
    for (int partition = 0; partition < PARTITION_COUNT; partition++) {
      long timestamp = BASE_MILLIS + 100L * partition;
      new TestLake(lakeDirectory, "large")
          .write(List.of(new ArchivedRecord(partition, 0, timestamp, null, value, List.of())));
    }
  }

  @BeforeEach
  void createTopic() {
    cli = new Cli(home).withJavaOptions("-Xmx512m -XX:TieredStopAtLevel=1");
    topic = broker.createTopic(PARTITION_COUNT, Map.of("max.message.bytes", "104000000"));
  }

  @AfterEach
  void deleteTopic() {
    broker.deleteTopic(topic);
  }

  private Path writeJob(int replaySpeed) throws IOException {
    return Files.writeString(
        home.resolve("job.yaml"),
        """
        lake: %s
        sourceTopic: large
        destinationTopic: %s
        kafka: {bootstrap.servers: '%s'}
        replaySpeed: %d
        """
            .formatted(lakeDirectory, topic, broker.getBootstrapServers(), replaySpeed));
  }

  @Test
  void testPacedReplay() throws IOException {
    cli.run("run", writeJob(1)).assertExitCode(0);

    assertThat(broker.sumEndOffsets(topic)).isEqualTo(PARTITION_COUNT);
  }

  @Test
  void testUnpacedReplayAndVerify() throws IOException {
    cli.run("run", writeJob(0)).assertExitCode(0);

    assertThat(broker.sumEndOffsets(topic)).isEqualTo(PARTITION_COUNT);
    cli.run("verify", "job").assertExitCode(0);
  }

  @Test
  void testPreviewAsJson() throws IOException {
    try (Cli.Running preview = cli.start("preview", writeJob(1), "--json")) {
      assertThat(preview.process().onExit().join().exitValue()).isZero();
      assertThat(Files.size(preview.out())).isGreaterThan(2L * VALUE_BYTES);
    }
  }

  @Test
  void testPacedReplayWithRule() throws IOException {
    cli.run("run", writeJob(1), "--set", "transformations=[AT key SET TO masked]")
        .assertExitCode(0);

    assertThat(broker.sumEndOffsets(topic)).isEqualTo(PARTITION_COUNT);
  }

  @Test
  void testPlan() throws IOException {
    assertThat(cli.run("plan", writeJob(1)).assertExitCode(0).out()).contains("4 messages");
  }

  @Test
  void testPreview() throws IOException {
    assertThat(cli.run("preview", writeJob(1)).assertExitCode(0).out())
        .contains("100,000,000 bytes");
  }
}
