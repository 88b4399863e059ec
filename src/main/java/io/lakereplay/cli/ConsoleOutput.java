package io.lakereplay.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import io.lakereplay.common.JsonMapperFactory;
import io.lakereplay.config.ErrorReport;
import io.lakereplay.config.SecretRedactor;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** The process's output, and the boundary at which it is redacted. */
final class ConsoleOutput {
  // Static like System.out and System.err, which they describe.
  private static volatile SecretRedactor redactor = SecretRedactor.PATTERNS_ONLY;
  private static volatile boolean hasPrintedJson;

  private ConsoleOutput() {}

  /** Runs {@code command} with its results, and all text sent to standard error, redacted. */
  static int runRedacted(SecretRedactor commandRedactor, IntSupplier command) {
    PrintStream previousErr = System.err;
    SecretRedactor previousRedactor = redactor;
    redactor = commandRedactor;
    hasPrintedJson = false;
    System.setErr(
        new PrintStream(previousErr, true) {
          /** In a subclass, {@code println} and {@code printStackTrace} call this too. */
          @Override
          public void print(@Nullable String text) {
            previousErr.print(commandRedactor.redact(String.valueOf(text)));
          }
        });
    try {
      return command.getAsInt();
    } finally {
      System.setErr(previousErr);
      redactor = previousRedactor;
    }
  }

  /** With {@code json}, the error is also the result, unless a result has been printed already. */
  static void printError(ErrorReport report, boolean json) {
    System.err.println(replaceControlCharacters(report.message()));
    if (json && !hasPrintedJson) {
      System.out.println(
          JsonMapperFactory.createMapper().valueToTree(Map.of("error", report)).toString());
    }
  }

  /** Whether the output is a terminal, so that lines can be coloured and redrawn. */
  @SuppressWarnings("SystemConsoleNull") // Console.isTerminal needs Java 22.
  static boolean isInteractive() {
    return System.console() != null && !"dumb".equals(System.getenv("TERM"));
  }

  /**
   * Replaces control characters, so that text from a lake or job file cannot control the terminal.
   */
  static String replaceControlCharacters(String text) {
    return text.replaceAll("[\\p{Cc}&&[^\\n\\t]]", "\uFFFD");
  }

  static void printLine(String text) {
    System.out.println(replaceControlCharacters(redactor.redactResult(text)));
  }

  static void printJson(Object value) throws JsonProcessingException {
    hasPrintedJson = true;
    SimpleModule redaction =
        new SimpleModule().addSerializer(String.class, new RedactingStringSerializer());
    System.out.println(
        JsonMapperFactory.createMapper().registerModule(redaction).writeValueAsString(value));
  }

  /** Prints rows with their columns aligned. */
  static void printTable(String indent, List<List<String>> rows) {
    List<Integer> widths = new ArrayList<>();
    for (List<String> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        if (i == widths.size()) {
          widths.add(0);
        }
        widths.set(i, Math.max(widths.get(i), row.get(i).length()));
      }
    }
    for (List<String> row : rows) {
      StringBuilder text = new StringBuilder(indent);
      for (int i = 0; i < row.size(); i++) {
        text.append(row.get(i)).append(" ".repeat(widths.get(i) - row.get(i).length() + 2));
      }
      printLine(text.toString().stripTrailing());
    }
  }

  /** Redacts before JSON escaping, which would hide a secret, and keeps the document valid. */
  private static final class RedactingStringSerializer extends JsonSerializer<String> {
    @Override
    public void serialize(String text, JsonGenerator generator, SerializerProvider provider)
        throws IOException {
      generator.writeString(redactor.redactResult(text));
    }
  }
}
