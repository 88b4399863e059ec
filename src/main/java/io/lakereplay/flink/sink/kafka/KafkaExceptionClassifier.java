package io.lakereplay.flink.sink.kafka;

import io.lakereplay.common.ErrorCode;
import io.lakereplay.common.NonRetriableException;
import java.io.IOException;
import java.util.List;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** Distinguishes errors that Kafka will always return from those that a restart may overcome. */
final class KafkaExceptionClassifier {
  private record PermanentError(Class<? extends Throwable> type, String remedy) {}

  private static final List<PermanentError> PERMANENT_ERRORS =
      List.of(
          new PermanentError(RecordTooLargeException.class, "Raise the topic's max.message.bytes"),
          new PermanentError(RecordBatchTooLargeException.class, "Raise the topic's segment.bytes"),
          new PermanentError(
              InvalidTimestampException.class, "Raise the topic's message.timestamp limits"),
          new PermanentError(
              InvalidRecordException.class, "Change the topic so that it accepts such messages"),
          new PermanentError(AuthorizationException.class, "Grant this user the permission"),
          new PermanentError(
              AuthenticationException.class, "Check the sasl and ssl settings under kafka"),
          new PermanentError(InvalidTopicException.class, "Check the topic"),
          new PermanentError(UnsupportedVersionException.class, "Upgrade the broker"));

  private KafkaExceptionClassifier() {}

  /**
   * Returns an exception that restarts the job, or throws one that does not.
   *
   * @param subject what Kafka rejected, such as "the message at partition 1, offset 2"
   */
  static IOException classifyException(Exception exception, String subject) {
    for (PermanentError error : PERMANENT_ERRORS) {
      var cause = ExceptionUtils.findThrowable(exception, error.type());
      if (cause.isPresent()) {
        throw new SuppressRestartsException(
            new NonRetriableException(
                    ErrorCode.RECORD_REJECTED,
                    "Kafka rejected %s: %s\n%s, then resume.",
                    subject,
                    cause.get().getMessage(),
                    error.remedy())
                .withCause(exception));
      }
    }
    // The producer reports this error without its class.
    if (ExceptionUtils.findThrowableWithMessage(exception, "transaction.max.timeout.ms")
        .isPresent()) {
      throw new SuppressRestartsException(
          new NonRetriableException(
                  ErrorCode.KAFKA_ERROR,
                  "The broker's transaction.max.timeout.ms is below our transaction.timeout.ms. Set that under kafka to the broker's limit, then resume.")
              .withCause(exception));
    }
    return exception instanceof IOException retriable ? retriable : new IOException(exception);
  }
}
