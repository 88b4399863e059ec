package io.lakereplay.client.preflight;

import static io.lakereplay.testing.TestLake.createRecord;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.client.lifecycle.ReplayState;
import io.lakereplay.testing.Replayer;
import io.lakereplay.testing.TestBroker;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PreflightITCase {
  private static final long T = 1_719_859_200_000L;
  private Replayer replayer;

  @BeforeEach
  void setUp(@TempDir Path directory) {
    replayer = new Replayer(directory);
    replayer.lake.write(
        List.of(
            createRecord(0, 0, T, "k", "{\"a\":\"" + "x".repeat(5000) + "\"}"),
            createRecord(2, 0, T + 4000, "k", "{}"),
            createRecord(0, 1, T + 64_000, "k", "{}")));
  }

  private List<String> getCheckTexts(
      String topic, String settings, PreflightResult.Severity severity) {
    return replayer.planReplay(topic, settings).checks().stream()
        .filter(check -> check.severity() == severity)
        .map(PreflightResult::text)
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          retention.ms                    | -1            | useOriginalMessagePartition: true | needs 3
          retention.ms                    | -1            | destinationPartition: 2           | needs 3
          retention.ms                    | 60000         | timestampsType: Original          | deleted at once
          message.timestamp.type          | LogAppendTime | timestampsType: Original          | overwritten
          message.timestamp.before.max.ms | 1000          | timestampsType: Original          | rejected
          retention.bytes                 | 1000          | replaySpeed: 0                    | retention.bytes
          """)
  void testTopicThatWouldLoseRecordsIsRefused(
      String key, String value, String settings, String cause) {
    Map<String, String> config =
        key.equals("retention.ms") ? Map.of(key, value) : Map.of(key, value, "retention.ms", "-1");
    String topic = replayer.broker.createTopic(2, config);
    assertThat(getCheckTexts(topic, settings, PreflightResult.Severity.REFUSED))
        .singleElement()
        .asString()
        .contains(cause);
  }

  @Test
  void testSourceTopicIsWrittenOnlyIfEmptyOrAllowed() throws Exception {
    assertThat(replayer.runReplay("orders", "replaySpeed: 0").state())
        .isEqualTo(ReplayState.FINISHED);
    String cluster =
        TestBroker.awaitResult(replayer.broker.getAdmin().describeCluster().clusterId());
    try {
      assertThat(
              getCheckTexts(
                  "orders", "allowSourceTopic: another", PreflightResult.Severity.REFUSED))
          .singleElement()
          .asString()
          .contains("allowSourceTopic: " + cluster);
      assertThat(
              getCheckTexts(
                  "orders",
                  "allowSourceTopic: '" + cluster + "'",
                  PreflightResult.Severity.REFUSED))
          .isEmpty();
    } finally {
      TestBroker.awaitResult(replayer.broker.getAdmin().deleteTopics(List.of("orders")).all());
    }
  }

  @Test
  void testPlanEstimatesAndWarnsWithoutWriting() {
    String topic = TestBroker.newTopicName();
    String settings = "replaySpeed: 2\nmaxGapSizeInMilliseconds: 10000\ntoTimestamp: 2024-07-02";

    assertThat(replayer.planReplay(topic, settings).estimate())
        .extracting("exact", "messages", "durationMillis", "longestWaitMillis")
        .containsExactly(true, 3L, 7000L, 5000L);
    assertThat(getCheckTexts(topic, settings, PreflightResult.Severity.WARNING))
        .singleElement()
        .asString()
        .contains("past the lake's end");
    assertThat(replayer.broker.listPartitions(topic)).isEmpty();
  }
}
