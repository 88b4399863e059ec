package io.lakereplay.transform.regex;

import io.lakereplay.transform.common.EvaluationTimeout;
import io.lakereplay.transform.common.RuleSyntaxException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses one pattern. This class has the grammar that all dialects share: alternation, quantifiers
 * and ranges.
 */
abstract class Dialect {
  /** Approximately the limit of PCRE2 itself. */
  private static final int MAX_LENGTH = 30_000;

  /** A Unicode property normalizes to thousands of characters. */
  private static final int MAX_NORMALIZED_LENGTH = 1 << 20;

  private static final int MAX_DEPTH = 200;
  private static final Pattern BOUNDED_QUANTIFIER = Pattern.compile("\\{([0-9]*)(,([0-9]*))?\\}");

  final String pattern;
  int position;
  boolean ignoreCase;
  int groupCount;

  /** The groups whose text the replacement or the pattern itself reads. */
  final BitSet referencedGroups;

  private int depth;
  private final Map<Integer, RuleSyntaxException> ambiguousGroups = new HashMap<>();

  /** The minimum and maximum repeat count; {@code text} is the quantifier as written. */
  record Quantifier(int min, int max, String text) {}

  Dialect(String pattern, boolean ignoreCase, BitSet referencedGroups) {
    this.pattern = pattern;
    this.ignoreCase = ignoreCase;
    this.referencedGroups = referencedGroups;
  }

  /** Parses the whole pattern, and returns the engine that runs it. */
  abstract Engine compile(EvaluationTimeout timeout);

  /** Parses one element that a quantifier may follow. */
  abstract PatternFragment parseAtom();

  /** Applies a quantifier that has just been parsed, and parses its lazy or possessive modifier. */
  abstract PatternFragment applyQuantifier(PatternFragment fragment, Quantifier quantifier);

  abstract int getMaxRepeatCount();

  /** Skips comments and insignificant whitespace. */
  void skipCommentsAndWhitespace() {}

  final PatternFragment parsePattern() {
    if (pattern.length() > MAX_LENGTH) {
      throw createError(MAX_LENGTH, "A regex can have at most " + MAX_LENGTH + " characters.");
    }
    PatternFragment result = parseAlternation();
    for (int group = 1; group <= groupCount; group++) {
      RuleSyntaxException ambiguityError = ambiguousGroups.get(group);
      if (ambiguityError != null && referencedGroups.get(group)) {
        throw ambiguityError;
      }
    }
    return result;
  }

  /**
   * Records a construct whose match is certain, but whose captures for these groups differ between
   * engines.
   */
  final void markAmbiguous(int firstGroup, int lastGroup, RuleSyntaxException error) {
    for (int group = firstGroup; group <= lastGroup; group++) {
      ambiguousGroups.putIfAbsent(group, error);
    }
  }

  /** Whether engines differ on what the last iteration of this quantifier captures. */
  boolean hasAmbiguousCaptures(PatternFragment fragment, Quantifier quantifier) {
    return fragment.mayBeEmpty() && quantifier.max() != 1;
  }

  PatternFragment combineAlternatives(PatternFragment first, PatternFragment second) {
    return first.addAlternative(second);
  }

  /** Appends {@code second}, which starts at index {@code start}, to {@code first}. */
  PatternFragment concatenate(PatternFragment first, PatternFragment second, int start) {
    return first.concatenate(second);
  }

  final PatternFragment parseAlternation() {
    PatternFragment result = parseSequence();
    while (consume("|")) {
      result = checkLength(combineAlternatives(result, parseSequence()));
    }
    return result;
  }

  final PatternFragment parseSequence() {
    PatternFragment result = PatternFragment.EMPTY;
    for (skipCommentsAndWhitespace();
        !isAtEnd() && !isLookingAt("|") && !(depth > 0 && isLookingAt(")"));
        skipCommentsAndWhitespace()) {
      int start = position;
      if (parseQuantifier() != null) {
        throw createError(start, formatDanglingQuantifierError(start));
      }
      result = checkLength(concatenate(result, parseQuantifiedAtom(), start));
    }
    return result;
  }

  private PatternFragment checkLength(PatternFragment fragment) {
    if (fragment.text().length() > MAX_NORMALIZED_LENGTH) {
      throw createError(position, "The regex is too large. Split it into several rules.");
    }
    return fragment;
  }

  private PatternFragment parseQuantifiedAtom() {
    int firstGroup = groupCount + 1;
    PatternFragment fragment = parseAtom();
    while (true) {
      skipCommentsAndWhitespace();
      int start = position;
      Quantifier quantifier = parseQuantifier();
      if (quantifier == null) {
        return fragment;
      }
      if (!fragment.repeatable()) {
        throw createError(start, formatDanglingQuantifierError(start));
      }
      if (hasAmbiguousCaptures(fragment, quantifier)) {
        markAmbiguous(
            firstGroup,
            groupCount,
            createError(
                start,
                "Engines differ on what a group captures within this quantifier. Capture around it."));
      }
      fragment = applyQuantifier(fragment, quantifier);
    }
  }

  private String formatDanglingQuantifierError(int index) {
    return "Nothing here can be repeated. For the character itself, write \\%c."
        .formatted(pattern.charAt(index));
  }

  /**
   * Parses a group's body and its closing parenthesis; {@code start} is the index of the opening
   * one.
   */
  final PatternFragment parseGroupBody(int start) {
    if (++depth > MAX_DEPTH) {
      throw createError(start, "Groups can be nested at most " + MAX_DEPTH + " deep.");
    }
    PatternFragment body = parseAlternation();
    depth--;
    if (!consume(")")) {
      throw createError(start, "This ( is never closed. For the character itself, write \\(.");
    }
    return body;
  }

