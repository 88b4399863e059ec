package io.lakereplay.transform.common;

/**
 * A rule cannot be applied to one record. The message gives the reason and contains no record data.
 * It has no cause, because libraries quote their input, and no stack trace, because {@code onError:
 * skip} may throw one per record.
 */
public final class RuleEvaluationException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public RuleEvaluationException(String reason) {
    super(reason, null, false, false);
  }
}
