package io.lakereplay.common;

import org.jspecify.annotations.Nullable;

/** Work that is refused before anything is written: exit code 2. */
public class ValidationException extends LakeReplayException {
  private static final long serialVersionUID = 1;

  public ValidationException(ErrorCode code, String template, @Nullable Object... parameters) {
    super(code, template, parameters);
  }
}
