package io.lakereplay.transform.regex;

import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** PCRE2 in UTF mode. */
final class PcreDialect extends PerlLikeDialect {
  private static final Pattern PYTHON_GROUP = Pattern.compile("P<" + NAME + ">");
  private static final Pattern PYTHON_REFERENCE = Pattern.compile("P=" + NAME + "\\)");
  private static final Pattern CALL = Pattern.compile("(?:(?:P>|&)" + NAME + "|(R|-?[0-9]+))\\)");
  private static final Pattern REFERENCE = Pattern.compile("\\{(-?\\w+)\\}|(-?[0-9]+)");
  private static final Pattern COLLATING = Pattern.compile("\\[([.=])[^\\]]*\\1\\]");

  /** In PCRE2 these names are undefined, or differ from Joni's tables. */
  private static final Pattern POSIX_PROPERTY =
      Pattern.compile("(?i)alnum|blank|cntrl|digit|graph|print|punct|xdigit|word|in[_ ].*");

  PcreDialect(String pattern, boolean ignoreCase, BitSet referencedGroups) {
    super(pattern, ignoreCase, referencedGroups);
  }

  @Override
  int getMaxRepeatCount() {
    return 65535;
  }

  @Override
  PatternFragment applyQuantifier(PatternFragment fragment, Quantifier quantifier) {
    if (quantifier.text().startsWith("{,")) {
      throw createError(
          position - quantifier.text().length(),
          "Releases of PCRE2 read this differently. Write {0,n} for a count, or \\{ for a brace.");
    }
    skipCommentsAndWhitespace();
    PatternFragment repeated =
        consume("+")
            ? fragment.repeat(quantifier.min(), quantifier.max(), false).wrapInGroup("(?>")
            : fragment.repeat(quantifier.min(), quantifier.max(), consume("?") != lazyByDefault);
    return new PatternFragment(repeated.text(), repeated.size(), repeated.mayBeEmpty(), false);
  }

  @Override
  boolean setFlag(char letter, boolean on) {
    switch (letter) {
      case 'i' -> ignoreCase = on;
      case 'm' -> multiline = on;
      case 'n' -> namedGroupsOnly = on;
      case 's' -> dotAll = on;
      case 'x' -> freeSpacing = on;
      case 'U' -> lazyByDefault = on;
      default -> {
        return false;
      }
    }
    return true;
  }

  @Override
  PatternFragment parseAfterInlineFlags() {
    return PatternFragment.EMPTY;
  }

  @Override
  @Nullable PatternFragment parseDialectGroup(int start) {
    Matcher found = consume(PYTHON_GROUP);
    if (found != null) {
      return parseNamedCapture(found.group(1), start);
    }
    if ((found = consume(PYTHON_REFERENCE)) != null) {
      return createBackReference(resolveGroupNumber(found.group(1), start));
    }
    if ((found = consume(CALL)) != null) {
      return createSubroutineCall(
          "R".equals(found.group(2)) ? 0 : resolveGroupNumber(getMatchedGroup(found), start),
          start);
    }
    return null;
  }

  @Override
  PatternFragment createSubroutineCall(int group, int start) {
    // PCRE2 discards what a subroutine call captures, and Joni keeps it.
    markAmbiguous(
        1,
        (int) pattern.chars().filter(c -> c == '(').count(),
        createUnsupportedError(start, "Recursion together with %1 or a back-reference"));
    return super.createSubroutineCall(group, start);
  }

  @Override
  @Nullable PatternFragment parseDialectEscape(int letter, int start) {
    Matcher reference =
        letter == 'g' || (letter == 'k' && isLookingAt("{")) ? consume(REFERENCE) : null;
    if (reference != null) {
      return createBackReference(resolveGroupNumber(getMatchedGroup(reference), start));
    }
    if (letter == 'N' && !isLookingAt("{U")) {
      return PatternFragment.of(CharSet.of('\n').negateIf(true));
    }
    return letter == 'Q' ? parseQuotedLiteral() : null;
  }

  /**
   * Parses up to and including {@code \E}. A following quantifier applies only to the last
   * character.
   */
  private PatternFragment parseQuotedLiteral() {
    int[] text = readQuotedText().codePoints().toArray();
    PatternFragment result = PatternFragment.EMPTY;
    for (int i = 0; i < text.length; i++) {
      PatternFragment fragment = createLiteral(text[i]);
      if (i == text.length - 1) {
        skipCommentsAndWhitespace();
        Quantifier quantifier = parseQuantifier();
        fragment = quantifier == null ? fragment : applyQuantifier(fragment, quantifier);
      }
      result = result.concatenate(fragment);
    }
    return new PatternFragment(result.text(), result.size(), result.mayBeEmpty(), false);
  }

  private String readQuotedText() {
    int end = pattern.indexOf("\\E", position);
    String text = pattern.substring(position, end < 0 ? pattern.length() : end);
    position = end < 0 ? pattern.length() : end + 2;
    return text;
  }

  @Override
  @Nullable CharSet parseDialectClass(int letter, int start) {
    CharSet set =
        switch (letter) {
          case 'h', 'H' -> requireProperty("Zs", start).add(CharSet.ofRanges(9, 9, 0x180e, 0x180e));
          case 'v', 'V' -> CharSet.ofRanges('\n', '\r', 0x85, 0x85, 0x2028, 0x2029);
          case 'p', 'P' -> requireProperty(Character.toString(readCodePoint(start)), start);
          default -> null;
        };
    return set == null ? null : set.negateIf(letter < 'a');
  }

  @Override
  int parseDialectCharacter(int letter, int start) {
    return -1;
  }

  @Override
  CharSet resolveProperty(String name, int start) {
    if (POSIX_PROPERTY.matcher(name).matches()) {
      throw createUnsupportedError(start, "The property " + name);
    }
    return requireProperty(name.equals("L&") ? "LC" : name, start);
  }

  @Override
  CharSet parseBracketExpression(int start) {
    checkNotBareClass(start);
    boolean negated = consume("^");
    CharSet set = new CharSet();
    do {
      int itemStart = position;
      if (consume(COLLATING) != null) {
        throw createUnsupportedError(itemStart, "A collating element");
      }
      set.add(parseBracketItem(start));
    } while (!consume("]"));
    return set.negateIf(negated);
  }
}