  final @Nullable Quantifier parseQuantifier() {
    if (consume("*")) {
      return new Quantifier(0, PatternFragment.UNBOUNDED, "*");
    } else if (consume("+")) {
      return new Quantifier(1, PatternFragment.UNBOUNDED, "+");
    } else if (consume("?")) {
      return new Quantifier(0, 1, "?");
    }
    int start = position;
    Matcher braces = isLookingAt("{}") || isLookingAt("{,}") ? null : consume(BOUNDED_QUANTIFIER);
    if (braces == null) {
      return null;
    }
    int min = parseRepeatCount(braces.group(1), 0, start);
    int max =
        braces.group(2) == null
            ? min
            : parseRepeatCount(braces.group(3), PatternFragment.UNBOUNDED, start);
    if (max != PatternFragment.UNBOUNDED && max < min) {
      throw createError(start, "The smaller count comes first, as in {2,5}.");
    }
    return new Quantifier(min, max, braces.group());
  }

  private int parseRepeatCount(String digits, int defaultValue, int start) {
    if (digits.length() > 9
        || (!digits.isEmpty() && Integer.parseInt(digits) > getMaxRepeatCount())) {
      throw createError(
          start, "A count can be at most " + getMaxRepeatCount() + " in this dialect.");
    }
    return digits.isEmpty() ? defaultValue : Integer.parseInt(digits);
  }

  final PatternFragment createLiteral(int codePoint) {
    return PatternFragment.of(CharSet.of(codePoint).foldCaseIf(ignoreCase));
  }

  /** A back-reference to the group whose normalized name is {@code prefix} and its number. */
  final PatternFragment createBackReference(int group, String prefix, boolean caseInsensitive) {
    referencedGroups.set(group);
    return PatternFragment.ofReference(
        (caseInsensitive ? "(?i:" : "(?:") + "\\k<" + prefix + group + ">)");
  }

  /** The set for {@code \d}, {@code \s}, {@code \w} or their capitals; otherwise null. */
  static @Nullable CharSet getShorthandClass(int letter) {
    String name =
        switch (letter) {
          case 'd', 'D' -> "digit";
          case 's', 'S' -> "space";
          case 'w', 'W' -> "word";
          default -> null;
        };
    return name == null ? null : CharSet.ofPosixClass(name).negateIf(letter < 'a');
  }

  /** A class such as {@code [:digit:]}, which starts at {@code start}. */
  final CharSet getPosixClass(String name, int start) {
    if (!CharSet.isClassName(name)) {
      throw createError(
          start, "There is no class of this name. Try [:alpha:], [:digit:] or [:space:].");
    }
    boolean isSingleCaseClass = name.equals("upper") || name.equals("lower");
    return CharSet.ofPosixClass(isSingleCaseClass && ignoreCase ? "alpha" : name);
  }

  final CharSet createRange(int first, int last, int start) {
    if (last < first) {
      throw createError(
          start,
          "The end of this range is before its start. For a plain hyphen, put it last: [a-z-].");
    }
    return CharSet.ofRanges(first, last).foldCaseIf(ignoreCase);
  }

  /** Rejects {@code [:digit:]} outside brackets, which would match d, i, g, t and the colon. */
  final void checkNotBareClass(int start) {
    if (pattern
        .substring(start, Math.min(pattern.length(), start + 12))
        .matches("(?s)\\[:[a-z]+:\\].*")) {
      throw createError(start, "A named class goes within brackets, as in [[:digit:]].");
    }
  }

  /** Parses a code point from hex or octal digits. */
  final int parseCodePoint(String digits, int radix, int start) {
    long value = digits.length() > 10 ? Long.MAX_VALUE : Long.parseLong(digits, radix);
    if (value > Character.MAX_CODE_POINT
        || (value >= Character.MIN_SURROGATE && value <= Character.MAX_SURROGATE)) {
      throw createError(start, "This number is not a Unicode code point.");
    }
    return (int) value;
  }

  /** Parses a short escape. Above 0x7f it is a byte in some engines and a character in others. */
  final int parseAsciiCode(String digits, int radix, int start) {
    int value = parseCodePoint(digits, radix, start);
    if (value > 0x7f) {
      throw createError(
          start,
          "Patterns match characters, not bytes. Write \\x{%x} for that character, or [^\\x00-\\x7f] for any outside ASCII."
              .formatted(value));
    }
    return value;
  }

  final boolean isAtEnd() {
    return position == pattern.length();
  }

  final boolean isLookingAt(String text) {
    return pattern.startsWith(text, position);
  }

  final boolean consume(String text) {
    boolean found = isLookingAt(text);
    position += found ? text.length() : 0;
    return found;
  }

  final @Nullable Matcher consume(Pattern expected) {
    Matcher matcher = expected.matcher(pattern).region(position, pattern.length());
    if (!matcher.lookingAt()) {
      return null;
    }
    position = matcher.end();
    return matcher;
  }

  /**
   * Reads the next code point. At the end of the pattern it reports the construct at {@code start}.
   */
  final int readCodePoint(int start) {
    if (isAtEnd()) {
      throw createError(
          start,
          "This %c is unterminated. For the character itself, write \\%1$c."
              .formatted(pattern.charAt(start)));
    }
    int codePoint = pattern.codePointAt(position);
    position += Character.charCount(codePoint);
    return codePoint;
  }

  static boolean isAsciiAlphanumeric(int c) {
    return c < 128 && Character.isLetterOrDigit(c);
  }

  final RuleSyntaxException createError(int index, String message) {
    return new RuleSyntaxException(pattern, index, message);
  }
}
