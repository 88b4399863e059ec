package io.lakereplay.cli;

import io.lakereplay.client.definition.JobConfigSource;
import io.lakereplay.config.SecretRedactor;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.ParseResult;

/**
 * Finds the redactor for a command line, so that no command has to ask for redaction. It covers the
 * job file ({@code JOB} or {@code --job}), the overrides, and the stored job of the replay {@code
 * NAME}.
 */
final class SecretRedactorResolver {
  private SecretRedactorResolver() {}

  /** Never throws, because the command reports invalid arguments itself. */
  static SecretRedactor resolveRedactor(ParseResult command, Map<String, String> environment) {
    CommonOptions options = CommonOptions.findIn(command);
    if (options == null) {
      return SecretRedactor.PATTERNS_ONLY;
    }
    String replayName = findParameter(command, "NAME", String.class);
    Path jobFile = command.matchedOptionValue("--job", findParameter(command, "JOB", Path.class));
    String deployment = command.matchedOptionValue("--name", replayName);
    SecretRedactor redactor = SecretRedactor.PATTERNS_ONLY;
    try {
      redactor =
          JobConfigSource.ofFile(jobFile, deployment, options.getOverrides())
              .createRedactor(environment);
      return replayName == null
          ? redactor
          : redactor.merge(resolveStoredRedactor(options, replayName, environment));
    } catch (IOException | RuntimeException e) {
      return redactor.withKeyPaths();
    }
  }

  /** A remote state directory is not read, because its file system is not initialized yet. */
  private static SecretRedactor resolveStoredRedactor(
      CommonOptions options, String replayName, Map<String, String> environment)
      throws IOException {
    return options.stateDir != null && options.stateDir.contains(":/")
        ? SecretRedactor.PATTERNS_ONLY.withKeyPaths()
        : options.openMetadataStore().getReplay(replayName).config().createRedactor(environment);
  }

  private static <T> @Nullable T findParameter(ParseResult command, String label, Class<T> type) {
    for (ArgSpec parameter : command.matchedPositionals()) {
      if (parameter.paramLabel().equals(label)) {
        return type.cast(parameter.getValue());
      }
    }
    return null;
  }
}
