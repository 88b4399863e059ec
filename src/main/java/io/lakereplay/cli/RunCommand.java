package io.lakereplay.cli;

import io.lakereplay.client.lifecycle.LaunchRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "run",
    description = "Replay a lake into Kafka. Ctrl-C pauses.",
    footer = {
      "  lake-replay run job.yaml --lake ./lake --bootstrap-servers localhost:9092",
      "  lake-replay run job.yaml --set replaySpeed=0 --parallelism 4",
      "  lake-replay run job.yaml --cluster http://localhost:8081 --detach"
    })
final class RunCommand implements Callable<Integer> {
  @Parameters(paramLabel = "JOB", description = "The job file.")
  private @Nullable Path jobFile;

  @Mixin private ForegroundJobRunner runner = new ForegroundJobRunner();
  @Mixin private JobOptions options = new JobOptions();

  @Override
  public Integer call() throws IOException, InterruptedException {
    return runner.runJob(
        new LaunchRequest(
            LaunchRequest.Mode.RUN,
            options.name,
            options.toConfigSource(jobFile),
            runner.cluster,
            null),
        options);
  }
}
