package io.lakereplay.config;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Removes record keys from the paths of a per-key lake, in any text. The rest of a path is kept, as
 * the file name gives the partition, the offsets and the time range.
 *
 * <p>A {@code Key=} directory may nest and hold any character, so its end is recognized by what
 * follows it. If nothing known follows, the rest of the line is removed.
 */
public final class KeyPathRedactor {
  private static final int MAX_PATH_LENGTH = 4096;

  /** The date directory or the file name, also URL-encoded as in an object store's errors. */
  private static final Pattern NEXT_PATH_SEGMENT =
      Pattern.compile(
          "(?:/|%2[Ff])(?:Start(?:=|%3[Dd])\\d{4}-|ts_-?\\d++_-?\\d++_part_"
              + "|[\\w.+-]{1,255}\\.(?:avro|parquet)\\b(?!/))");

  /** The start of another path, or of a stack frame. */
  private static final Pattern SEARCH_LIMIT = Pattern.compile("Topic(?:=|%3[Dd])|\n\tat ");

  /** The reason that follows the path of a directory, or the end of the line. */
  private static final Pattern END_OF_DIRECTORY =
      Pattern.compile(
          "(?:: | \\()(?:(?i:permission denied|access denied|no such file|not a directory"
              + "|input/output error|file name too long|too many )|[\\w.]{1,200}Exception\\b)"
              + "|\n|\\z");

  /** The error for an empty selection suggests keys that it took from the directory names. */
  private static final Pattern SUGGESTED_KEYS =
      Pattern.compile("(?md)^((?>[^\\n]*?sourceKeys )[^\\n]*?; the topic has )[^\\n]++");

  private KeyPathRedactor() {}

  /** Turns {@code Key=ann/Start=...} into {@code Key=}, six asterisks and {@code /Start=...}. */
  public static String redact(String text) {
    String redacted = redactDirectories(text);
    return redacted.contains("sourceKeys ")
        ? SUGGESTED_KEYS.matcher(redacted).replaceAll("$1" + SecretRedactor.MASK)
        : redacted;
  }

  private static String redactDirectories(String text) {
    int keyStart = findKeyStart(text, 0);
    if (keyStart < 0) {
      return text;
    }
    StringBuilder redacted = new StringBuilder(text.length());
    int copiedEnd = 0;
    while (keyStart >= 0) {
      redacted.append(text, copiedEnd, keyStart).append(SecretRedactor.MASK);
      copiedEnd = findKeyEnd(text, keyStart);
      keyStart = findKeyStart(text, copiedEnd);
    }
    return redacted.append(text, copiedEnd, text.length()).toString();
  }

  private static int findKeyStart(String text, int fromIndex) {
    for (int index = text.indexOf("Key", fromIndex);
        index >= 0;
        index = text.indexOf("Key", index + 1)) {
      boolean startsSegment =
          index == 0
              || !Character.isLetterOrDigit(text.charAt(index - 1))
              || text.regionMatches(true, index - 3, "%2F", 0, 3);
      if (startsSegment && text.startsWith("=", index + 3)) {
        return index + "Key=".length();
      }
      if (startsSegment && text.regionMatches(true, index + 3, "%3D", 0, 3)) {
        return index + "Key%3D".length();
      }
    }
    return -1;
  }

  private static int findKeyEnd(String text, int keyStart) {
    Matcher segment =
        NEXT_PATH_SEGMENT
            .matcher(text)
            .region(keyStart, Math.min(text.length(), keyStart + MAX_PATH_LENGTH));
    if (segment.find() && !SEARCH_LIMIT.matcher(text).region(keyStart, segment.start()).find()) {
      return segment.start();
    }
    Matcher end = END_OF_DIRECTORY.matcher(text);
    return end.find(keyStart) ? end.start() : text.length();
  }
}
