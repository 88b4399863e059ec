package io.lakereplay.transform.common;

/** A syntax error in a rule. The message names the error and the fix. */
public final class RuleSyntaxException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The {@link #index} of an error that has no position. */
  public static final int NO_INDEX = -1;

  private final String text;
  private final int index;

  public RuleSyntaxException(String text, int index, String message) {
    super(message, null, false, false);
    this.text = text;
    this.index = Math.min(index, text.length());
  }

  /** The text that contains the error: a rule, a regex, a replacement or an expression. */
  public String getText() {
    return text;
  }

  /** The zero-based position of the error in {@link #text}. */
  public int getIndex() {
    return index;
  }
}
