package io.lakereplay.testing;

import io.lakereplay.demo.EmbeddedBroker;
import io.lakereplay.record.ArchivedRecord;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.awaitility.Awaitility;

/** A real broker, and the client calls that tests make to it. */
public final class TestBroker implements AutoCloseable {
  private static TestBroker shared;

  private final Path directory;
  private final int port;
  private final int controllerPort;
  private final Map<String, String> properties;
  private final Admin admin;
  private EmbeddedBroker broker;

  /** Starts a dedicated broker, which the test may stop and start. */
  public TestBroker(Map<String, String> properties) {
    this(findFreePort(), findFreePort(), properties);
  }

  /** For {@code listeners} that name further ports beside these two. */
  public TestBroker(int port, int controllerPort, Map<String, String> properties) {
    try {
      this.directory = Files.createTempDirectory("broker");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    this.port = port;
    this.controllerPort = controllerPort;
    this.properties = properties;
    start();
    admin = Admin.create(Map.of("bootstrap.servers", getBootstrapServers()));
  }

  /** One broker with default settings for all tests of the JVM. */
  public static synchronized TestBroker getShared() {
    if (shared == null) {
      shared = new TestBroker(Map.of());
      Path directory = shared.directory;
      Runtime.getRuntime()
          .addShutdownHook(new Thread(() -> FileUtils.deleteQuietly(directory.toFile())));
    }
    return shared;
  }

  public static int findFreePort() {
    try {
      return EmbeddedBroker.findFreePort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A topic name that no other test has. */
  public static String newTopicName() {
    return "t-" + UUID.randomUUID().toString().substring(0, 8);
  }

  public String getBootstrapServers() {
    return "127.0.0.1:" + port;
  }

  public Admin getAdmin() {
    return admin;
  }

  public String createTopic(int partitions) {
    return createTopic(partitions, Map.of());
  }

  /** Creates a topic, waits until it accepts messages, and returns its name. */
  public String createTopic(int partitions, Map<String, String> config) {
    String topic = newTopicName();
    createNamedTopic(topic, partitions, config);
    return topic;
  }

  /** Creates a topic, and waits until it accepts messages. */
  public void createNamedTopic(String topic, int partitionCount, Map<String, String> config) {
    awaitResult(
        admin
            .createTopics(List.of(new NewTopic(topic, partitionCount, (short) 1).configs(config)))
            .all());
    Awaitility.await()
        .pollInterval(Duration.ofMillis(10))
        .until(() -> listPartitions(topic).size() == partitionCount && sumEndOffsets(topic) == 0);
  }

  /** Deletes a topic, and waits until the broker no longer lists it. */
  public void deleteTopic(String topic) {
    awaitResult(admin.deleteTopics(List.of(topic)).all());
    Awaitility.await()
        .pollInterval(Duration.ofMillis(10))
        .until(() -> listPartitions(topic).isEmpty());
  }

  public void recreateTopic(String topic, int partitionCount, Map<String, String> config) {
    deleteTopic(topic);
    createNamedTopic(topic, partitionCount, config);
  }

  /** Moves a partition's log start to {@code logStartOffset}, as retention does. */
  public void deleteRecords(String topic, int partition, long logStartOffset) {
    awaitResult(
        admin
            .deleteRecords(
                Map.of(
                    new TopicPartition(topic, partition),
                    RecordsToDelete.beforeOffset(logStartOffset)))
            .all());
  }

  /** Restarts without a partition's log, as after the loss of a disk. The topic keeps its id. */
  public void restartWithEmptyLog(String topic, int partition) throws IOException {
    stop();
    FileUtils.deleteDirectory(directory.resolve(topic + "-" + partition).toFile());
    start();
  }

  /** Returns an empty list if the topic does not exist. */
  public List<TopicPartition> listPartitions(String topic) {
    try {
      return awaitResult(admin.describeTopics(List.of(topic)).allTopicNames())
          .get(topic)
          .partitions()
          .stream()
          .map(partition -> new TopicPartition(topic, partition.partition()))
          .toList();
    } catch (IllegalStateException e) {
      if (e.getCause().getCause() instanceof UnknownTopicOrPartitionException) {
        return List.of();
      }
      throw e;
    }
  }

  /** The sum of the end offsets, which counts transaction markers too. */
  public long sumEndOffsets(String topic) {
    Map<TopicPartition, OffsetSpec> ends =
        listPartitions(topic).stream().collect(Collectors.toMap(p -> p, p -> OffsetSpec.latest()));
    return awaitResult(admin.listOffsets(ends).all()).values().stream()
        .mapToLong(ListOffsetsResultInfo::offset)
        .sum();
  }

  /** The committed messages, by the topic's partition and offset. */
  public List<ArchivedRecord> readMessages(String topic) {
    List<ArchivedRecord> messages = new ArrayList<>();
    readMessages(topic, messages::add);
    messages.sort(
        Comparator.comparingInt(ArchivedRecord::partition)
            .thenComparingLong(ArchivedRecord::offset));
    return messages;
  }

  /** Streams the committed messages, each partition's in order. */
  public void readMessages(String topic, Consumer<ArchivedRecord> messages) {
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers",
            getBootstrapServers(),
            "isolation.level",
            "read_committed",
            "fetch.max.wait.ms",
            20,
            "max.poll.records",
            10_000);
    try (var consumer =
        new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      List<TopicPartition> partitions = listPartitions(topic);
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      while (partitions.stream().anyMatch(p -> consumer.position(p) < ends.get(p))) {
        consumer
            .poll(Duration.ofMillis(50))
            .forEach(record -> messages.accept(ArchivedRecord.of(record)));
      }
    }
  }

  public static <T> T awaitResult(KafkaFuture<T> future) {
    try {
      return future.get();
    } catch (ExecutionException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Restarts on the same ports and data. */
  public void start() {
    try {
      broker = EmbeddedBroker.start(directory, port, controllerPort, properties);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void stop() {
    broker.close();
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
    stop();
    FileUtils.deleteQuietly(directory.toFile());
  }
}
