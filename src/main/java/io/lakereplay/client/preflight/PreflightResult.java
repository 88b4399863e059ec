package io.lakereplay.client.preflight;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import io.lakereplay.common.ErrorCode;
import io.lakereplay.common.ValidationException;
import java.util.List;

/** The result of one preflight check. The text of a refusal names the cause and the fix. */
public record PreflightResult(
    @JsonProperty("name") String name,
    @JsonProperty("verdict") Severity severity,
    @JsonProperty("text") String text) {

  /** Only {@link #REFUSED} prevents a replay from starting. */
  public enum Severity {
    OK("ok"),
    WARNING("warning"),
    NOT_MADE("not made"),
    REFUSED("refused");

    private final String label;

    Severity(String label) {
      this.label = label;
    }

    @JsonValue
    @Override
    public String toString() {
      return label;
    }
  }

  /** Throws a {@link ValidationException} with the text of every refusal, if there is one. */
  public static void throwIfRefused(List<PreflightResult> results) {
    List<String> refusals =
        results.stream().filter(PreflightResult::isRefusal).map(PreflightResult::text).toList();
    if (!refusals.isEmpty()) {
      throw new ValidationException(ErrorCode.PREFLIGHT_FAILED, "%s", String.join("\n", refusals));
    }
  }

  boolean isRefusal() {
    return severity == Severity.REFUSED;
  }

  public static PreflightResult ok(String name, String text) {
    return new PreflightResult(name, Severity.OK, text);
  }

  public static PreflightResult warning(String name, String text) {
    return new PreflightResult(name, Severity.WARNING, text);
  }

  public static PreflightResult refused(String name, String text) {
    return new PreflightResult(name, Severity.REFUSED, text);
  }

  static PreflightResult unauthorized(String name, String permission) {
    return new PreflightResult(
        name, Severity.NOT_MADE, "This user lacks the " + permission + " permission on the topic.");
  }
}
