package io.lakereplay.cli;

import io.lakereplay.client.lifecycle.LaunchRequest;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "restart",
    description = "Stop a replay and start a new run of it.",
    footer = {
      "  lake-replay restart orders",
      "  lake-replay restart orders --set destinationTopic=orders-2"
    })
final class RestartCommand implements Callable<Integer> {
  @Parameters(paramLabel = "NAME", description = "The replay's name.")
  private String name = "";

  @Mixin private ForegroundJobRunner runner = new ForegroundJobRunner();
  @Mixin private JobOptions options = new JobOptions();
  @Mixin private ReplayLookupOptions lookup = new ReplayLookupOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    LaunchRequest request =
        new LaunchRequest(
            LaunchRequest.Mode.RESTART,
            name,
            lookup.getOverrides(options, name),
            runner.cluster,
            null);
    return runner.runJob(request, options);
  }
}
