package io.lakereplay.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.client.definition.JobConfigSource;
import io.lakereplay.client.lifecycle.JobHandle;
import io.lakereplay.client.lifecycle.JobLauncher;
import io.lakereplay.client.lifecycle.JobLifecycleService;
import io.lakereplay.client.lifecycle.JobMetadataStore;
import io.lakereplay.client.lifecycle.LaunchRequest;
import io.lakereplay.client.lifecycle.ReplayState;
import io.lakereplay.client.lifecycle.ReplayStatus;
import io.lakereplay.client.preflight.LaunchProgressListener;
import io.lakereplay.metadata.RunDirectory;
import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.testing.TestBroker;
import io.lakereplay.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntToLongFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.yaml.snakeyaml.Yaml;

/**
 * One replay of numbered messages: its job file, its destination, and checks of the destination
 * that share no code with {@code verify}. It is named after its destination topic.
 */
final class Scenario {
  static final String SOURCE_TOPIC = "numbers";

  /** A restarted broker is fenced until its previous session has expired. */
  static final Map<String, String> RESTARTABLE_BROKER =
      Map.of(
          "transaction.abort.timed.out.transaction.cleanup.interval.ms", "200",
          "broker.session.timeout.ms", "3000",
          "broker.heartbeat.interval.ms", "200");

  private static final int PARTITION_COUNT = 6;
  private static final long START_MILLIS = 1_719_835_200_000L;

  final String name;
  final Map<String, String> kafka = new HashMap<>();
  final Map<String, String> flink = new HashMap<>();

  private final TestBroker broker;
  private final String stateDir;
  private final Map<String, Object> job = new LinkedHashMap<>();

  /** With a topic in which the broker stamps each message with its time of arrival. */
  Scenario(TestBroker broker, Object lake, Object stateDir) {
    this(
        broker,
        lake,
        stateDir,
        broker.createTopic(PARTITION_COUNT, Map.of("message.timestamp.type", "LogAppendTime")));
  }

  Scenario(TestBroker broker, Object lake, Object stateDir, String topic) {
    this.broker = broker;
    this.stateDir = stateDir.toString();
    name = topic;
    kafka.put("bootstrap.servers", broker.getBootstrapServers());
    flink.put("execution.checkpointing.interval", "500 ms");
    job.putAll(
        Map.of("lake", lake.toString(), "sourceTopic", SOURCE_TOPIC, "destinationTopic", name));
    job.putAll(Map.of("useOriginalMessagePartition", true, "kafka", kafka, "flink", flink));
  }

  /** Message {@code n} has the value {@code n}, and is {@code millis(n)} after the start. */
  static List<ArchivedRecord> createNumberedRecords(int from, int to, IntToLongFunction millis) {
    return IntStream.range(from, to)
        .mapToObj(
            n ->
                TestLake.createRecord(
                    n % PARTITION_COUNT,
                    n / PARTITION_COUNT,
                    START_MILLIS + millis.applyAsLong(n),
                    "a:" + n % 5,
                    "" + n))
        .toList();
  }

  /** Writes {@code messageCount} messages, 10 ms apart. */
  static Path writeLake(Path directory, int messageCount) {
    new TestLake(directory, SOURCE_TOPIC)
        .withCodec("null")
        .write(createNumberedRecords(0, messageCount, n -> 10L * n));
    return directory;
  }

  Scenario withOption(String key, Object value) {
    job.put(key, value);
    return this;
  }

  Scenario withExactlyOnce() {
    return withOption("deliveryGuarantee", "exactly-once");
  }

  String writeTo(Path directory) throws IOException {
    return Files.writeString(directory.resolve(name + ".yaml"), new Yaml().dump(job)).toString();
  }

  ReplayStatus getStatus() throws IOException {
    return getLifecycle().getStatus(name);
  }

  JobLifecycleService getLifecycle() {
    return new JobLifecycleService(new JobMetadataStore(stateDir));
  }

