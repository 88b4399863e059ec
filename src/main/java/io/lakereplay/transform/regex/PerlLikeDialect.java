package io.lakereplay.transform.regex;

import io.lakereplay.transform.common.EvaluationTimeout;
import io.lakereplay.transform.common.RuleSyntaxException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The syntax that PCRE2 and Oniguruma share. Both select the first alternative that matches. */
abstract class PerlLikeDialect extends Dialect {
  static final String NAME = "([A-Za-z_]\\w*)";

  private static final Pattern NAMED_GROUP = Pattern.compile("<" + NAME + ">|'" + NAME + "'");
  private static final Pattern FLAGS = Pattern.compile("([a-zA-Z]*)(?:-([a-zA-Z]*))?([:)])");
  private static final Pattern REFERENCE = Pattern.compile("<(-?\\w+)>|'(-?\\w+)'");
  private static final Pattern GROUP_NUMBER = Pattern.compile("(?![0-7]{3})[1-9][0-9]{0,4}");
  private static final Pattern OCTAL = Pattern.compile("[0-7]{1,3}");
  private static final Pattern SHORT_HEX = Pattern.compile("\\p{XDigit}{1,2}");
  private static final Pattern BRACED = Pattern.compile("x\\{(\\p{XDigit}+)\\}|o\\{([0-7]+)\\}");
  private static final Pattern CONTROL = Pattern.compile("c([A-Za-z])");
  private static final Pattern PROPERTY = Pattern.compile("\\{(\\^?)([^}]+)\\}");
  private static final Pattern NAMED_CLASS = Pattern.compile("\\[:(\\^?)([a-z<>]+):\\]");
  private static final Pattern COMMENT = Pattern.compile("\\(\\?#[^)\\\\]*\\)");
  private static final Pattern FREE_SPACE = Pattern.compile("[ \\t\\n\\r\\f]+|#[^\\n]*");

  final Map<String, Integer> groupNumbersByName = new HashMap<>();
  boolean dotAll;
  boolean multiline;
  boolean freeSpacing;
  boolean namedGroupsOnly;
  boolean lazyByDefault;

  private int highestReference;
  private int highestReferenceIndex;

  PerlLikeDialect(String pattern, boolean ignoreCase, BitSet referencedGroups) {
    super(pattern, ignoreCase, referencedGroups);
  }

  /** Sets the flag for {@code letter}, and returns whether the dialect has that flag. */
  abstract boolean setFlag(char letter, boolean on);

  /** Parses what follows inline flags such as {@code (?i)}, which apply to the end of the group. */
  abstract PatternFragment parseAfterInlineFlags();

  /** Parses a dialect-specific group after its {@code (?}, or returns null. */
  abstract @Nullable PatternFragment parseDialectGroup(int start);

  /** Parses a dialect-specific escape outside brackets after its letter, or returns null. */
  abstract @Nullable PatternFragment parseDialectEscape(int letter, int start);

  /** Parses a dialect-specific class such as {@code \h}, or returns null. */
  abstract @Nullable CharSet parseDialectClass(int letter, int start);

  /** Parses a dialect-specific character escape after its letter, or returns -1. */
  abstract int parseDialectCharacter(int letter, int start);

  /** Reads from after {@code [} to after {@code ]}. */
  abstract CharSet parseBracketExpression(int start);

  abstract CharSet resolveProperty(String name, int start);

  @Override
  Engine compile(EvaluationTimeout timeout) {
    PatternFragment parsed = parsePattern();
    if (highestReference > groupCount) {
      throw createError(highestReferenceIndex, "There is no group " + highestReference + ".");
    }
    return new BacktrackingEngine(pattern, parsed.text(), timeout);
  }

  @Override
  void skipCommentsAndWhitespace() {
    while ((isLookingAt("(?#") && consume(COMMENT) != null)
        || (freeSpacing && consume(FREE_SPACE) != null)) {}
  }

  @Override
  PatternFragment parseAtom() {
    int start = position;
    int c = readCodePoint(start);
    return switch (c) {
      case '(' -> parseGroup(start);
      case ')' ->
          throw createError(
              start, "This ) has no matching (. For the character itself, write \\).");
      case '[' -> PatternFragment.of(parseBracketExpression(start));
      case '.' -> PatternFragment.of((dotAll ? new CharSet() : CharSet.of('\n')).negateIf(true));
      case '^' -> PatternFragment.ofAnchor(multiline ? "^" : "\\A");
      case '$' -> PatternFragment.ofAnchor(multiline ? "$" : "\\Z");
      case '\\' -> parseEscape(start);
      default -> createLiteral(c);
    };
  }

