package io.lakereplay.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Runs {@code ./lake-replay} as a user does: as a process, with its own home and state directory.
 */
public final class Cli {
  public static final Path LAUNCHER = Path.of("lake-replay").toAbsolutePath();

  /** A command's exit code and output. */
  public record Result(int exitCode, String out, String err) {
    /** The standard output as JSON. */
    public JsonNode parseJson() {
      try {
        return new ObjectMapper().readTree(out);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    /** Fails the test, showing the output, unless the command ended with this code. */
    public Result assertExitCode(int code) {
      if (exitCode != code) {
        throw new AssertionError("Expected exit code " + code + ": " + this);
      }
      return this;
    }
  }

  /** A command that is still running. Closing kills it. */
  public record Running(Process process, Path out, Path err) implements AutoCloseable {
    public Result awaitExit() {
      try {
        if (!process.waitFor(120, TimeUnit.SECONDS)) {
          close();
          throw new AssertionError("The command did not end: " + Files.readString(err));
        }
        return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
      } catch (IOException | InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }

    @Override
    public void close() {
      process.destroyForcibly().onExit().join();
    }
  }

  private final Path home;
  private Path launcher = LAUNCHER;
  private List<String> wrapper = List.of();
  private final Map<String, String> environment = new HashMap<>();

  /** {@code home} is the working directory too. */
  public Cli(Path home) {
    this.home = home;
    withJavaOptions("-Xmx512m -XX:TieredStopAtLevel=1");
  }

  public Cli withJavaOptions(String options) {
    return withEnvironmentVariable("JAVA_OPTS", options + " -Duser.home=" + home);
  }

  public Cli withEnvironmentVariable(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /** Runs another build's {@code lake-replay} script. */
  public Cli useLauncher(Path script) {
    launcher = script;
    return this;
  }

  /** Runs each command as the last arguments of {@code command}, which must exec it. */
  public Cli wrapWith(List<String> command) {
    wrapper = command;
    return this;
  }

  /** The default state directory. */
  public Path getStateDirectory() {
    return home.resolve(".lake-replay");
  }

  public Result run(Object... arguments) {
    return start(arguments).awaitExit();
  }

  public Running start(Object... arguments) {
    List<String> command = new ArrayList<>(wrapper);
    command.add(launcher.toString());
    for (Object argument : arguments) {
      command.add(argument.toString());
    }
    try {
      Path out = Files.createTempFile(home, "out", ".txt");
      Path err = Files.createTempFile(home, "err", ".txt");
      ProcessBuilder builder =
          new ProcessBuilder(command)
              .directory(home.toFile())
              .redirectOutput(out.toFile())
              .redirectError(err.toFile());
      builder.environment().putAll(environment);
      return new Running(builder.start(), out, err);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
