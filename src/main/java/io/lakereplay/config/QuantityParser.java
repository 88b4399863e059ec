package io.lakereplay.config;

import java.math.BigInteger;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses a whole number and a unit. The units include all those of Flink's {@code TimeUtils} and
 * {@code MemorySize} and ignore case, but a number without a unit is invalid.
 */
public final class QuantityParser {
  private static final Pattern QUANTITY = Pattern.compile("([0-9]{1,30})\\s*+(\\p{L}++)");

  private static final QuantityParser NANOSECONDS =
      new QuantityParser()
          .addUnit(Duration.ofDays(1).toNanos(), "d", "day", "days")
          .addUnit(Duration.ofHours(1).toNanos(), "h", "hour", "hours")
          .addUnit(Duration.ofMinutes(1).toNanos(), "m", "min", "minute", "minutes")
          .addUnit(1_000_000_000, "s", "sec", "secs", "second", "seconds")
          .addUnit(1_000_000, "ms", "milli", "millis", "millisecond", "milliseconds")
          .addUnit(1000, "us", "µs", "micro", "micros", "microsecond", "microseconds")
          .addUnit(1, "ns", "nano", "nanos", "nanosecond", "nanoseconds");

  private static final QuantityParser BYTES =
      new QuantityParser()
          .addUnit(1L << 40, "TB", "t", "tib", "tebibytes")
          .addUnit(1 << 30, "GB", "g", "gib", "gibibytes")
          .addUnit(1 << 20, "MB", "m", "mib", "mebibytes")
          .addUnit(1 << 10, "KB", "k", "kib", "kibibytes")
          .addUnit(1, "B", "bytes");

  private final Map<String, Long> factorsByLabel = new HashMap<>();

  /** Largest unit first. */
  private final Map<String, Long> factorsBySymbol = new LinkedHashMap<>();

  private QuantityParser() {}

  /** Reads {@code 500ms}, {@code 30s}, {@code 5m}, {@code 2h} or {@code 7d}; empty if invalid. */
  public static Optional<Duration> parseDuration(String text) {
    return NANOSECONDS.parse(text).map(Duration::ofNanos);
  }

  /** Reads a size such as {@code 64MB} as bytes, with 1KB = 1024B; empty if invalid. */
  public static Optional<Long> parseMemorySize(String text) {
    return BYTES.parse(text);
  }

  /** Uses the largest unit that gives a whole number. */
  public static String formatDuration(Duration duration) {
    return NANOSECONDS.format(duration.toNanos());
  }

  /** Uses the largest unit that gives a whole number. */
  public static String formatMemorySize(long bytes) {
    return BYTES.format(bytes);
  }

  private QuantityParser addUnit(long factor, String symbol, String... aliases) {
    factorsBySymbol.put(symbol, factor);
    factorsByLabel.put(symbol.toLowerCase(Locale.ROOT), factor);
    for (String alias : aliases) {
      factorsByLabel.put(alias, factor);
    }
    return this;
  }

  private Optional<Long> parse(String text) {
    Matcher quantity = QUANTITY.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!quantity.matches()) {
      return Optional.empty();
    }
    return Optional.ofNullable(factorsByLabel.get(quantity.group(2)))
        .map(factor -> new BigInteger(quantity.group(1)).multiply(BigInteger.valueOf(factor)))
        .filter(amount -> amount.bitLength() < Long.SIZE)
        .map(BigInteger::longValue);
  }

  private String format(long amount) {
    return factorsBySymbol.entrySet().stream()
        .filter(unit -> amount % unit.getValue() == 0)
        .findFirst()
        .map(unit -> amount / unit.getValue() + unit.getKey())
        .orElseThrow();
  }
}
