package io.lakereplay.config;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Formats user input for error messages, and suggests the nearest known key. */
final class ConfigErrorFormatter {
  private static final int MAX_DISPLAY_LENGTH = 100;
  private static final Pattern AFTER_SEPARATOR = Pattern.compile("(?s)(?<=[:= ]).+");
  private static final Pattern INVISIBLE = Pattern.compile("[\\p{C}\\p{Z}&&[^ ]]");

  private ConfigErrorFormatter() {}

  static String describeUnknownKey(String prefix, String key, List<String> knownKeys) {
    String displayedKey = formatKey(key);
    String messagePrefix = "unknown setting " + prefix + displayedKey;
    if (!prefix.isEmpty() && JobOption.findOption(key) != null) {
      return messagePrefix
          + "; "
          + key
          + " is a setting of the job itself, so check its indentation";
    }
    if (prefix.isEmpty() && key.contains(".")) {
      return messagePrefix
          + "; Kafka and Flink properties go on indented lines below kafka: and flink:";
    }
    String input = displayedKey.toLowerCase(Locale.ROOT);
    String nearest =
        knownKeys.stream()
            .min(
                Comparator.comparingInt(
                    name -> computeDistance(input, name.toLowerCase(Locale.ROOT))))
            .orElseThrow();
    return messagePrefix + "; the nearest known name is " + nearest;
  }

  /** A key with no space after its colon has its value in it, and that may be a secret. */
  static String formatKey(String key) {
    return escapeAndTruncate(AFTER_SEPARATOR.matcher(key).replaceFirst("..."));
  }

  /** Only the first word or two: YAML folds a line that is indented too far into the value. */
  static String formatValue(String value) {
    return '"' + escapeAndTruncate(value.replaceFirst("(?s)(?<=[=]|[a-zA-Z]:).+", "...")) + '"';
  }

  private static String escapeAndTruncate(String text) {
    String truncated =
        text.length() > MAX_DISPLAY_LENGTH ? text.substring(0, MAX_DISPLAY_LENGTH) + "..." : text;
    return INVISIBLE
        .matcher(truncated)
        .replaceAll(m -> "<U+%04X>".formatted(m.group().codePointAt(0)));
  }

  /** Edit distance, except that a substring such as {@code speed} ranks above unrelated names. */
  private static int computeDistance(String input, String name) {
    int editCount = LevenshteinDistance.getDefaultInstance().apply(input, name);
    return input.length() > 3 && name.contains(input)
        ? editCount
        : editCount <= 2 ? editCount : editCount + 100;
  }
}
