package io.lakereplay.delivery;

import static io.lakereplay.delivery.NumberedRecords.START_TIME;
import static io.lakereplay.delivery.NumberedRecords.assertEachArrivedOnce;
import static io.lakereplay.delivery.NumberedRecords.assertFailed;
import static io.lakereplay.delivery.NumberedRecords.assertFinished;
import static io.lakereplay.delivery.NumberedRecords.createRecords;
import static io.lakereplay.delivery.NumberedRecords.readNumbers;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.client.definition.JobConfigSource;
import io.lakereplay.client.lifecycle.JobHandle;
import io.lakereplay.client.lifecycle.LaunchRequest;
import io.lakereplay.client.lifecycle.ReplayStatus;
import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.testing.Replayer;
import io.lakereplay.testing.TestBroker;
import io.lakereplay.testing.TestLake;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class BrokerOutageITCase {
  private static TestBroker broker;
  private Replayer replayer;

  @BeforeAll
  static void startBroker() {
    broker =
        new TestBroker(
            Map.of("transaction.abort.timed.out.transaction.cleanup.interval.ms", "100"));
  }

  @AfterAll
  static void stopBroker() {
    broker.close();
  }

  @BeforeEach
  void createReplayer(@TempDir Path directory) {
    replayer = new Replayer(directory);
  }

  private JobHandle startReplay(String topic, String settings, Map<String, String> overrides)
      throws Exception {
    Map<String, String> all = new HashMap<>(overrides);
    all.put("kafka.bootstrap.servers", broker.getBootstrapServers());
    return replayer.launchJob(
        LaunchRequest.Mode.RUN,
        topic,
        JobConfigSource.ofText(
            JobConfigSource.REPLAY, replayer.createJobYaml(topic, settings), all));
  }

  /**
   * Partition 0 sends its last records 4 s before the final checkpoint, so its transaction times
   * out before it is committed. Partition 1, on another subtask, ends just before that checkpoint.
   */
  private JobHandle startWithExpiringTransaction(
      String topic, String settings, Map<String, String> overrides) throws Exception {
    List<ArchivedRecord> records = new ArrayList<>();
    for (int n = 0; n < 200; n++) {
      long time = START_TIME + (n == 0 ? 0 : n < 100 ? 1000 : 5000);
      records.add(TestLake.createRecord(n / 100, n, time, "k" + n, "{\"n\":" + n + "}"));
    }
    replayer.lake.write(records);
    Map<String, String> all = new HashMap<>(overrides);
    all.put("kafka.transaction.timeout.ms", "2000");
    all.put("flink.execution.checkpointing.interval", "1h");
    return startReplay(topic, "deliveryGuarantee: exactly-once\nparallelism: 2\n" + settings, all);
  }

  @Test
  void testResumeSendsAbortedTransactionAgain() throws Exception {
    String topic = broker.createTopic(2);

    ReplayStatus failed =
        Replayer.awaitTermination(
            startWithExpiringTransaction(topic, "", Map.of("flink.restart-strategy.type", "none")));

    assertFailed(failed, "ransaction");
    assertThat(readNumbers(broker, topic)).doesNotContain(99);
    ReplayStatus finished =
        Replayer.awaitTermination(
            replayer.resumeReplay(
                topic, Map.of("kafka.transaction.timeout.ms", "60000", "parallelism", "1")));
    assertFinished(finished);
    assertThat(finished.sent()).isEqualTo(200);
    assertEachArrivedOnce(broker, topic, IntStream.range(0, 200));
  }

  @Test
  void testRestartSendsAbortedTransactionAgain() throws Exception {
    String topic = broker.createTopic(2);

    assertFinished(
        Replayer.awaitTermination(
            startWithExpiringTransaction(
                topic, "transformations: [{filter: .n < 100}]", Map.of())));

    assertEachArrivedOnce(broker, topic, IntStream.range(0, 100));
    assertThat(broker.sumEndOffsets(topic))
        .as("the aborted records occupy offsets")
        .isGreaterThan(199);
  }

  @Test
  void testOutageIsShownAsStallAndExpiredBatchIsNotOvertaken() throws Exception {
    replayer.lake.write(createRecords(3000, 1, 1));
    String topic = broker.createTopic(1);
    JobHandle job =
        startReplay(
            topic,
            "",
            Map.of("kafka.delivery.timeout.ms", "5000", "kafka.request.timeout.ms", "2000"));
    Awaitility.await()
        .atMost(Duration.ofSeconds(30))
        .pollInterval(Duration.ofMillis(10))
        .until(() -> broker.sumEndOffsets(topic) > 0);

    broker.stop();
    try {
      Awaitility.await()
          .atMost(Duration.ofSeconds(30))
          .untilAsserted(
              () -> {
                ReplayStatus status = replayer.lifecycle.getStatus(topic);
                assertThat(status.reason()).contains("waiting for Kafka");
                assertThat(status.detail().rates().messages()).isZero();
              });
      // The first batches expire meanwhile, and later ones are still within their delivery timeout.
      Thread.sleep(2000);
    } finally {
      broker.start();
    }

    assertFinished(Replayer.awaitTermination(job));
    assertThat(readNumbers(broker, topic).stream().distinct().toList())
        .isEqualTo(IntStream.range(0, 3000).boxed().toList());
  }
}
