package io.lakereplay.transform.regex;

/** A compiled pattern. */
interface Engine {

  /** Starts to search the valid UTF-8 between {@code from} and {@code to}. */
  Search startSearch(byte[] text, int from, int to);

  /** A search in one text. Positions count bytes from the text's start. */
  interface Search {

    /** Finds the first match at or after {@code position}. */
    boolean find(int position);

    /**
     * The start of a group of the last match; negative if it is unmatched. Group 0 is the whole
     * match.
     */
    int getGroupStart(int group);

    int getGroupEnd(int group);
  }
}
