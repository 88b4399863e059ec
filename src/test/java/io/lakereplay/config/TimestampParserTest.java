package io.lakereplay.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakereplay.common.ValidationException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimestampParserTest {
  @ParameterizedTest
  @CsvSource({
    "1719859200000, false, 2024-07-01T18:40:00Z",
    "0, false, 1970-01-01T00:00:00Z",
    "2024-07-01, false, 2024-07-01T00:00:00Z",
    "2024-07-01, true, 2024-07-01T23:59:59.999Z",
    "2024-07-01 18:40, true, 2024-07-01T18:40:00Z",
    "2024-07-01t18:40:01.5z, false, 2024-07-01T18:40:01.500Z",
    "2024-07-01 18:40:00 UTC, false, 2024-07-01T18:40:00Z",
    "2024-07-01T20:40:00+0200, false, 2024-07-01T18:40:00Z",
    "2024-07-01T18:40:00.0001Z, false, 2024-07-01T18:40:00.001Z",
    "2024-07-01T18:40:00.0009Z, true, 2024-07-01T18:40:00Z",
  })
  void testParsesMillisecondsAndIso8601(String text, boolean endOfDay, String expected) {
    assertThat(TimestampParser.format(TimestampParser.parse(text, endOfDay))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "1719859200, 1719859200000",
    "1719859200000000, too many digits",
    "9999999999999999999, too many digits",
    "20240701, 2024-07-01",
    "01/07/2024, ISO 8601",
    "1.71986E+12, ISO 8601",
    "2024-02-30, year-month-day",
  })
  void testAmbiguousTimestampIsRejected(String text, String advice) {
    assertThatThrownBy(() -> TimestampParser.parse(text, false))
        .isInstanceOf(ValidationException.class)
        .hasMessageContaining(advice);
  }
}
