package io.lakereplay.verify;

import static io.lakereplay.testing.TestLake.createRecord;
import static io.lakereplay.testing.TestLake.toBytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.record.RecordHeader;
import io.lakereplay.testing.Cli;
import io.lakereplay.testing.TestBroker;
import io.lakereplay.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VerifyITCase {
  private static final long START_MILLIS = 1_719_835_200_000L;

  private final TestBroker broker = TestBroker.getShared();
  private final String topic = broker.createTopic(2, Map.of("retention.ms", "-1"));
  @TempDir Path home;

  @Test
  void testAcceptsCorrectReplayAndReportsLaterChanges() throws IOException {
    // Three source partitions share two destination partitions. The first record has no timestamp.
    new TestLake(home.resolve("lake"), "orders")
        .write(
            IntStream.range(0, 300)
                .mapToObj(
                    i ->
                        createRecord(
                            i % 3,
                            i / 3,
                            i == 0 ? -1 : START_MILLIS + i,
                            i % 10 == 0 ? null : "key" + i % 7,
                            "{\"n\":%d,\"card\":1}".formatted(i),
                            new RecordHeader("h", toBytes("v"))))
                .toList());
    String job =
        """
        lake: lake
        sourceTopic: orders
        destinationTopic: %s
        replaySpeed: 0
        timestampsType: Original
        suffixReplayedKeysWithTimestamp: true
        transformations: [REMOVE value.card, {filter: .n != 7}]
        kafka: {bootstrap.servers: "%s"}
        """
            .formatted(topic, broker.getBootstrapServers());
    Files.writeString(home.resolve("job.yaml"), job);
    Cli cli = new Cli(home);
    ArchivedRecord foreignRecord = createRecord(0, 0, START_MILLIS, "other", "producer");
    sendRecords(List.of(foreignRecord));
    cli.run("run", "job.yaml").assertExitCode(0);
    List<ArchivedRecord> partitionZeroRecords =
        new ArrayList<>(
            broker.readMessages(topic).stream().filter(m -> m.partition() == 0).toList());
    sendRecords(List.of(foreignRecord, partitionZeroRecords.get(5)));

    assertThat(cli.run("verify", "job").assertExitCode(0).out())
        .contains("299 messages arrived", "repeated  1", "1 message from other producers");

    // Truncate partition 0 and rewrite it with one missing, one changed and one reordered record.
    TestBroker.awaitResult(
        broker
            .getAdmin()
            .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(-1)))
            .all());
    partitionZeroRecords.remove(0);
    List<ArchivedRecord> sourceOneRecords =
        partitionZeroRecords.stream().filter(m -> getSequenceNumber(m) % 3 == 1).toList();
    ArchivedRecord altered = sourceOneRecords.get(6);
    partitionZeroRecords.remove(sourceOneRecords.get(2));
    partitionZeroRecords.set(
        partitionZeroRecords.indexOf(altered),
        altered.withContent(altered.key(), altered.value(), List.of()));
    Collections.swap(
        partitionZeroRecords,
        partitionZeroRecords.indexOf(sourceOneRecords.get(10)),
        partitionZeroRecords.indexOf(sourceOneRecords.get(11)));
    sendRecords(partitionZeroRecords);

    JsonNode report = cli.run("verify", "job", "--json").assertExitCode(1).parseJson();
    Map.of("missing", 2, "changed", 6, "reordered", 11)
        .forEach(
            (kind, index) -> {
              assertThat(report.get(kind).get("count").asInt()).as(kind).isOne();
              assertThat(report.get(kind).at("/first/partition").asInt()).as(kind).isOne();
              assertThat(report.get(kind).at("/first/offset").asInt())
                  .as(kind)
                  .isEqualTo(getSequenceNumber(sourceOneRecords.get(index)) / 3);
            });
    assertThat(report.get("notes").toString()).contains("retention");

    Files.writeString(home.resolve("job.yaml"), job.replace("value.card", "value.n"));
    assertThat(cli.run("verify", "job").assertExitCode(2).err()).contains("transformations");
  }

  private static int getSequenceNumber(ArchivedRecord message) {
    return Integer.parseInt(new String(message.value(), UTF_8).replaceAll("\\D", ""));
  }

  private void sendRecords(List<ArchivedRecord> messages) {
    try (var producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", broker.getBootstrapServers()),
            new ByteArraySerializer(),
            new ByteArraySerializer())) {
      for (ArchivedRecord m : messages) {
        var unused =
            producer.send(
                new ProducerRecord<>(
                    topic, 0, m.timestamp(), m.key(), m.value(), List.copyOf(m.headers())));
      }
    }
  }
}
