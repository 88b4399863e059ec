package io.lakereplay.archive.catalog;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Formats lists of names for error messages and terminals. */
public final class NameListFormatter {
  private static final int MAX_NAME_COUNT = 12;
  private static final Pattern CONTROL_CHARACTER = Pattern.compile("\\p{Cc}");

  private NameListFormatter() {}

  /** Replaces control characters, which a terminal would interpret. */
  public static String toPrintable(String name) {
    return name.isEmpty() ? "\"\"" : CONTROL_CHARACTER.matcher(name).replaceAll("?");
  }

  public static String formatNames(List<?> names) {
    String joined =
        names.stream()
            .limit(MAX_NAME_COUNT)
            .map(name -> toPrintable(name.toString()))
            .collect(Collectors.joining(", "));
    return names.size() <= MAX_NAME_COUNT
        ? joined
        : joined + " and " + (names.size() - MAX_NAME_COUNT) + " more";
  }

  /** Formats the names in order of edit distance from {@code requestedName}. */
  public static String formatBySimilarity(List<String> names, String requestedName) {
    LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
    return formatNames(
        names.stream()
            .map(name -> Map.entry(name, distance.apply(name, requestedName)))
            .sorted(Comparator.comparing(Map.Entry::getValue))
            .map(Map.Entry::getKey)
            .toList());
  }
}
