package io.lakereplay.transform.regex;

import io.lakereplay.config.RuleSpec.RegexEngine;
import io.lakereplay.transform.common.EvaluationTimeout;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * POSIX extended syntax with leftmost-longest matching, as glibc's two interfaces ({@code POSIX},
 * {@code GNU}) and {@code TRE} read it.
 */
final class ExtendedDialect extends Dialect {
  private static final Pattern NAMED_CLASS = Pattern.compile("\\[:([^:\\]]*):\\]");
  private static final Pattern COLLATING = Pattern.compile("(?s)\\[([.=])(.)\\1\\]");
  private static final Pattern HEX = Pattern.compile("\\{(\\p{XDigit}+)\\}|(\\p{XDigit}{1,2})");

  private static final String LINE_START = "(?m:^)";

  /** Matches, in a normalized fragment, a newline or a range that starts before it. */
  private static final Pattern MAY_BE_NEWLINE = Pattern.compile("\\{a\\}|x\\{[0-9]\\}-");

  private final RegexEngine engine;
  private final boolean isTre;
  private final BitSet closedGroups = new BitSet();

  /** Whether the pattern needs something that RE2/J lacks. */
  private boolean needsBacktracking;

  private boolean reversesAlternatives;

  ExtendedDialect(RegexEngine engine, String pattern, boolean ignoreCase, BitSet referencedGroups) {
    super(pattern, ignoreCase, referencedGroups);
    this.engine = engine;
    isTre = engine == RegexEngine.TRE;
  }

  @Override
  Engine compile(EvaluationTimeout timeout) {
    BitSet requestedGroups = (BitSet) referencedGroups.clone();
    PatternFragment parsed = parseWithFlags();
    Engine spanEngine =
        needsBacktracking || parsed.size() > LinearEngine.MAX_SIZE
            ? new LongestEngine(pattern, toJoniSyntax(parsed), timeout)
            : LinearEngine.compileLongestMatch(parsed.text().replaceAll("\\?<g[0-9]+>", "?:"));
    if (requestedGroups.isEmpty() || groupCount == 0) {
      return spanEngine;
    }
    // Among matches of one length glibc prefers earlier alternatives, as Joni does. TRE uses
    // other rules, so for it the order of the alternatives must not affect the groups.
    ExtendedDialect other = new ExtendedDialect(engine, pattern, ignoreCase, referencedGroups);
    other.reversesAlternatives = isTre;
    List<String> variants = List.of(toJoniSyntax(parsed), toJoniSyntax(other.parseWithFlags()));
    return new CaptureGroupResolver(spanEngine, pattern, variants, requestedGroups, timeout);
  }

  private PatternFragment parseWithFlags() {
    ignoreCase |= isTre && consume("(?i)");
    return parsePattern();
  }

  private static String toJoniSyntax(PatternFragment parsed) {
    // Joni's own ^ does not match after a final newline.
    return "(?:" + parsed.text().replace(LINE_START, "(?<![^\\n])") + ")";
  }

  @Override
  PatternFragment combineAlternatives(PatternFragment first, PatternFragment second) {
    return reversesAlternatives ? second.addAlternative(first) : first.addAlternative(second);
  }

  @Override
  PatternFragment concatenate(PatternFragment first, PatternFragment second, int start) {
    if (engine == RegexEngine.POSIX
        && ((second.text().contains("\\A") && MAY_BE_NEWLINE.matcher(first.text()).find())
            || (first.text().contains("\\z") && MAY_BE_NEWLINE.matcher(second.text()).find()))) {
      throw createError(
          start,
          "POSIX engines differ on a ^ or $ next to what can match a newline. To work on lines, set"
              + " regexEngine: GNU; for the characters themselves, write \\^ and \\$.");
    }
    return first.concatenate(second);
  }

  /**
   * If iterations can vary in length, TRE splits them differently, and so does glibc for a range of
   * counts.
   */
  @Override
  boolean hasAmbiguousCaptures(PatternFragment fragment, Quantifier quantifier) {
    boolean variableLength = fragment.text().contains("|") || fragment.text().contains(",");
    boolean engineSpecific =
        isTre ? quantifier.max() != 1 : quantifier.max() > Math.max(1, quantifier.min());
    return super.hasAmbiguousCaptures(fragment, quantifier) || (variableLength && engineSpecific);
  }

  @Override
  int getMaxRepeatCount() {
    return isTre ? 255 : Short.MAX_VALUE;
  }

  @Override
  PatternFragment applyQuantifier(PatternFragment fragment, Quantifier quantifier) {
    int start = position - quantifier.text().length();
    if (isLookingAt("?") || (isTre && (isLookingAt("*") || isLookingAt("+")))) {
      throw createError(
          position,
          "Only PCRE2 and Oniguruma have lazy and possessive quantifiers. Set regexEngine to one.");
    }
    if (isTre && quantifier.text().startsWith("{,")) {
      throw createError(start, "Give the smaller count too, as in {0,3}.");
    }
    needsBacktracking |= Math.max(quantifier.min(), quantifier.max()) > LinearEngine.MAX_COUNT;
    return fragment.repeat(quantifier.min(), quantifier.max(), false);
  }

