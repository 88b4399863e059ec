package io.lakereplay.transform.regex;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.lakereplay.transform.common.RuleSyntaxException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/** RE2/J, whose search time is proportional to the text's length times the pattern's size. */
final class LinearEngine implements Engine {
  /** RE2/J cannot be interrupted, so it runs only patterns that are fast on a large text. */
  static final int MAX_SIZE = 300;

  static final int MAX_COUNT = 1000;

  /** RE2/J expands counted quantifiers, and would run out of memory on nested ones. */
  private static final long MAX_EXPANDED_SIZE = 100_000;

  private static final Pattern TOKEN =
      Pattern.compile("(?s)\\\\.|\\[\\^?\\]?(?:\\\\.|[^\\]])*\\]|\\{(?:\\d*,)?(\\d{1,4}),?\\}|.");

  private final Pattern pattern;

  private LinearEngine(Pattern pattern) {
    this.pattern = pattern;
  }

  static LinearEngine compileLongestMatch(String normalizedPattern) {
    // RE2/J 1.7 treats [Aa] as a case-folded A, and then merges it with a literal A in
    // Ab|[Aa]. A third member, which no valid text contains, prevents that.
    String sets = normalizedPattern.replace("]", "\\x{d800}]");
    return new LinearEngine(Pattern.compile(sets, Pattern.LONGEST_MATCH));
  }

  /** A pattern in RE2's own syntax. */
  static LinearEngine compileRe2Syntax(String pattern) {
    checkSize(pattern);
    try {
      return new LinearEngine(Pattern.compile(pattern));
    } catch (PatternSyntaxException e) {
      throw new RuleSyntaxException(
          pattern,
          e.getPattern().equals(pattern)
              ? RuleSyntaxException.NO_INDEX
              : pattern.indexOf(e.getPattern()),
          "The match pattern is not valid RE2 syntax, which has no look-around or back-references: "
              + e.getDescription()
              + ".");
    }
  }

  private static void checkSize(String pattern) {
    Deque<Long> enclosingSizes = new ArrayDeque<>();
    long size = 0;
    long lastAtomSize = 0;
    for (Matcher token = TOKEN.matcher(pattern); token.find(); ) {
      if (token.group().equals("(")) {
        enclosingSizes.push(size);
        size = 0;
      } else if (token.group().equals(")") && !enclosingSizes.isEmpty()) {
        lastAtomSize = size;
        size += enclosingSizes.pop();
      } else if (token.group(1) != null) {
        size += lastAtomSize * Math.max(0, Integer.parseInt(token.group(1)) - 1);
      } else {
        lastAtomSize = 1;
        size++;
      }
      if (size > MAX_EXPANDED_SIZE) {
        throw new RuleSyntaxException(
            pattern, token.start(), "The match pattern is too large. Use + or smaller counts.");
      }
    }
  }

  Pattern getPattern() {
    return pattern;
  }

  @Override
  public Search startSearch(byte[] text, int from, int to) {
    Matcher matcher = pattern.matcher(Arrays.copyOfRange(text, from, to));
    return new Search() {
      @Override
      public boolean find(int position) {
        return matcher.find(position);
      }

      @Override
      public int getGroupStart(int group) {
        return matcher.start(group);
      }

      @Override
      public int getGroupEnd(int group) {
        return matcher.end(group);
      }
    };
  }
}
