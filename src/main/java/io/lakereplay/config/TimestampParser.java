package io.lakereplay.config;

import io.lakereplay.common.ErrorCode;
import io.lakereplay.common.ValidationException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses and formats the timestamps of job files and flags. */
public final class TimestampParser {
  private static final Pattern DIGITS = Pattern.compile("[0-9]{1,19}");
  private static final Pattern ISO =
      Pattern.compile(
          "(\\d{4}-\\d\\d-\\d\\d)(?:[T ](\\d\\d:[\\d:.,]+) ?(?:Z|UTC|([+-]\\d\\d(?::?\\d\\d)?))?)?");

  // Read as milliseconds, numbers in this range lie between 1970 and 1973: they are seconds.
  private static final long MIN_EPOCH_SECONDS = 100_000_000L;
  private static final long MIN_EPOCH_MILLIS = 100_000_000_000L;
  private static final long MAX_EPOCH_MILLIS = 9_999_999_999_999L;

  private TimestampParser() {}

  /**
   * Reads epoch milliseconds or ISO 8601, which is UTC if it names no zone.
   *
   * @param endOfDay whether a date alone means its last millisecond and not its first
   * @throws ValidationException with a message that can follow the name of the setting
   */
  public static long parse(String text, boolean endOfDay) {
    String normalized = text.strip().toUpperCase(Locale.ROOT);
    if (DIGITS.matcher(normalized).matches()) {
      return parseEpochMillis(normalized);
    }
    Matcher iso = ISO.matcher(normalized);
    if (!iso.matches()) {
      throw new ValidationException(
          ErrorCode.INVALID_ARGUMENT,
          "%s is not a time; write epoch milliseconds (1719859200000) or ISO 8601"
              + " (2024-07-01 or 2024-07-01T18:40:00Z)",
          ConfigErrorFormatter.formatValue(text));
    }
    try {
      LocalTime defaultTime = endOfDay ? LocalTime.MAX : LocalTime.MIN;
      Instant instant =
          LocalDate.parse(iso.group(1))
              .atTime(
                  iso.group(2) == null
                      ? defaultTime
                      : LocalTime.parse(iso.group(2).replace(',', '.')))
              .toInstant(iso.group(3) == null ? ZoneOffset.UTC : ZoneOffset.of(iso.group(3)));
      // A start inside a millisecond must not include the message just before it.
      return (endOfDay ? instant : instant.plusNanos(999_999)).toEpochMilli();
    } catch (DateTimeException e) {
      throw new ValidationException(
          ErrorCode.INVALID_ARGUMENT,
          "%s is not a date and time that exists; the order is year-month-day",
          normalized);
    }
  }

  /** ISO 8601 in UTC, with milliseconds where there are any. */
  public static String format(long epochMillis) {
    return Instant.ofEpochMilli(epochMillis).toString();
  }

  private static long parseEpochMillis(String digits) {
    long number = Long.parseUnsignedLong(digits);
    if (digits.matches("(19|20)\\d\\d[01]\\d[0-3]\\d")) {
      throw new ValidationException(
          ErrorCode.INVALID_ARGUMENT,
          "%s looks like a date; write %s",
          digits,
          digits.replaceFirst("(....)(..)(..)", "$1-$2-$3"));
    }
    if (number >= MIN_EPOCH_SECONDS && number < MIN_EPOCH_MILLIS) {
      throw new ValidationException(
          ErrorCode.INVALID_ARGUMENT,
          "%s looks like seconds; write milliseconds, %s000, or %s",
          digits,
          digits,
          format(number * 1000));
    }
    if (Long.compareUnsigned(number, MAX_EPOCH_MILLIS) > 0) {
      throw new ValidationException(
          ErrorCode.INVALID_ARGUMENT,
          "%s has too many digits; write epoch milliseconds, which have 13",
          digits);
    }
    return number;
  }
}
