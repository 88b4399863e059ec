package io.lakereplay.transform.jslt;

import com.fasterxml.jackson.databind.node.DoubleNode;

/** A number that is a double in arithmetic, and keeps all of its digits if it is only copied. */
final class ExactNumber extends DoubleNode {
  private static final long serialVersionUID = 1;

  private final String text;

  ExactNumber(String text) {
    super(Double.parseDouble(text));
    this.text = text;
  }

  @Override
  public String asText() {
    return text;
  }

  @Override
  public String toString() {
    return text;
  }
}
