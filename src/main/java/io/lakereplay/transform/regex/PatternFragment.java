package io.lakereplay.transform.regex;

/**
 * A part of a normalized pattern.
 *
 * @param size the number of characters to match after counted quantifiers are expanded
 * @param mayBeEmpty whether it can match without consuming a character
 * @param repeatable false for an anchor
 */
record PatternFragment(String text, long size, boolean mayBeEmpty, boolean repeatable) {
  static final PatternFragment EMPTY = ofAnchor("");
  static final int UNBOUNDED = -1;

  static PatternFragment of(CharSet set) {
    return new PatternFragment(set.toString(), 1, false, true);
  }

  static PatternFragment ofAnchor(String text) {
    return new PatternFragment(text, 0, true, false);
  }

  /** A fragment that matches a text of unknown length, such as a back-reference. */
  static PatternFragment ofReference(String text) {
    return new PatternFragment(text, 1, true, true);
  }

  PatternFragment concatenate(PatternFragment next) {
    return new PatternFragment(
        text + next.text, size + next.size, mayBeEmpty && next.mayBeEmpty, true);
  }

  PatternFragment addAlternative(PatternFragment other) {
    return new PatternFragment(
        text + "|" + other.text, size + other.size, mayBeEmpty || other.mayBeEmpty, true);
  }

  /** Wraps this fragment in a group that starts with {@code opener}. */
  PatternFragment wrapInGroup(String opener) {
    return new PatternFragment(opener + text + ")", size, mayBeEmpty, true);
  }

  PatternFragment repeat(int min, int max, boolean lazy) {
    if (size == 0 && min > 1) {
      // Joni fails on (?:){2}, and a zero-width fragment matches twice if it matches once.
      return this;
    }
    // Joni reads {2}? as an optional {2}, and a fixed count has no lazy form anyway.
    String count = min == max ? min + "}" : min + "," + (max < 0 ? "" : max) + (lazy ? "}?" : "}");
    long copies = Math.max(1, Math.max(min, max));
    return new PatternFragment(
        "(?:" + text + "){" + count,
        Math.min(Integer.MAX_VALUE, size * copies),
        mayBeEmpty || min == 0,
        true);
  }
}
