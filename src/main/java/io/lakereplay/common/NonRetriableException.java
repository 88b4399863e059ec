package io.lakereplay.common;

import org.jspecify.annotations.Nullable;

/**
 * A failure that a retry would repeat: exit code 1, and no restart. Transient failures are {@link
 * java.io.IOException}s.
 */
public final class NonRetriableException extends LakeReplayException {
  private static final long serialVersionUID = 1;

  public NonRetriableException(ErrorCode code, String template, @Nullable Object... parameters) {
    super(code, template, parameters);
  }
}
