package io.lakereplay.transform.jslt;

import java.text.ParsePosition;
import java.text.SimpleDateFormat;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;

/** JSLT's time patterns, independent of the default locale and of the current date. */
final class TimeFormats {
  static final String UTC = "UTC";

  /** {@link TimeZone} treats any other id as GMT. */
  private static final Set<String> ZONES = Set.copyOf(List.of(TimeZone.getAvailableIDs()));

  /** The years before the run's start that a two-digit year can denote, as in the JDK. */
  private static final int TWO_DIGIT_YEAR_LOOKBACK = 80;

  private TimeFormats() {}

  /** The time, or null if the text does not match the pattern. */
  static @Nullable Instant parse(String text, String pattern, long nowMillis) {
    SimpleDateFormat format = createFormat(pattern, UTC);
    format.set2DigitYearStart(
        Date.from(
            Instant.ofEpochMilli(nowMillis)
                .atOffset(ZoneOffset.UTC)
                .minusYears(TWO_DIGIT_YEAR_LOOKBACK)
                .toInstant()));
    Date time = format.parse(text, new ParsePosition(0));
    return time == null ? null : time.toInstant();
  }

  static String format(long millis, String pattern, String zone) {
    return createFormat(pattern, zone).format(Date.from(Instant.ofEpochMilli(millis)));
  }

  private static SimpleDateFormat createFormat(String pattern, String zone) {
    if (!ZONES.contains(zone)) {
      throw new IllegalArgumentException("unknown time zone");
    }
    SimpleDateFormat format = new SimpleDateFormat(pattern, Locale.US);
    format.setTimeZone(TimeZone.getTimeZone(zone));
    return format;
  }
}