  private PatternFragment parseGroup(int start) {
    if (isLookingAt("*")) {
      throw createUnsupportedError(start, "(*...)");
    }
    if (!consume("?")) {
      return namedGroupsOnly ? parseScopedBody(start).wrapInGroup("(?:") : parseCapture(start);
    }
    for (String kind : new String[] {"=", "!", "<=", "<!"}) {
      if (consume(kind)) {
        return PatternFragment.ofAnchor(parseScopedBody(start).wrapInGroup("(?" + kind).text());
      }
    }
    if (consume(">")) {
      return parseScopedBody(start).wrapInGroup("(?>");
    }
    Matcher named = consume(NAMED_GROUP);
    if (named != null) {
      return parseNamedCapture(getMatchedGroup(named), start);
    }
    PatternFragment dialectFragment = parseDialectGroup(start);
    return dialectFragment != null ? dialectFragment : parseInlineFlags(start);
  }

  final PatternFragment parseNamedCapture(String name, int start) {
    if (groupNumbersByName.put(name, groupCount + 1) != null) {
      throw createError(start, "Two groups are named " + name + ". Rename one.");
    }
    return parseCapture(start);
  }

  private PatternFragment parseCapture(int start) {
    groupCount++;
    return parseScopedBody(start).wrapInGroup("(");
  }

  private PatternFragment parseInlineFlags(int start) {
    Matcher flags = consume(FLAGS);
    if (flags == null) {
      throw createUnsupportedError(start, "This kind of (?...)");
    }
    Runnable restore = saveFlags();
    for (int part = 1; part <= 2; part++) {
      String letters = flags.group(part) == null ? "" : flags.group(part);
      for (int i = 0; i < letters.length(); i++) {
        char letter = letters.charAt(i);
        if (!setFlag(letter, part == 1) || letters.contains("xx")) {
          throw createUnsupportedError(start, "The flag " + letter);
        }
      }
    }
    if (flags.group(3).equals(")")) {
      return parseAfterInlineFlags();
    }
    PatternFragment group = parseGroupBody(start).wrapInGroup("(?:");
    restore.run();
    return group;
  }

  /** Parses a group's body, and restores the flags at its end. */
  private PatternFragment parseScopedBody(int start) {
    Runnable restore = saveFlags();
    PatternFragment body = parseGroupBody(start);
    restore.run();
    return body;
  }

  private Runnable saveFlags() {
    boolean[] saved = {ignoreCase, dotAll, multiline, freeSpacing, namedGroupsOnly, lazyByDefault};
    return () -> {
      ignoreCase = saved[0];
      dotAll = saved[1];
      multiline = saved[2];
      freeSpacing = saved[3];
      namedGroupsOnly = saved[4];
      lazyByDefault = saved[5];
    };
  }

  private PatternFragment parseEscape(int start) {
    int letter = readCodePoint(start);
    if ("bBAzZGK".indexOf(letter) >= 0) {
      return PatternFragment.ofAnchor("\\" + (char) letter);
    }
    if (letter == 'R') {
      return new PatternFragment("(?>\\r\\n|[\\n-\\r\\x{85}\\x{2028}\\x{2029}])", 1, false, true);
    }
    if (letter == 'X') {
      return new PatternFragment("\\X", 1, false, true);
    }
    PatternFragment dialectFragment = parseDialectEscape(letter, start);
    if (dialectFragment != null) {
      return dialectFragment;
    }
    if (letter == 'k') {
      return createBackReference(parseGroupReference(start));
    }
    if (letter == 'g') {
      return createSubroutineCall(parseGroupReference(start), start);
    }
    position = start + 1;
    Matcher digits = consume(GROUP_NUMBER);
    if (digits != null) {
      return createBackReference(resolveGroupNumber(digits.group(), start));
    }
    CharSet set = parseEscapedClass(start);
    return set != null ? PatternFragment.of(set) : createLiteral(parseEscapedCharacter(start));
  }

  final PatternFragment createBackReference(int group) {
    return createBackReference(group, "", ignoreCase);
  }

  /** A subroutine call, which matches a group's pattern again. */
  PatternFragment createSubroutineCall(int group, int start) {
    return PatternFragment.ofReference("\\g<" + group + ">");
  }

