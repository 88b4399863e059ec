package io.lakereplay.cli;

import io.lakereplay.client.lifecycle.JobLifecycleService;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "stop",
    description = "End a replay permanently.",
    footer = {"  lake-replay stop orders"})
final class StopCommand implements Callable<Integer> {
  @Parameters(paramLabel = "NAME", description = "The replay's name.")
  private String name = "";

  @Mixin private CommonOptions options = new CommonOptions();
  @Mixin private ReplayLookupOptions lookup = new ReplayLookupOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    JobLifecycleService lifecycle = lookup.openLifecycleService(options, name);
    ReplaySummary.create(lifecycle.getStore(), lifecycle.stopReplay(name))
        .printSummary(lifecycle.getStore(), options.json);
    return 0;
  }
}
