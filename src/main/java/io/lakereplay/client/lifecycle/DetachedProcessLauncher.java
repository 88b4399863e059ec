package io.lakereplay.client.lifecycle;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakereplay.client.preflight.LaunchProgressListener;
import io.lakereplay.common.ErrorCode;
import io.lakereplay.common.JsonMapperFactory;
import io.lakereplay.common.NonRetriableException;
import io.lakereplay.common.ValidationException;
import io.lakereplay.config.ErrorReport;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Launches a replay in a child process, so that an embedded one outlives the caller. The request is
 * passed on standard input, because a process list would show the secrets in its arguments.
 */
public final class DetachedProcessLauncher {
  /** The hidden subcommand that the child runs. */
  public static final String COMMAND = "background";

  /** The line that the child prints once its job is submitted. */
  public static final String STARTED = "started";

  /** Starts each line of a note, so that no user text is taken for {@link #STARTED}. */
  public static final String NOTE_PREFIX = "note: ";

  private static final String MAIN_CLASS = "io.lakereplay.cli.LakeReplayCli";
  private static final int EXIT_REFUSED = 2;
  private static final Path SETSID = Path.of("/usr/bin/setsid");
  private static final ObjectMapper JSON = JsonMapperFactory.createMapper();

  /** The child's input. The Flink properties are needed to reach a remote state directory. */
  public record Request(
      @JsonProperty("stateDir") @Nullable String stateDir,
      @JsonProperty("flink") Map<String, String> flinkProperties,
      @JsonProperty("launch") LaunchRequest launchRequest) {
    public static Request readFrom(InputStream in) throws IOException {
      return JSON.readValue(in, Request.class);
    }
  }

  private DetachedProcessLauncher() {}

  /**
   * Returns once the job is submitted. Until then the replay's status shows the current step.
   *
   * @throws ValidationException or {@link NonRetriableException} with the child's error otherwise
   */
  public static void launchProcess(Request request, LaunchProgressListener listener)
      throws IOException, InterruptedException {
    Process process = new ProcessBuilder(buildCommandLine()).start();
    try (OutputStream in = process.getOutputStream()) {
      JSON.writeValue(in, request);
    }
    try (BufferedReader out = process.inputReader(UTF_8);
        BufferedReader err = process.errorReader(UTF_8)) {
      ErrorReport report = null;
      for (String line = out.readLine(); line != null; line = out.readLine()) {
        if (line.equals(STARTED)) {
          return;
        } else if (line.startsWith(NOTE_PREFIX)) {
          listener.onNote(line.substring(NOTE_PREFIX.length()));
        } else if (line.startsWith("{\"error\"")) {
          report = JSON.treeToValue(JSON.readTree(line).get("error"), ErrorReport.class);
        }
      }
      if (report == null) {
        // The JVM ended without a report, for example after an invalid option.
        report =
            new ErrorReport(
                ErrorCode.INTERNAL_ERROR, err.lines().collect(Collectors.joining("\n")));
      }
      throw process.waitFor() == EXIT_REFUSED
          ? new ValidationException(report.code(), "%s", report.message())
          : new NonRetriableException(report.code(), "%s", report.message());
    }
  }

  private static List<String> buildCommandLine() {
    List<String> command = new ArrayList<>();
    if (Files.isExecutable(SETSID)) {
      // In a new session, the child does not receive the terminal's SIGINT, which would pause it.
      command.addAll(List.of(SETSID.toString(), "--wait"));
    }
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), MAIN_CLASS, COMMAND, "--json"));
    return command;
  }
}