  private int parseGroupReference(int start) {
    Matcher reference = consume(REFERENCE);
    if (reference == null) {
      throw createError(start, "Expected a group's name or number, as in \\k<name>.");
    }
    return resolveGroupNumber(getMatchedGroup(reference), start);
  }

  /** Resolves a group's name, absolute number or relative number. */
  final int resolveGroupNumber(String reference, int start) {
    if (!reference.matches("-?[0-9]{1,5}")) {
      Integer named = groupNumbersByName.get(reference);
      if (named == null) {
        throw createError(start, "No preceding group is named " + reference + ".");
      }
      return named;
    }
    int number = Integer.parseInt(reference);
    int group = number < 0 ? groupCount + 1 + number : number;
    if (number < 0 && group < 1) {
      throw createError(start, "This relative reference points before the first group.");
    }
    if (group > highestReference) {
      highestReference = group;
      highestReferenceIndex = start;
    }
    return group;
  }

  /** Parses a class escape after its backslash, or consumes nothing and returns null. */
  private @Nullable CharSet parseEscapedClass(int start) {
    int letter = readCodePoint(start);
    CharSet set = getShorthandClass(letter);
    if (set == null && (letter == 'p' || letter == 'P')) {
      Matcher name = consume(PROPERTY);
      if (name != null) {
        set =
            resolveProperty(name.group(2), start)
                .negateIf((letter == 'P') == name.group(1).isEmpty());
      }
    }
    if (set == null) {
      set = parseDialectClass(letter, start);
    }
    if (set == null) {
      position = start + 1;
    }
    return set;
  }

  /** Parses a character escape after its backslash. */
  private int parseEscapedCharacter(int start) {
    Matcher found = consume(BRACED);
    if (found != null) {
      return parseCodePoint(getMatchedGroup(found), found.group(1) != null ? 16 : 8, start);
    }
    if ((found = consume(OCTAL)) != null) {
      return parseAsciiCode(found.group(), 8, start);
    }
    if ((found = consume(CONTROL)) != null) {
      return found.group(1).charAt(0) & 0x1f;
    }
    int letter = readCodePoint(start);
    if (letter == 'x' && (found = consume(SHORT_HEX)) != null) {
      return parseAsciiCode(found.group(), 16, start);
    }
    int control = "abefnrt".indexOf(letter);
    if (control >= 0) {
      return "\7\b\33\f\n\r\t".charAt(control);
    }
    int character = isAsciiAlphanumeric(letter) ? parseDialectCharacter(letter, start) : letter;
    if (character < 0) {
      throw createUnsupportedError(start, "\\" + (char) letter + " in this form");
    }
    return character;
  }

  /** Reads one character, range, escape or named class within brackets. */
  final CharSet parseBracketItem(int bracketStart) {
    int start = position;
    CharSet set = parseClassInBrackets();
    if (set != null) {
      if (startsRange()) {
        throw createError(
            position, "A range cannot start at a class. For a plain hyphen, write \\-.");
      }
      return set;
    }
    int first = parseCharacterInBrackets(bracketStart);
    if (!startsRange()) {
      return createRange(first, first, start);
    }
    int hyphen = position++;
    if (parseClassInBrackets() != null) {
      throw createError(hyphen, "A range cannot end at a class. For a plain hyphen, write \\-.");
    }
    return createRange(first, parseCharacterInBrackets(bracketStart), start);
  }

  boolean startsRange() {
    return isLookingAt("-") && !isLookingAt("-]");
  }

  private @Nullable CharSet parseClassInBrackets() {
    int start = position;
    Matcher named = consume(NAMED_CLASS);
    if (named != null) {
      return getPosixClass(named.group(2), start).negateIf(!named.group(1).isEmpty());
    }
    CharSet set = consume("\\") ? parseEscapedClass(start) : null;
    position = set == null ? start : position;
    return set;
  }

  private int parseCharacterInBrackets(int bracketStart) {
    int start = position;
    int c = readCodePoint(bracketStart);
    return c == '\\' ? parseEscapedCharacter(start) : c;
  }

  final CharSet requireProperty(String name, int start) {
    CharSet set = CharSet.ofProperty(name);
    if (set == null) {
      throw createUnsupportedError(start, "The property " + name);
    }
    return set;
  }

  /** Group 1 if it has matched, else group 2. */
  static String getMatchedGroup(Matcher matcher) {
    return matcher.group(1) != null ? matcher.group(1) : matcher.group(2);
  }

  final RuleSyntaxException createUnsupportedError(int start, String construct) {
    return createError(
        start, construct + " is not supported in this dialect. Write the regex without it.");
  }
}
