package io.lakereplay.config;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.common.ErrorCode;
import io.lakereplay.common.NonRetriableException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.ExecutionException;
import org.apache.flink.util.FlinkException;
import org.apache.kafka.common.config.ConfigException;
import org.junit.jupiter.api.Test;

class ErrorReportTest {
  private final SecretRedactor redactor = SecretRedactor.of(Jobs.parseJob("hashSecret: hunter2"));

  @Test
  void testWrappedExceptionKeepsCodeAndLosesSecret() {
    Throwable error =
        new NonRetriableException(ErrorCode.RULE_ERROR, "bad %s", "hunter2")
            .withCause(new IOException("detail"));

    assertThat(ErrorReport.of(new ExecutionException(error), redactor))
        .isEqualTo(new ErrorReport(ErrorCode.RULE_ERROR, "bad ******"));
  }

  @Test
  void testLibraryExceptionIsClassifiedAndRedacted() {
    assertThat(ErrorReport.of(new RuntimeException(new ConfigException("hunter2")), redactor))
        .isEqualTo(new ErrorReport(ErrorCode.KAFKA_ERROR, "ConfigException: ******"));
    assertThat(ErrorReport.of(new FlinkException("x"), redactor).code())
        .isEqualTo(ErrorCode.FLINK_ERROR);
    assertThat(ErrorReport.of(new IllegalStateException(), redactor).code())
        .isEqualTo(ErrorCode.INTERNAL_ERROR);
  }

  @Test
  void testIoErrorKeepsLocation() {
    IOException error = new IOException("/state/a: disk full", new IOException("disk full"));

    assertThat(ErrorReport.of(new UncheckedIOException(error), redactor))
        .isEqualTo(new ErrorReport(ErrorCode.STORAGE_ERROR, "/state/a: disk full"));
  }
}
