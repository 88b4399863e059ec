package io.lakereplay.pacing;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MonotonicTimestampAssignerTest {
  private static final long NOW = 1_719_859_200_000L;
  private static final long DAY = Duration.ofDays(1).toMillis();

  private static List<Long> assignEventTimes(long... timestamps) {
    var assigner = new MonotonicTimestampAssigner(MonotonicTimestampAssigner.UNTIMED, NOW);
    return IntStream.range(0, timestamps.length)
        .mapToObj(
            i ->
                assigner.assignEventTime(
                    timestamps[i], i + 1 < timestamps.length ? timestamps[i + 1] : -1))
        .toList();
  }

  @Test
  void testInvalidAndEarlierTimestampsDoNotAdvanceEventTime() {
    assertThat(assignEventTimes(0, NOW + 2 * DAY, 1000, 10, -1, 1010, NOW + 2 * DAY))
        .containsExactly(0L, 0L, 1000L, 1000L, 1000L, 1010L, 1010L);
  }

  @Test
  void testTimestampMoreThanOneDayAheadOfNextDoesNotAdvanceEventTime() {
    long start = NOW - 100 * DAY;
    assertThat(assignEventTimes(start + 30 * DAY, start, start + 1 + DAY + 1, start + 1))
        .containsExactly(0L, start, start, start + 1);
    assertThat(assignEventTimes(start + DAY, start)).containsExactly(start + DAY, start + DAY);
  }

  @Test
  void testNextRecordWithoutTimestampMakesNoOutlier() {
    assertThat(assignEventTimes(NOW - 1, 0, NOW, -1)).containsExactly(NOW - 1, NOW - 1, NOW, NOW);
  }
}
