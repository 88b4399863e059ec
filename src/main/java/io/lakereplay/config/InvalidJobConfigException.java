package io.lakereplay.config;

import static java.util.stream.Collectors.joining;

import io.lakereplay.common.ErrorCode;
import io.lakereplay.common.ValidationException;
import java.util.List;

/** Every error in a job's settings. The message has one {@code file:line: text} for each. */
public final class InvalidJobConfigException extends ValidationException {
  private static final long serialVersionUID = 1;
  private static final int MAX_LISTED_ERRORS = 50;

  private final transient List<ConfigError> errors;

  InvalidJobConfigException(String origin, List<ConfigError> errors) {
    super(ErrorCode.INVALID_CONFIG, "%s", formatErrors(origin, errors));
    this.errors = List.copyOf(errors);
  }

  InvalidJobConfigException(String origin, int line, String message) {
    this(origin, List.of(new ConfigError(line, 0, message)));
  }

  public List<ConfigError> getErrors() {
    return errors;
  }

  private static String formatErrors(String origin, List<ConfigError> errors) {
    String listed =
        errors.stream()
            .limit(MAX_LISTED_ERRORS)
            .map(
                error ->
                    (error.line() > 0 ? origin + ":" + error.line() + ": " : "") + error.message())
            .collect(joining("\n"));
    int omittedCount = errors.size() - MAX_LISTED_ERRORS;
    return omittedCount > 0 ? listed + "\n... and " + omittedCount + " more" : listed;
  }
}
