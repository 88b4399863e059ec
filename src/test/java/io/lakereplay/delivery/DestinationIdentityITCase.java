package io.lakereplay.delivery;

import static io.lakereplay.delivery.NumberedRecords.assertFailed;
import static io.lakereplay.delivery.NumberedRecords.assertFinished;
import static io.lakereplay.delivery.NumberedRecords.createRecords;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakereplay.client.lifecycle.JobHandle;
import io.lakereplay.client.lifecycle.ReplayState;
import io.lakereplay.common.ValidationException;
import io.lakereplay.testing.Replayer;
import io.lakereplay.testing.TestBroker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.lang3.function.Failable;
import org.apache.kafka.clients.admin.NewTopic;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A run is tied to its destination's cluster id and topic id. */
@Timeout(90)
class DestinationIdentityITCase {
  private Replayer replayer;
  private TestBroker broker;

  @BeforeEach
  void createReplayer(@TempDir Path directory) {
    replayer = new Replayer(directory);
    broker = replayer.broker;
  }

  private void deleteTopic(String topic) {
    TestBroker.awaitResult(broker.getAdmin().deleteTopics(List.of(topic)).all());
  }

  /** The producer's metadata request may recreate the topic first, which has the same effect. */
  private void recreateTopic(String topic) {
    deleteTopic(topic);
    broker.getAdmin().createTopics(List.of(new NewTopic(topic, 1, (short) 1)));
    Awaitility.await().until(() -> !broker.listPartitions(topic).isEmpty());
  }

  private JobHandle startAndAwaitRecords(String topic, String settings) throws Exception {
    JobHandle job = replayer.startReplay(topic, settings);
    Awaitility.await()
        .atMost(Duration.ofSeconds(30))
        .pollInterval(Duration.ofMillis(10))
        .until(() -> broker.sumEndOffsets(topic) > 0);
    return job;
  }

  @ParameterizedTest
  @CsvSource({"4, at-least-once", "4, exactly-once"})
  void testDeletedTopicFailsRun(int partitionCount, String guarantee) throws Exception {
    replayer.lake.write(createRecords(6000, partitionCount, 100));
    String topic = broker.createTopic(partitionCount);
    JobHandle job = startAndAwaitRecords(topic, "deliveryGuarantee: " + guarantee);
    long deletionNanos = System.nanoTime();

    deleteTopic(topic);

    assertFailed(Replayer.awaitTermination(job), topic, "was deleted");
    assertThat(Duration.ofNanos(System.nanoTime() - deletionNanos))
        .isLessThan(Duration.ofSeconds(30));
  }

  @Test
  void testTopicRecreatedJustBeforeEndFailsRun() throws Exception {
    replayer.lake.write(createRecords(2, 1, 2000));
    String topic = broker.createTopic(1);
    JobHandle job = startAndAwaitRecords(topic, "");

    recreateTopic(topic);

    assertFailed(Replayer.awaitTermination(job), topic, "recreated");
  }

  @Test
  void testResumeRefusesAnotherClusterAndDeletedOrRecreatedTopic() throws Exception {
    replayer.lake.write(createRecords(2, 1, 600_000));
    String topic = broker.createTopic(1);
    JobHandle job = startAndAwaitRecords(topic, "");
    var paused =
        CompletableFuture.supplyAsync(() -> Failable.get(() -> Replayer.awaitTermination(job)));
    replayer.lifecycle.pauseReplay(topic);
    assertThat(paused.get().state()).isEqualTo(ReplayState.PAUSED);

    try (TestBroker otherCluster = new TestBroker(Map.of())) {
      assertThatThrownBy(
              () ->
                  replayer.resumeReplay(
                      topic, Map.of("kafka.bootstrap.servers", otherCluster.getBootstrapServers())))
          .isInstanceOf(ValidationException.class)
          .hasMessageContaining("began on Kafka cluster");
      assertThat(otherCluster.listPartitions(topic)).isEmpty();
    }
    recreateTopic(topic);
    assertThatThrownBy(() -> replayer.resumeReplay(topic, Map.of()))
        .isInstanceOf(ValidationException.class)
        .hasMessageContaining("recreated");
    deleteTopic(topic);
    Awaitility.await().until(() -> broker.listPartitions(topic).isEmpty());
    assertThatThrownBy(() -> replayer.resumeReplay(topic, Map.of()))
        .isInstanceOf(ValidationException.class)
        .hasMessageContaining("was deleted after");
    assertThat(broker.listPartitions(topic)).isEmpty();
  }

  @Test
  void testExpectedClusterIdPinsCluster() throws Exception {
    replayer.lake.write(createRecords(2, 1, 1));
    String topic = TestBroker.newTopicName();
    String clusterId = TestBroker.awaitResult(broker.getAdmin().describeCluster().clusterId());

    assertThatThrownBy(() -> replayer.runReplay(topic, "expectedClusterId: staging"))
        .isInstanceOf(ValidationException.class)
        .hasMessageContainingAll(clusterId, "expectedClusterId is staging");
    assertThat(broker.listPartitions(topic)).isEmpty();
    assertFinished(replayer.runReplay(topic, "expectedClusterId: '" + clusterId + "'"));
  }
}
