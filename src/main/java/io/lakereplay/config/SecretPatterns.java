package io.lakereplay.config;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Recognizes a secret whose value is unknown, by its property name or by the syntax around it. */
final class SecretPatterns {

  /** The position of a secret in a text; {@code end} is exclusive. */
  record Range(int start, int end) {}

  /** Hadoop appends a storage account's host to a property name. The user chooses that name. */
  private static final Pattern AZURE_ACCOUNT_SUFFIX =
      Pattern.compile("\\.[^.]++\\.(dfs|blob)\\..*");

  /** Matches a lower-case name whose separators are dots. Every exemption is anchored. */
  private static final Pattern SECRET_KEY =
      Pattern.compile(
          "secret|passw|passphrase|jaas\\.config|user\\.info|authorization|connection\\.?string"
              + "|(credentials?|token|\\.pwd|\\.pass|\\.key|basic\\.auth)$"
              + "|(api|app|access|account|private|keystore|encryption|service|license|signing)"
              + "\\.?key(?!\\.?(id|file|path|location|file\\.(path|location))$)"
              + "|azure\\.account\\.key|refresh\\.token(?!\\.endpoint$)"
              + "|ssl\\.key\\.pem|\\.sas\\.|auth\\.params|http\\.headers");

  /** Names that are secret only as parameters inside a value. */
  private static final Pattern SECRET_PARAMETER =
      Pattern.compile(
          "(?i)(?:.*token\\w{0,20}|.*(?:signature|credential)|.*[._-]d?(?:pwd|pass)|sig|pwd|pass)");

  private static final String QUOTED_VALUE =
      "\"((?:[^\"\\\\]++|\\\\.)*+)\"|'([^']*+)'|\\\\\"(.*?)\\\\\"";
  private static final Pattern VALUE = compileValuePattern("\\s;");
  private static final Pattern QUERY_VALUE = compileValuePattern("\\s;&");
  private static final Pattern MAP_VALUE = compileValuePattern("\\s;,");
  private static final Pattern BOOLEAN_OR_NULL = Pattern.compile("(?i)true|false|null");
  private static final Pattern PORT_OR_PATH = Pattern.compile("\\d{1,5}(/.*)?|//.*");

  /** What follows {@code ://} in {@code user:password@host}. A password may hold / and @. */
  private static final Pattern URI_PASSWORD =
      Pattern.compile("[^/:\\s]{0,200}+:(?!\\d{1,5}[/,;?])([^\\s]{1,400})@");

  /** Forms that occur in prose too, so they are searched in property values only. */
  private static final Pattern VALUE_ONLY_FORMS =
      Pattern.compile(
          "(?i)\\b(?:bearer|basic) ++([\\w.~+/=-]{8,}+)"
              + "|https?://([^/:@\\s]++)@"
              + "|(?<!\\S)--?[\\w.-]{0,100}(?:password|secret|token|[_.-]key) ++([^\\s-]\\S*+)"
              + "|[?&]key=([^\\s&]++)");

  /** Kafka quotes the token at which a JAAS line stops parsing, often a part of its password. */
  private static final Pattern JAAS_ERROR =
      Pattern.compile("(?:for key|control flag) '(.*?)' in JAAS config");

  private static final int MAX_NAME_LENGTH = 300;

  private SecretPatterns() {}

  static boolean isSecretKey(String dottedKey) {
    String key = dottedKey.toLowerCase(Locale.ROOT);
    Matcher accountSuffix = AZURE_ACCOUNT_SUFFIX.matcher(key);
    return matchesSecretKey(key)
        || (accountSuffix.find() && matchesSecretKey(key.substring(0, accountSuffix.start())));
  }

  /** The secrets inside a property value, such as JVM options, a JAAS line or a URI. */
  static List<String> findInValue(String value) {
    List<Range> ranges = findRanges(value, true);
    addAllMatches(VALUE_ONLY_FORMS, value, ranges);
    return ranges.stream().map(range -> value.substring(range.start(), range.end())).toList();
  }

