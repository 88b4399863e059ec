package io.lakereplay.transform.common;

/** Finds the matches of a pattern in a text, and produces the replacement of each. */
public interface Substitution {
  /**
   * Reports the non-overlapping matches between {@code from} and {@code to} in ascending order.
   *
   * @param text valid UTF-8 between {@code from} and {@code to}
   * @return whether there was a match
   */
  boolean findMatches(byte[] text, int from, int to, MatchListener listener);

  /** The maximum number of matches that are replaced in one text. */
  default int getMatchLimit() {
    return Integer.MAX_VALUE;
  }

  /** Receives each match, followed by the parts of its replacement. Indexes are in the text. */
  interface MatchListener {
    void startMatch(int from, int to);

    /** Appends a range of the text, so that a captured group keeps its escapes. */
    void appendGroup(int from, int to);

    void appendLiteral(byte[] literal);
  }
}
