package io.lakereplay.config;

import java.io.Serializable;

/** Text that must not be printed. */
public record Secret(String text) implements Serializable {
  @Override
  public String toString() {
    return "******";
  }
}
