package io.lakereplay.flink.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.archive.catalog.PartitionIndex;
import io.lakereplay.archive.reader.PartitionReader;
import io.lakereplay.archive.scan.ScanPlan;
import io.lakereplay.archive.scan.ScanPlanner;
import io.lakereplay.client.lifecycle.JobLifecycleService;
import io.lakereplay.client.lifecycle.JobMetadataStore;
import io.lakereplay.client.lifecycle.ReplayStatus;
import io.lakereplay.config.ScanConfig;
import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.testing.Cli;
import io.lakereplay.testing.TestBroker;
import io.lakereplay.testing.TestLake;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.awaitility.Awaitility;

/** A source topic, a lake and the {@code record} command between them, named {@code r}. */
final class RecordingScenario {
  static final long TIMESTAMP = 1_720_000_000_000L;

  /** Flags under which the recording reads one record batch every 200 ms. */
  static final Object[] SLOW_FETCH_FLAGS = {
    "--set", "kafka.max.partition.fetch.bytes=1",
    "--set", "kafka.fetch.min.bytes=999999",
    "--set", "kafka.fetch.max.wait.ms=200"
  };

  static final Map<String, String> TOPIC_CONFIG = Map.of("retention.ms", "-1");

  final Cli cli;
  final Path lake;
  final String topic;
  private final TestBroker broker;

  RecordingScenario(Path home, TestBroker broker, String topic) {
    this.broker = broker;
    this.topic = topic;
    cli = new Cli(home);
    lake = home.resolve("lake");
  }

  /** Returns the command's arguments. An array among {@code flags} is expanded. */
  Object[] createArguments(Object... flags) {
    List<Object> arguments =
        new ArrayList<>(
            List.of(
                "record",
                "--topic",
                topic,
                "--bootstrap-servers",
                broker.getBootstrapServers(),
                "--name",
                "r"));
    for (Object flag : flags) {
      arguments.addAll(flag instanceof Object[] array ? List.of(array) : List.of(flag));
    }
    if (!arguments.contains("--lake")) {
      arguments.addAll(List.of("--lake", lake));
    }
    return arguments.toArray();
  }

  Cli.Result runRecording(Object... flags) {
    return cli.run(createArguments(flags));
  }

  Cli.Running startRecording(Object... flags) {
    return cli.start(createArguments(flags));
  }

  ReplayStatus getStatus() throws IOException {
    return new JobLifecycleService(new JobMetadataStore(cli.getStateDirectory().toString()))
        .getStatus("r");
  }

  /** Creates messages that go to the partitions in turn. */
  static List<ArchivedRecord> createMessages(int messageCount, int partitionCount, int keyCount) {
    return IntStream.range(0, messageCount)
        .mapToObj(
            i ->
                TestLake.createRecord(
                    i % partitionCount, 0, TIMESTAMP, "k" + i % keyCount, "value " + i))
        .toList();
  }

  KafkaProducer<byte[], byte[]> createProducer(Map<String, Object> overrides) {
    Map<String, Object> config = new HashMap<>(overrides);
    config.put("bootstrap.servers", broker.getBootstrapServers());
    return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
  }

  void sendMessages(KafkaProducer<byte[], byte[]> producer, List<ArchivedRecord> messages) {
    for (ArchivedRecord message : messages) {
      var unused =
          producer.send(
              new ProducerRecord<>(
                  topic,
                  message.partition(),
                  message.timestamp(),
                  message.key(),
                  message.value(),
                  new ArrayList<>(message.headers())));
    }
    producer.flush();
  }

  void sendMessages(List<ArchivedRecord> messages) {
    try (var producer = createProducer(Map.of("linger.ms", 20))) {
      sendMessages(producer, messages);
    }
  }

  /** Sends the messages in one transaction for each of {@code commitDecisions}. */
  void sendTransactions(List<ArchivedRecord> messages, boolean... commitDecisions) {
    long expectedOffsetCount = broker.sumEndOffsets(topic);
    long markerCount = messages.stream().map(ArchivedRecord::partition).distinct().count();
    try (var producer = createProducer(Map.of("transactional.id", topic))) {
      producer.initTransactions();
      for (boolean commit : commitDecisions) {
        producer.beginTransaction();
        sendMessages(producer, messages);
        if (commit) {
          producer.commitTransaction();
        } else {
          producer.abortTransaction();
        }
        expectedOffsetCount += messages.size() + markerCount;
      }
    }
    // The broker writes the transaction markers after it has answered.
    long offsetCount = expectedOffsetCount;
    waitUntil(() -> broker.sumEndOffsets(topic) == offsetCount);
  }

  /** Reads a lake by partition and offset, and asserts that no message is stored twice. */
  List<ArchivedRecord> readLake(Object location) throws IOException {
    ScanPlan plan = ScanPlanner.planScan(ScanConfig.of(location.toString(), null, topic));
    List<ArchivedRecord> messages = new ArrayList<>();
    for (PartitionIndex partition : plan.getPartitions()) {
      try (PartitionReader reader = PartitionReader.open(plan, partition, corruptFile -> {})) {
        for (ArchivedRecord message = reader.next(); message != null; message = reader.next()) {
          messages.add(message);
          assertThat(reader.getDuplicateCount()).as("duplicates of %s", message).isZero();
        }
      }
    }
    return messages;
  }

  static void waitUntil(Callable<Boolean> condition) {
    Awaitility.await()
        .atMost(Duration.ofSeconds(60))
        .pollInterval(Duration.ofMillis(50))
        .ignoreExceptions()
        .until(condition);
  }
}
