package io.lakereplay.record;

/** The counters of the rules over a stream of records. It has a single writer thread. */
public final class TransformCounters {
  /** Per rule, the messages that it changed or, for a filter, dropped. */
  public final long[] hits;

  /** Per rule, the hits in which {@code SET TO} added a field instead of overwriting one. */
  public final long[] created;

  /** Messages that a filter dropped. */
  public long filtered;

  /** Messages dropped under {@code onError: skip}. */
  public long skipped;

  /** Messages sent with a rule omitted under {@code onError: pass}. */
  public long passed;

  public TransformCounters(int ruleCount) {
    hits = new long[ruleCount];
    created = new long[ruleCount];
  }
}
