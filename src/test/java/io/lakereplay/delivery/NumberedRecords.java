package io.lakereplay.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.client.lifecycle.ReplayState;
import io.lakereplay.client.lifecycle.ReplayStatus;
import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.testing.TestBroker;
import io.lakereplay.testing.TestLake;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Lakes whose values are JSON objects with a number, and the check that each arrived once. */
final class NumberedRecords {
  static final long START_TIME = 1_719_859_200_000L;

  private NumberedRecords() {}

  /** Record {@code n} has key {@code k<n>}, and the records take turns among the partitions. */
  static List<ArchivedRecord> createRecords(int count, int partitionCount, long intervalMillis) {
    return new ArrayList<>(
        IntStream.range(0, count)
            .mapToObj(
                n ->
                    TestLake.createRecord(
                        n % partitionCount,
                        n / partitionCount,
                        START_TIME + n * intervalMillis,
                        "k" + n,
                        "{\"n\":" + n + ",\"ssn\":1}"))
            .toList());
  }

  /** The numbers in the topic's committed records, by destination partition and offset. */
  static List<Integer> readNumbers(TestBroker broker, String topic) {
    return broker.readMessages(topic).stream()
        .map(record -> Integer.valueOf(new String(record.key(), UTF_8).substring(1)))
        .toList();
  }

  static void assertEachArrivedOnce(TestBroker broker, String topic, IntStream expected) {
    assertThat(readNumbers(broker, topic).stream().sorted().toList())
        .isEqualTo(expected.boxed().toList());
  }

  static void assertFailed(ReplayStatus status, String... reasonParts) {
    assertThat(status.state()).as(status.reason()).isEqualTo(ReplayState.FAILED);
    assertThat(status.reason()).contains(reasonParts);
  }

  static void assertFinished(ReplayStatus status) {
    assertThat(status.state()).as(status.reason()).isEqualTo(ReplayState.FINISHED);
  }
}
