package io.lakereplay.transform.regex;

import io.lakereplay.transform.common.EvaluationTimeout;
import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Oniguruma's default syntax, which is close to Ruby's. */
final class OnigurumaDialect extends PerlLikeDialect {
  private static final Pattern FOUR_HEX = Pattern.compile("\\p{XDigit}{4}");

  /** These are the ASCII classes in an Oniguruma without Unicode, and larger in one with it. */
  private static final Pattern AMBIGUOUS_PROPERTY = Pattern.compile("(?i)graph|print|punct");

  OnigurumaDialect(String pattern, boolean ignoreCase, BitSet referencedGroups) {
    super(pattern, ignoreCase, referencedGroups);
    multiline = true;
  }

  @Override
  Engine compile(EvaluationTimeout timeout) {
    // A named group anywhere makes every unnamed group non-capturing.
    OnigurumaDialect firstPass = new OnigurumaDialect(pattern, ignoreCase, new BitSet());
    firstPass.parsePattern();
    namedGroupsOnly = !firstPass.groupNumbersByName.isEmpty();
    return super.compile(timeout);
  }

  @Override
  int getMaxRepeatCount() {
    return 100_000;
  }

  @Override
  PatternFragment applyQuantifier(PatternFragment fragment, Quantifier quantifier) {
    // After braces a + is another quantifier, and so is a ? after a single number.
    boolean braces = quantifier.text().startsWith("{");
    if (!braces && consume("+")) {
      return fragment.repeat(quantifier.min(), quantifier.max(), false).wrapInGroup("(?>");
    }
    boolean lazy = (!braces || quantifier.text().contains(",")) && consume("?");
    return fragment.repeat(quantifier.min(), quantifier.max(), lazy);
  }

  @Override
  boolean setFlag(char letter, boolean on) {
    switch (letter) {
      case 'i' -> ignoreCase = on;
      case 'm' -> dotAll = on;
      case 'x' -> freeSpacing = on;
      default -> {
        return false;
      }
    }
    return true;
  }

  /** {@code a(?i)b|c} is {@code a(?i:b|c)}. */
  @Override
  PatternFragment parseAfterInlineFlags() {
    return parseAlternation().wrapInGroup("(?:");
  }

  @Override
  @Nullable PatternFragment parseDialectGroup(int start) {
    return null;
  }

  @Override
  @Nullable PatternFragment parseDialectEscape(int letter, int start) {
    return null;
  }

  @Override
  @Nullable CharSet parseDialectClass(int letter, int start) {
    return (letter | 0x20) == 'h' ? CharSet.ofPosixClass("xdigit").negateIf(letter == 'H') : null;
  }

  @Override
  int parseDialectCharacter(int letter, int start) {
    Matcher hex = letter == 'u' ? consume(FOUR_HEX) : null;
    return hex != null ? parseCodePoint(hex.group(), 16, start) : letter == 'v' ? 0x0b : -1;
  }

  @Override
  CharSet resolveProperty(String name, int start) {
    if (AMBIGUOUS_PROPERTY.matcher(name).matches()) {
      throw createUnsupportedError(start, "The property " + name);
    }
    return requireProperty(name, start);
  }

  @Override
  boolean startsRange() {
    return super.startsRange() && !isLookingAt("-&&");
  }

  /** Brackets nest, and {@code &&} intersects. Case is folded last, and only in the outermost. */
  @Override
  CharSet parseBracketExpression(int start) {
    checkNotBareClass(start);
    boolean fold = ignoreCase;
    ignoreCase = false;
    boolean negated = consume("^");
    CharSet set = parseIntersectionOperand(start);
    while (consume("&&")) {
      set.retain(parseIntersectionOperand(start));
    }
    position++;
    ignoreCase = fold;
    // The long s and the Kelvin sign would otherwise add s and k to [\W].
    return (fold ? set.foldCaseWithoutCrossingAscii() : set).negateIf(negated);
  }

  private CharSet parseIntersectionOperand(int bracketStart) {
    if (isLookingAt("&&") || (isLookingAt("]") && pattern.startsWith("&&", position - 2))) {
      throw createError(
          position, "&& needs characters on both sides. For an ampersand, write one.");
    }
    CharSet set = new CharSet();
    do {
      int itemStart = position;
      boolean nested = !isLookingAt("[:") && consume("[");
      set.add(nested ? parseBracketExpression(itemStart) : parseBracketItem(bracketStart));
      if (pattern.startsWith("-[", position - 2)) {
        throw createError(
            position - 1, "A [ within brackets starts a class. For the character, write \\[.");
      }
    } while (!isLookingAt("]") && !isLookingAt("&&"));
    return set;
  }
}