  @Override
  PatternFragment parseAtom() {
    int start = position;
    int c = readCodePoint(start);
    boolean multiline = engine == RegexEngine.GNU;
    return switch (c) {
      case '(' -> parseGroup(start);
      case '[' -> PatternFragment.of(parseBracketExpression(start));
      case '.' -> PatternFragment.of((isTre ? new CharSet() : CharSet.of(0)).negateIf(true));
      case '^' -> PatternFragment.ofAnchor(multiline ? LINE_START : "\\A");
      case '$' -> PatternFragment.ofAnchor(multiline ? "(?m:$)" : "\\z");
      case '{' ->
          throw createError(start, "Expected a count such as {2,5}. For a brace, write \\{.");
      case '\\' -> parseEscape(start);
      default -> createLiteral(c);
    };
  }

  private PatternFragment parseGroup(int start) {
    if (isTre && consume("?:")) {
      return parseGroupBody(start).wrapInGroup("(?:");
    }
    if (isLookingAt("?")) {
      throw createError(start, "This (?...) needs regexEngine: PCRE2 or Oniguruma.");
    }
    int number = ++groupCount;
    PatternFragment group = parseGroupBody(start).wrapInGroup("(?<g" + number + ">");
    closedGroups.set(number);
    return group;
  }

  private PatternFragment parseEscape(int start) {
    int c = readCodePoint(start);
    CharSet set = isTre || (c | 0x20) != 'd' ? getShorthandClass(c) : null;
    if (set != null) {
      return PatternFragment.of(set);
    }
    if (c >= '1' && c <= '9') {
      if (!closedGroups.get(c - '0')) {
        throw createError(start, "A back-reference comes after the end of its group.");
      }
      needsBacktracking = true;
      // TRE compares a back-reference exactly, even where it ignores case.
      return createBackReference(c - '0', "g", ignoreCase && !isTre);
    }
    if (c == '<' || c == '>' || (isTre && c == 'B')) {
      needsBacktracking = true;
      return PatternFragment.ofAnchor(
          c == '<' ? "\\b(?=\\w)" : c == '>' ? "\\b(?<=\\w)" : "(?!\\A|\\z)\\B");
    }
    if (c == 'b' || c == 'B') {
      // In TRE both ends of the text are word boundaries, regardless of the characters there.
      return PatternFragment.ofAnchor(isTre ? "(?:\\b|\\A|\\z)" : c == 'b' ? "\\b" : "\\B");
    }
    if (!isTre && (c == '`' || c == '\'')) {
      return PatternFragment.ofAnchor(c == '`' ? "\\A" : "\\z");
    }
    // TRE does not fold the case of a character that is given by its number.
    return isAsciiAlphanumeric(c)
        ? PatternFragment.of(CharSet.of(parseCharacterEscape(c, start)))
        : createLiteral(c);
  }

  private int parseCharacterEscape(int letter, int start) {
    int control = "aefnrt".indexOf(letter);
    if (isTre && control >= 0) {
      return "\7\33\f\n\r\t".charAt(control);
    }
    Matcher hex = isTre && letter == 'x' ? consume(HEX) : null;
    if (hex != null) {
      return hex.group(1) != null
          ? parseCodePoint(hex.group(1), 16, start)
          : parseAsciiCode(hex.group(2), 16, start);
    }
    // glibc reads \d as the letter d, and would mask no digit.
    throw createError(
        start,
        "\\%c is not supported in the %s dialect. Write %s, or set regexEngine: PCRE2."
            .formatted(letter, engine, letter == 'd' ? "[0-9]" : "the character itself"));
  }

  /** Within brackets a backslash is an ordinary character. */
  private CharSet parseBracketExpression(int start) {
    checkNotBareClass(start);
    boolean negated = consume("^");
    CharSet set = new CharSet();
    do {
      int itemStart = position;
      Matcher named = consume(NAMED_CLASS);
      if (named != null) {
        String name = named.group(1);
        set.add(getPosixClass(name.equals("word") || name.equals("ascii") ? "" : name, itemStart));
      } else {
        int first = parseBracketCharacter(start);
        set.add(
            createRange(
                first,
                !isLookingAt("-]") && consume("-") ? parseBracketCharacter(start) : first,
                itemStart));
      }
      if (isLookingAt("-") && !isLookingAt("-]")) {
        throw createError(position, "A plain hyphen goes first or last within brackets: [a-z-].");
      }
    } while (!consume("]"));
    return set.negateIf(negated);
  }

  private int parseBracketCharacter(int bracketStart) {
    Matcher collating = isTre ? null : consume(COLLATING);
    if (collating != null) {
      return collating.group(2).codePointAt(0);
    }
    if (isLookingAt("[.") || isLookingAt("[=") || isLookingAt("[:")) {
      throw createError(
          position, "Expected a class such as [:digit:]. For a plain [, put it last.");
    }
    return readCodePoint(bracketStart);
  }
}
