package io.lakereplay.pacing;

import java.io.Serializable;

/** The part of a gap that the clock skips: event time jumps from {@code from} to {@code to}. */
public record SkippedInterval(long from, long to) implements Serializable {
  public long getDurationMillis() {
    return to - from;
  }
}
