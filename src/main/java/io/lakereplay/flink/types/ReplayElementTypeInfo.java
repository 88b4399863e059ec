package io.lakereplay.flink.types;

import io.lakereplay.flink.common.ReplayElement;

/** The type of a replay's stream elements. */
public final class ReplayElementTypeInfo extends ImmutableTypeInfo<ReplayElement> {
  private static final long serialVersionUID = 1;

  public ReplayElementTypeInfo() {
    super(ReplayElement.class, new ReplayElementSerializer());
  }
}
