package io.lakereplay.cli;

import io.lakereplay.client.lifecycle.JobLifecycleService;
import io.lakereplay.client.lifecycle.ReplayStatus;
import io.lakereplay.config.ErrorReport;
import io.lakereplay.config.SecretRedactor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "status",
    description = "Show one replay, or list them all.",
    footer = {"  lake-replay status", "  lake-replay status orders --json"})
final class StatusCommand implements Callable<Integer> {
  @Parameters(paramLabel = "NAME", arity = "0..1", description = "The replay's name.")
  private @Nullable String name;

  @Mixin private CommonOptions options = new CommonOptions();
  @Mixin private ReplayLookupOptions lookup = new ReplayLookupOptions();

  @Override
  public Integer call() throws IOException {
    JobLifecycleService lifecycle = lookup.openLifecycleService(options, name);
    if (name != null) {
      ReplayStatus status = lifecycle.getStatus(name);
      ReplaySummary.create(lifecycle.getStore(), status)
          .printSummary(lifecycle.getStore(), options.json);
      if (!options.json && !status.state().isActive() && status.reason() != null) {
        ConsoleOutput.printLine(status.reason());
      }
    } else if (options.json) {
      ConsoleOutput.printJson(listStatuses(lifecycle));
    } else {
      printTable(listStatuses(lifecycle));
    }
    return 0;
  }

  /** Reports each unreadable replay on standard error, so that it does not hide the others. */
  private static List<ReplayStatus> listStatuses(JobLifecycleService lifecycle) throws IOException {
    return lifecycle.listStatuses(
        (replayName, e) ->
            System.err.println(
                ConsoleOutput.replaceControlCharacters(
                    replayName
                        + ": "
                        + ErrorReport.of(e, SecretRedactor.PATTERNS_ONLY).message())));
  }

  private static void printTable(List<ReplayStatus> statuses) {
    if (statuses.isEmpty()) {
      ConsoleOutput.printLine("No replays yet. Start one with: lake-replay run JOB");
      return;
    }
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("NAME", "STATE", "PROGRESS", "SENT", "STARTED", "WHERE"));
    for (ReplayStatus status : statuses) {
      rows.add(
          List.of(
              status.name(),
              status.state().toString(),
              UnitFormatter.formatPercent(status.progress()),
              UnitFormatter.formatCount(status.sent()),
              UnitFormatter.formatTimestamp(status.startedAt() / 1000 * 1000),
              Objects.requireNonNullElse(status.cluster(), "embedded")));
    }
    ConsoleOutput.printTable("", rows);
  }
}
