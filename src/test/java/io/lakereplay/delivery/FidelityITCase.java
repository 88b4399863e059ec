package io.lakereplay.delivery;

import static io.lakereplay.testing.TestLake.createRecord;
import static io.lakereplay.testing.TestLake.toBytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.client.lifecycle.ReplayState;
import io.lakereplay.client.lifecycle.ReplayStatus;
import io.lakereplay.metadata.Progress;
import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.record.RecordHeader;
import io.lakereplay.testing.Replayer;
import io.lakereplay.testing.TestBroker;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FidelityITCase {
  private static final long START_TIME = 1_719_859_200_000L;
  private static final List<String> KEYS =
      Arrays.asList(null, "", "null", "aa:bb:cc", "site/1", "a/_b", "50%25 a+b=c", "čidlo", "x\\y");

  private Replayer replayer;

  @BeforeEach
  void setUp(@TempDir Path directory) {
    replayer = new Replayer(directory);
  }

  @ParameterizedTest
  @CsvSource({"1, 0", "3, 0", "3, 500"})
  void testEdgeCaseRecordsArriveUnchangedAndInOrder(int parallelism, int speed) throws Exception {
    Random random = new Random(parallelism);
    List<ArchivedRecord> all = new ArrayList<>();
    List<String> fields =
        new ArrayList<>(
            List.of("timestamp", "key", "headers", "value", "partition", "offset", "x"));
    long offset = 5;
    int duplicateCount = 0;
    for (String codec : List.of("null", "deflate", "snappy", "zstandard", "bzip2", "xz")) {
      List<ArchivedRecord> flush = new ArrayList<>();
      for (int i = 0; i < 200; i++) {
        offset += 1 + random.nextInt(3);
        flush.add(createEdgeCaseRecord(random, offset));
      }
      Collections.shuffle(fields, random);
      replayer
          .lake
          .withKeyDirectories()
          .withCodec(codec)
          .withFields(fields.toArray(String[]::new))
          .write(flush);
      replayer.lake.write(flush.subList(90, 100));
      duplicateCount += 10;
      all.addAll(flush);
    }
    String topic = TestBroker.newTopicName();

    ReplayStatus finalStatus =
        replayer.runReplay(
            topic,
            "timestampsType: Original\nuseOriginalMessagePartition: true\nparallelism: %d\nreplaySpeed: %d"
                .formatted(parallelism, speed));

    assertThat(finalStatus.state()).as(finalStatus.reason()).isEqualTo(ReplayState.FINISHED);
    all.sort(Comparator.comparingInt(ArchivedRecord::partition));
    assertThat(clearOffsets(replayer.broker.readMessages(topic))).isEqualTo(clearOffsets(all));
    Progress.Counts counts = finalStatus.detail().counts();
    assertThat(List.of(counts.read(), counts.sent(), counts.duplicates()))
        .containsExactly(1200L + duplicateCount, 1200L, (long) duplicateCount);
  }

  private static ArchivedRecord createEdgeCaseRecord(Random random, long offset) {
    byte[] binary = new byte[random.nextInt(40)];
    random.nextBytes(binary);
    List<RecordHeader> headers =
        List.of(
            new RecordHeader("a", binary),
            new RecordHeader("a", null),
            new RecordHeader("é", new byte[0]));
    return new ArchivedRecord(
        random.nextInt(4),
        offset,
        random.nextInt(50) == 0 ? 0 : START_TIME + offset * 100 - random.nextInt(2000),
        random.nextInt(10) == 0
            ? new byte[] {-1, -2}
            : toBytes(KEYS.get(random.nextInt(KEYS.size()))),
        random.nextInt(10) == 0 ? null : binary,
        headers.subList(0, random.nextInt(4)));
  }

  private static List<ArchivedRecord> clearOffsets(List<ArchivedRecord> messages) {
    return messages.stream()
        .map(
            m ->
                new ArchivedRecord(
                    m.partition(), 0, m.timestamp(), m.key(), m.value(), m.headers()))
        .toList();
  }

  @Test
  void testLargeRecordArrivesIfTopicAllowsIt() throws Exception {
    byte[] value = new byte[7 << 20];
    new Random(1).nextBytes(value);
    replayer.lake.write(List.of(new ArchivedRecord(0, 0, START_TIME, null, value, List.of())));
    String topic = replayer.broker.createTopic(1, Map.of("max.message.bytes", "7400000"));

    assertThat(replayer.runReplay(topic, "replaySpeed: 0").state()).isEqualTo(ReplayState.FINISHED);
    assertThat(replayer.broker.readMessages(topic))
        .singleElement()
        .extracting(ArchivedRecord::value)
        .isEqualTo(value);
  }

  @Test
  void testSelectionKeyMappingRulesAndRoutingCombine() throws Exception {
    replayer
        .lake
        .withKeyDirectories()
        .write(
            List.of(
                createRecord(0, 0, START_TIME, "a", "{\"n\":0}"),
                createRecord(0, 1, START_TIME + 1, "a", "{\"n\":1,\"ssn\":1}"),
                createRecord(0, 2, START_TIME + 2, "b", "{\"n\":2}"),
                createRecord(0, 3, START_TIME + 3, "a", "{\"n\":3}"),
                createRecord(0, 4, START_TIME + 4, "a", "not JSON"),
                createRecord(0, 5, START_TIME + 5, "a", "{\"n\":5}"),
                createRecord(1, 0, START_TIME + 2, "a", "{\"n\":6}")));
    String topic = replayer.broker.createTopic(15);

    ReplayStatus finalStatus =
        replayer.runReplay(
            topic,
            """
            sourceKeys: [a]
            sourcePartitions: [0]
            fromTimestamp: %d
            toTimestamp: %d
            replayedKeys: [TT]
            replayedKeysSuffix: "0124"
            replayedKeysSuffixSeparator: ""
            partitioner: crc32
            sourceHeaders: true
            onError: skip
            transformations:
              - REMOVE value.ssn
              - filter: .n != 3"""
                .formatted(START_TIME + 1, START_TIME + 4));

    assertThat(finalStatus.detail().counts())
        .extracting("read", "sent", "filtered", "skipped", "hits")
        .containsExactly(3L, 1L, 1L, 1L, List.of(1L, 1L));
    ArchivedRecord arrived = replayer.broker.readMessages(topic).get(0);
    assertThat(arrived.partition()).isEqualTo(9);
    assertThat(new String(arrived.key(), UTF_8)).isEqualTo("TT0124");
    assertThat(new String(arrived.value(), UTF_8)).isEqualTo("{\"n\":1}");
    assertThat(arrived.headers()).contains(new RecordHeader("replay.source.offset", toBytes("1")));
  }

  /**
   * Simulated timestamps are the schedule itself, so this does not depend on the machine's speed.
   */
  @Test
  void testSimulatedTimestampsFollowOneScheduleWithGapsTrimmed() throws Exception {
    long hour = 3_600_000;
    replayer.lake.write(
        List.of(
            createRecord(0, 0, START_TIME, "k", "0"),
            createRecord(0, 1, START_TIME + 1000, "k", "100"),
            createRecord(0, 2, START_TIME + 10, "k", "100"),
            createRecord(0, 3, Long.MAX_VALUE / 2, "k", "100"),
            createRecord(0, 4, START_TIME + hour, "k", "450"),
            createRecord(1, 0, START_TIME + 2500, "k", "250"),
            createRecord(2, 0, START_TIME + hour + 500, "k", "500")));
    String topic = TestBroker.newTopicName();
    long before = System.currentTimeMillis();

    replayer.runReplay(topic, "replaySpeed: 10\nmaxGapSizeInMilliseconds: 2000\nparallelism: 3");

    List<ArchivedRecord> arrived = replayer.broker.readMessages(topic);
    long first = arrived.stream().mapToLong(ArchivedRecord::timestamp).min().orElseThrow();
    assertThat(first).isBetween(before, System.currentTimeMillis() - 500);
    assertThat(arrived)
        .hasSize(7)
        .allSatisfy(
            m -> assertThat(m.timestamp() - first).hasToString(new String(m.value(), UTF_8)));
  }
}
