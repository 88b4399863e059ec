package io.lakereplay.cli;

import io.lakereplay.common.ErrorCode;
import io.lakereplay.common.NonRetriableException;
import io.lakereplay.demo.Demo;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/**
 * Runs the common commands once on the demo's data. The launcher makes the JVM write the loaded
 * classes to a class data sharing archive, which later starts map into memory.
 */
@Command(
    name = "warm-up",
    description = "Make later commands start faster. A checkout's build does it by itself.",
    footer = "  lake-replay warm-up")
final class WarmUpCommand implements Callable<Integer> {

  @Override
  public Integer call() throws IOException {
    try (Demo demo = Demo.start()) {
      String jobFile = demo.getJobFile().toString();
      List<String> flags =
          new ArrayList<>(List.of("--state-dir", demo.getStateDirectory().toString()));
      demo.getOverrides()
          .forEach((key, value) -> flags.addAll(List.of("--set", key + "=" + value)));
      runCommand(List.of(), "--help");
      runCommand(flags, "ls");
      runCommand(flags, "preview", jobFile);
      runCommand(flags, "run", jobFile, "--set", "replaySpeed=10000");
      runCommand(flags, "plan", jobFile);
      runCommand(flags, "verify", "demo");
      runCommand(flags, "restart", "demo", "--set", "replaySpeed=0", "--json");
      runCommand(flags, "status");
    }
    return 0;
  }

  private static void runCommand(List<String> flags, String... command) {
    List<String> arguments = new ArrayList<>(List.of(command));
    arguments.addAll(flags);
    if (LakeReplayCli.execute(arguments.toArray(String[]::new)) != 0) {
      throw new NonRetriableException(
          ErrorCode.INTERNAL_ERROR, "The warm-up command %s failed.", command[0]);
    }
  }
}
