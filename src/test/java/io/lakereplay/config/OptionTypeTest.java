package io.lakereplay.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.util.TimeUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OptionTypeTest {
  private static final OptionType<Duration> DURATION =
      OptionType.duration(Duration.ofNanos(1), Duration.ofDays(7));
  private static final OptionType<Long> SIZE = OptionType.memorySize(1, 8L << 40);

  @Test
  void testDurationAcceptsEveryFlinkUnit() {
    String units =
        "d day days h hour hours m min minute minutes s sec secs second seconds ms milli millis"
            + " millisecond milliseconds µs micro micros microsecond microseconds ns nano nanos"
            + " nanosecond nanoseconds S Min";
    for (String unit : units.split(" ", -1)) {
      assertThat(DURATION.parse("x", "7" + unit)).isEqualTo(TimeUtils.parseDuration("7" + unit));
      assertThat(DURATION.parse("x", " 07 " + unit + " "))
          .isEqualTo(TimeUtils.parseDuration("7" + unit));
    }
  }

  @Test
  void testMemorySizeAcceptsEveryFlinkUnit() {
    for (MemorySize.MemoryUnit unit : MemorySize.MemoryUnit.values()) {
      for (String label : unit.getUnits()) {
        assertThat(SIZE.parse("x", "7 " + label)).isEqualTo(MemorySize.parseBytes("7" + label));
      }
    }
    assertThat(SIZE.parse("x", "64MiB")).isEqualTo(SIZE.parse("x", "64MB")).isEqualTo(64 << 20);
  }

  @ParameterizedTest
  @ValueSource(strings = {"30", "s", "-1s", "1.5h", "1h30m", "0s", "8d", "1MB", "9999999999999d"})
  void testInvalidDurationNamesRangeAndValue(String text) {
    assertThatThrownBy(() -> DURATION.parse("timeout", text))
        .isInstanceOf(InvalidJobConfigException.class)
        .hasMessageContainingAll("timeout must be a duration from 1ns to 7d", '"' + text + '"');
  }

  @ParameterizedTest
  @ValueSource(strings = {"1024", "1,5GB", "9TB", "5s", "16777217TB"})
  void testInvalidMemorySizeNamesRangeAndValue(String text) {
    assertThatThrownBy(() -> SIZE.parse("size", text))
        .hasMessageContainingAll("size must be a size from 1B to 8TB", '"' + text + '"');
  }

  @Test
  void testEmptyTextIsRejected() {
    assertThatThrownBy(() -> SIZE.parse("size", "")).hasMessageContaining("size is missing");
  }
}
