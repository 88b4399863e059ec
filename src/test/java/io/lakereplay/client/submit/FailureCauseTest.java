package io.lakereplay.client.submit;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.common.ErrorCode;
import io.lakereplay.common.NonRetriableException;
import java.io.IOException;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.runtime.JobException;
import org.apache.flink.util.SerializedThrowable;
import org.junit.jupiter.api.Test;

class FailureCauseTest {
  private static final String RETRIES_EXHAUSTED =
      "Recovery is suppressed by ExponentialDelayRestartBackoffTimeStrategy";

  /** Describes the exception in each form in which Flink delivers it. */
  private static List<String> describeAllForms(Throwable exception) {
    SerializedThrowable serialized = new SerializedThrowable(exception);
    return List.of(
        FailureCause.fromException(exception).describe(),
        FailureCause.fromException(serialized).describe(),
        FailureCause.fromException(new SerializedThrowable(new IOException(serialized))).describe(),
        FailureCause.fromStackTrace(ExceptionUtils.getStackTrace(exception)).describe(),
        FailureCause.fromStackTrace(ExceptionUtils.getStackTrace(serialized)).describe());
  }

  @Test
  void testOwnExceptionIsPreferredToRootCause() {
    Throwable own =
        new NonRetriableException(ErrorCode.RULE_ERROR, "Two lines.\nDo this.")
            .withCause(new IOException("inner"));
    assertThat(describeAllForms(new IOException("outer", own)))
        .containsOnly("Two lines.\nDo this.");
  }

  @Test
  void testRootCauseIsUsedOtherwise() {
    assertThat(describeAllForms(new IllegalStateException("outer", new IOException("disk full"))))
        .containsOnly("IOException: disk full");
    assertThat(describeAllForms(new JobException(RETRIES_EXHAUSTED, new IOException())))
        .containsOnly("Gave up after retrying. IOException");
  }

  @Test
  void testGlobalRestartIsReplacedByItsCauseInHistory() {
    FailureCause restart =
        FailureCause.fromStackTrace(
            "org.apache.flink.runtime.JobException: "
                + RETRIES_EXHAUSTED
                + "\n\tat a.B.c(B.java:1)\n"
                + "Caused by: io.lakereplay.flink.source.enumerator.GlobalRestartException: Subtask 0 failed\n");
    assertThat(restart.isGlobalRestart()).isTrue();
    List<FailureCause> history =
        List.of(
            restart,
            FailureCause.fromException(new IOException("newer")),
            FailureCause.fromException(new IOException("older")));
    assertThat(restart.resolveGlobalRestart(history).describe())
        .isEqualTo("Gave up after retrying. IOException: newer");
  }
}
