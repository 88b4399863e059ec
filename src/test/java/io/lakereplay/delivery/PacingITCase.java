package io.lakereplay.delivery;

import static io.lakereplay.delivery.NumberedRecords.START_TIME;
import static io.lakereplay.delivery.NumberedRecords.assertEachArrivedOnce;
import static io.lakereplay.delivery.NumberedRecords.assertFailed;
import static io.lakereplay.delivery.NumberedRecords.assertFinished;
import static io.lakereplay.delivery.NumberedRecords.createRecords;
import static io.lakereplay.delivery.NumberedRecords.readNumbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakereplay.client.lifecycle.JobHandle;
import io.lakereplay.client.lifecycle.ReplayState;
import io.lakereplay.client.preflight.PreflightResult;
import io.lakereplay.common.ValidationException;
import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.testing.Replayer;
import io.lakereplay.testing.TestBroker;
import io.lakereplay.testing.TestLake;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.commons.lang3.function.Failable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class PacingITCase {
  private static final long DAY = Duration.ofDays(1).toMillis();

  private Replayer replayer;

  @BeforeEach
  void createReplayer(@TempDir Path directory) {
    replayer = new Replayer(directory);
  }

  private void writeTimestamps(long... timestamps) {
    replayer.lake.write(
        IntStream.range(0, timestamps.length)
            .mapToObj(n -> TestLake.createRecord(0, n, timestamps[n], "k" + n, "{}"))
            .toList());
  }

  @ParameterizedTest
  @CsvSource({
    "86400000, 1719859200000, 'days before the message at partition 0, offset 1', removeGaps",
    "1719859200, 1719859260, look like seconds, timestampUnit",
    "1719859200000000, 1719859201000000, look like microseconds, timestampUnit",
    "9719859200000, 9719859201000, in the future, replaySpeed: 0"
  })
  void testUnusableTimestampsAreRefusedOnlyWhenPaced(
      long first, long second, String cause, String remedy) throws Exception {
    writeTimestamps(first, second);
    String topic = TestBroker.newTopicName();

    assertThatThrownBy(() -> replayer.runReplay(topic, ""))
        .isInstanceOf(ValidationException.class)
        .hasMessageContainingAll(cause, remedy);
    assertThat(replayer.planReplay(topic, "replaySpeed: 0").checks())
        .noneMatch(check -> check.severity() == PreflightResult.Severity.REFUSED);
  }

  @Test
  void testTimestampFarAheadOfNextDoesNotStallReplay() throws Exception {
    writeTimestamps(
        START_TIME + 30 * DAY,
        START_TIME,
        START_TIME + 3 * DAY,
        START_TIME + 100,
        START_TIME + 200);
    String topic = replayer.broker.createTopic(1);

    assertFinished(replayer.runReplay(topic, ""));

    List<ArchivedRecord> arrived = replayer.broker.readMessages(topic);
    assertThat(readNumbers(replayer.broker, topic)).containsExactly(0, 1, 2, 3, 4);
    assertThat(arrived.get(4).timestamp() - arrived.get(1).timestamp()).isEqualTo(200);
  }

  @Test
  void testExcessiveWaitAfterSpeedChangeHaltsAndCanBeTrimmed() throws Exception {
    writeTimestamps(START_TIME, START_TIME + 20 * DAY);
    String topic = replayer.broker.createTopic(1);
    JobHandle job = replayer.startReplay(topic, "replaySpeed: 10");
    var paused =
        CompletableFuture.supplyAsync(() -> Failable.get(() -> Replayer.awaitTermination(job)));
    replayer.lifecycle.pauseReplay(topic);
    assertThat(paused.get().state()).isEqualTo(ReplayState.PAUSED);

    assertFailed(
        Replayer.awaitTermination(replayer.resumeReplay(topic, Map.of("replaySpeed", "1"))),
        "19 days",
        "partition 0, offset 1");

    assertFinished(
        Replayer.awaitTermination(
            replayer.resumeReplay(
                topic, Map.of("removeGaps", "true", "maxGapSizeInMilliseconds", "10"))));
    assertEachArrivedOnce(replayer.broker, topic, IntStream.range(0, 2));
  }

  /** The bounds are wide enough for a loaded machine. The benchmark measures the precision. */
  @Test
  void testBrokerReceivesRecordsAtConfiguredSpeed() throws Exception {
    replayer.lake.write(createRecords(301, 3, 40));
    String topic =
        replayer.broker.createTopic(1, Map.of("message.timestamp.type", "LogAppendTime"));

    assertFinished(replayer.runReplay(topic, "replaySpeed: 4\nparallelism: 2"));

    List<ArchivedRecord> arrived = replayer.broker.readMessages(topic);
    assertThat(arrived).hasSize(301);
    assertThat(arrived.get(300).timestamp() - arrived.get(0).timestamp())
        .as("12 s at speed 4")
        .isBetween(2000L, 5000L);
  }
}
