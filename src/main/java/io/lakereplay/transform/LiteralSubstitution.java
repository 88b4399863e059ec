package io.lakereplay.transform;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakereplay.transform.common.Substitution;

/** Replaces every occurrence of a text, in linear time (Knuth, Morris and Pratt). */
final class LiteralSubstitution implements Substitution {
  private final byte[] pattern;
  private final byte[] replacement;

  /** For each matched length, the length that still matches after a mismatch. */
  private final int[] failureTable;

  LiteralSubstitution(String pattern, String replacement) {
    this.pattern = pattern.getBytes(UTF_8);
    this.replacement = replacement.getBytes(UTF_8);
    failureTable = new int[this.pattern.length];
    for (int i = 2; i < failureTable.length; i++) {
      failureTable[i] = advanceMatch(failureTable[i - 1], this.pattern[i - 1]);
    }
  }

  @Override
  public boolean findMatches(byte[] text, int from, int to, MatchListener listener) {
    boolean found = false;
    for (int end = findNextMatchEnd(text, from, to);
        end >= 0;
        end = findNextMatchEnd(text, end, to)) {
      listener.startMatch(end - pattern.length, end);
      listener.appendLiteral(replacement);
      found = true;
    }
    return found;
  }

  private int findNextMatchEnd(byte[] text, int from, int to) {
    byte first = pattern[0];
    int i = from;
    while (i < to) {
      while (i < to && text[i] != first) {
        i++;
      }
      int matched = 0;
      while (i < to && (matched = advanceMatch(matched, text[i++])) > 0) {
        if (matched == pattern.length) {
          return i;
        }
      }
    }
    return -1;
  }

  private int advanceMatch(int matched, byte next) {
    int length = matched;
    while (length > 0 && pattern[length] != next) {
      length = failureTable[length];
    }
    return pattern[length] == next ? length + 1 : 0;
  }
}
