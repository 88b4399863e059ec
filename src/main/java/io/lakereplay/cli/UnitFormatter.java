package io.lakereplay.cli;

import io.lakereplay.config.TimestampParser;
import java.util.List;
import java.util.Locale;

/** Formats counts, sizes and times for display. */
final class UnitFormatter {
  private static final List<String> SIZE_UNITS = List.of("KB", "MB", "GB", "TB", "PB");

  private UnitFormatter() {}

  static String formatCount(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  /** Such as "1 file" or "2,000 files". */
  static String formatCount(long count, String noun) {
    return formatCount(count) + " " + noun + (count == 1 ? "" : "s");
  }

  static String formatBytes(long bytes) {
    if (bytes < 1000) {
      return bytes + " B";
    }
    int power = Math.min(SIZE_UNITS.size(), (int) (Math.log10((double) bytes) / 3));
    return String.format(
        Locale.ROOT, "%.1f %s", bytes / Math.pow(1000, power), SIZE_UNITS.get(power - 1));
  }

  /** The two largest units, such as 4m12s. */
  static String formatDuration(long millis) {
    long seconds = millis / 1000;
    if (seconds >= 86_400) {
      return seconds / 86_400 + "d" + seconds % 86_400 / 3600 + "h";
    }
    if (seconds >= 3600) {
      return seconds / 3600 + "h" + seconds % 3600 / 60 + "m";
    }
    if (seconds >= 60) {
      return seconds / 60 + "m" + seconds % 60 + "s";
    }
    if (millis % 1000 == 0) {
      return seconds + "s";
    }
    return millis < 1000 ? millis + "ms" : String.format(Locale.ROOT, "%.1fs", millis / 1000.0);
  }

  static String formatPercent(double fraction) {
    return (int) (fraction * 100) + "%";
  }

  static String formatSpeed(double factor) {
    return String.format(Locale.ROOT, factor < 100 ? "%.2fx" : "%,.0fx", factor);
  }

  /** A dash for a time that is not known. */
  static String formatTimestamp(long epochMillis) {
    return epochMillis > 0 ? TimestampParser.format(epochMillis) : "-";
  }
}
