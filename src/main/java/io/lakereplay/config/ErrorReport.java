package io.lakereplay.config;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.lakereplay.common.ErrorCode;
import io.lakereplay.common.LakeReplayException;
import java.io.IOException;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.common.KafkaException;

/**
 * An error as it leaves the process: on the terminal, in an HTTP response or in a state file. This
 * is the only place that turns an exception into text for users.
 *
 * @param message redacted, and without a stack trace
 */
public record ErrorReport(
    @JsonProperty("code") ErrorCode code, @JsonProperty("message") String message) {

  /** Reports the outermost {@link LakeReplayException} in the chain, or else the root cause. */
  public static ErrorReport of(Throwable error, SecretRedactor redactor) {
    List<Throwable> chain = ExceptionUtils.getThrowableList(error);
    for (Throwable cause : chain) {
      if (cause instanceof LakeReplayException reported) {
        return new ErrorReport(
            reported.getCode(), redactor.redact(String.valueOf(reported.getMessage())));
      }
    }
    return new ErrorReport(classifyChain(chain), redactor.redact(describeRootCause(chain)));
  }

  /** Prefers the message of an I/O error that adds a location to the root cause's message. */
  private static String describeRootCause(List<Throwable> chain) {
    Throwable root = chain.get(chain.size() - 1);
    String rootMessage = String.valueOf(root.getMessage());
    return chain.stream()
        .filter(cause -> cause instanceof IOException && cause.getCause() != null)
        .filter(cause -> !String.valueOf(cause.getCause()).equals(cause.getMessage()))
        .map(cause -> String.valueOf(cause.getMessage()))
        .filter(message -> message.contains(rootMessage))
        .findFirst()
        .orElseGet(() -> ExceptionUtils.getMessage(root));
  }

  private static ErrorCode classifyChain(List<Throwable> chain) {
    if (chain.stream().anyMatch(KafkaException.class::isInstance)) {
      return ErrorCode.KAFKA_ERROR;
    }
    // By name, because this package does not depend on Flink.
    if (chain.stream().anyMatch(e -> e.getClass().getName().startsWith("org.apache.flink."))) {
      return ErrorCode.FLINK_ERROR;
    }
    return chain.stream().anyMatch(IOException.class::isInstance)
        ? ErrorCode.STORAGE_ERROR
        : ErrorCode.INTERNAL_ERROR;
  }
}