  /**
   * Launches an embedded job in the test's JVM. The job file is a sibling of the state directory.
   */
  JobHandle launchEmbedded(LaunchRequest.Mode mode, String savepoint, Map<String, String> overrides)
      throws IOException, InterruptedException {
    Path jobFile = Path.of(writeTo(Path.of(stateDir).getParent()));
    LaunchRequest request =
        new LaunchRequest(
            mode, name, JobConfigSource.ofFile(jobFile, null, overrides), null, savepoint);
    return new JobLauncher(new JobMetadataStore(stateDir), request, LaunchProgressListener.NONE)
        .launchJob();
  }

  /** Pauses from several threads at once, and asserts that they share one savepoint. */
  ReplayStatus pauseConcurrently() throws Exception {
    int savepointCount = countSavepoints();
    ExecutorService executor = Executors.newCachedThreadPool();
    try {
      Callable<ReplayStatus> pause = () -> getLifecycle().pauseReplay(name);
      for (Future<ReplayStatus> result : executor.invokeAll(Collections.nCopies(4, pause))) {
        assertThat(result.get().state()).isEqualTo(ReplayState.PAUSED);
      }
    } finally {
      executor.shutdownNow();
    }
    assertThat(countSavepoints()).isEqualTo(savepointCount + 1);
    return getStatus();
  }

  /** Includes a savepoint that is still being written. */
  int countSavepoints() throws IOException {
    JobMetadataStore store = new JobMetadataStore(stateDir);
    Set<Path> directories = new HashSet<>();
    store
        .getRunDirectory(store.getReplay(name))
        .getStorage()
        .walkFiles(
            RunDirectory.SAVEPOINTS, file -> directories.add(Path.of(file.path()).getParent()));
    return directories.size();
  }

  /** Fails immediately if the replay ends without meeting the condition. */
  ReplayStatus awaitStatus(Predicate<ReplayStatus> condition) throws IOException {
    waitUntil(() -> new JobMetadataStore(stateDir).findReplay(name).isPresent());
    waitUntil(
        () -> {
          ReplayStatus current = getStatus();
          assertThat(condition.test(current) || current.state().isActive())
              .as("%s", current)
              .isTrue();
          return condition.test(current);
        });
    return getStatus();
  }

  ReplayStatus awaitStatus(ReplayState state) throws IOException {
    return awaitStatus(status -> status.state() == state);
  }

  void awaitSent(int messageCount) throws IOException {
    awaitStatus(status -> status.sent() >= messageCount);
  }

  /** Unlike {@link #awaitSent}, ignores the counts of an earlier attempt. */
  void awaitPlaying(long minSent) throws IOException {
    awaitStatus(status -> status.state() == ReplayState.PLAYING && status.sent() >= minSent);
  }

  static void waitUntil(Callable<Boolean> condition) {
    Awaitility.await().atMost(Duration.ofSeconds(90)).until(condition);
  }

  /** Committed messages, by partition and offset. */
  List<ArchivedRecord> readCommitted() {
    return broker.readMessages(name);
  }

  static int parseNumber(ArchivedRecord message) {
    return Integer.parseInt(new String(message.value(), UTF_8));
  }

  void assertEachOnceInOrder(int messageCount) {
    assertThat(readCommitted().stream().map(Scenario::parseNumber))
        .isEqualTo(getExpectedOrder(messageCount));
  }

  void assertFirstCopiesInOrder(int messageCount) {
    assertThat(readCommitted().stream().map(Scenario::parseNumber).distinct())
        .isEqualTo(getExpectedOrder(messageCount));
  }

  void assertOneKeySuffix() {
    assertThat(
            readCommitted().stream().map(m -> new String(m.key(), UTF_8).substring(3)).distinct())
        .singleElement()
        .asString()
        .matches("_\\d{13}");
  }

  private static List<Integer> getExpectedOrder(int messageCount) {
    return IntStream.range(0, PARTITION_COUNT)
        .flatMap(p -> IntStream.iterate(p, n -> n < messageCount, n -> n + PARTITION_COUNT))
        .boxed()
        .toList();
  }
}