  /** The secrets in a message or log line, sorted by start index. They may overlap. */
  static List<Range> findInText(String text) {
    List<Range> ranges = findRanges(text, false);
    if (text.contains("JAAS config")) {
      addAllMatches(JAAS_ERROR, text, ranges);
    }
    ranges.sort(Comparator.comparingInt(Range::start));
    return ranges;
  }

  /** Runs a regex only next to a separator, because this is called for every log line. */
  private static List<Range> findRanges(String text, boolean isPropertyValue) {
    List<Range> ranges = new ArrayList<>();
    for (int index = 1; index < text.length(); index++) {
      char character = text.charAt(index);
      if (character == ':' && text.startsWith("//", index + 1)) {
        Matcher uri = URI_PASSWORD.matcher(text).region(index + 3, text.length());
        if (uri.lookingAt()) {
          ranges.add(getMatchedGroup(uri));
        }
      } else if (character == '='
          || (character == ':' && (isPropertyValue || text.charAt(index - 1) == '"'))) {
        addAssignedSecret(text, index, ranges);
      }
      // Continuing after the last secret keeps the scan linear.
      if (!ranges.isEmpty()) {
        index = Math.max(index, ranges.get(ranges.size() - 1).end() - 1);
      }
    }
    return ranges;
  }

  /** Handles {@code name=value}, {@code name:value} and {@code "name": "value"}. */
  private static void addAssignedSecret(String text, int separatorIndex, List<Range> ranges) {
    int limit = Math.max(0, separatorIndex - MAX_NAME_LENGTH);
    int nameEnd = separatorIndex;
    while (nameEnd > limit && " \t\"'\\".indexOf(text.charAt(nameEnd - 1)) >= 0) {
      nameEnd--;
    }
    int nameStart = nameEnd;
    while (nameStart > limit && isNameCharacter(text.charAt(nameStart - 1))) {
      nameStart--;
    }
    String name = text.substring(nameStart, nameEnd);
    if (isLakeDirectoryName(name)
        || !(isSecretKey(name) || SECRET_PARAMETER.matcher(name).matches())) {
      return;
    }
    boolean isMapEntry = text.charAt(separatorIndex) == ':';
    boolean isQuery = nameStart > 0 && "?&".indexOf(text.charAt(nameStart - 1)) >= 0;
    Matcher value = (isMapEntry ? MAP_VALUE : isQuery ? QUERY_VALUE : VALUE).matcher(text);
    if (value.region(separatorIndex + 1, text.length()).lookingAt()) {
      Range range = getMatchedGroup(value);
      String secret = text.substring(range.start(), range.end());
      boolean isAddress =
          isMapEntry && nameEnd == separatorIndex && PORT_OR_PATH.matcher(secret).matches();
      if (!secret.isEmpty() && !isAddress && !BOOLEAN_OR_NULL.matcher(secret).matches()) {
        ranges.add(range);
      }
    }
  }

  /** These occur in most log lines, so they bypass the regexes. */
  private static boolean isLakeDirectoryName(String name) {
    return name.equals("Topic") || name.equals("Key") || name.equals("Start");
  }

  private static boolean matchesSecretKey(String lowerCaseKey) {
    return SECRET_KEY.matcher(lowerCaseKey.replace('-', '.').replace('_', '.')).find();
  }

  private static boolean isNameCharacter(char character) {
    return Character.isLetterOrDigit(character) || "._-".indexOf(character) >= 0;
  }

  private static Pattern compileValuePattern(String terminators) {
    return Pattern.compile(
        "[ \\t]{0,20}+(?:" + QUOTED_VALUE + "|((?:(?:Bearer|Basic) )?[^" + terminators + "]++))");
  }

  private static void addAllMatches(Pattern pattern, String text, List<Range> ranges) {
    for (Matcher matcher = pattern.matcher(text); matcher.find(); ) {
      ranges.add(getMatchedGroup(matcher));
    }
  }

  private static Range getMatchedGroup(Matcher matcher) {
    int group = 1;
    while (matcher.start(group) < 0) {
      group++;
    }
    return new Range(matcher.start(group), matcher.end(group));
  }
}
