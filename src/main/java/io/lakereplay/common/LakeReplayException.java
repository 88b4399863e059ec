package io.lakereplay.common;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * An error that is reported to the user: a code, and a message that names the cause and the fix.
 * The message never contains a payload.
 */
public abstract class LakeReplayException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final ErrorCode code;

  /** {@code template} is a {@link String#format} pattern, so user text belongs in a parameter. */
  LakeReplayException(ErrorCode code, String template, @Nullable Object... parameters) {
    super(String.format(Locale.ROOT, template, parameters));
    this.code = code;
  }

  public ErrorCode getCode() {
    return code;
  }

  /** Sets the cause and returns this exception. */
  public LakeReplayException withCause(Throwable cause) {
    initCause(cause);
    return this;
  }
}
