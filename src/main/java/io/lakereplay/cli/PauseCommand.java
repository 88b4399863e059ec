package io.lakereplay.cli;

import io.lakereplay.client.lifecycle.JobLifecycleService;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "pause",
    description = "Stop a replay at a savepoint, to resume it later.",
    footer = {"  lake-replay pause orders"})
final class PauseCommand implements Callable<Integer> {
  @Parameters(paramLabel = "NAME", description = "The replay's name.")
  private String name = "";

  @Mixin private CommonOptions options = new CommonOptions();
  @Mixin private ReplayLookupOptions lookup = new ReplayLookupOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    JobLifecycleService lifecycle = lookup.openLifecycleService(options, name);
    int exitCode =
        ForegroundJobRunner.reportResult(
            lifecycle.getStore(), lifecycle.pauseReplay(name), options.json);
    return exitCode == LakeReplayCli.EXIT_UNFINISHED ? 0 : exitCode;
  }
}
