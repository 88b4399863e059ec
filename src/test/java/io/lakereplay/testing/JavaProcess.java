package io.lakereplay.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;

/**
 * A JVM that a test starts. Its output goes to a file, and it ends with the test's JVM at the
 * latest.
 */
public final class JavaProcess implements AutoCloseable {
  /** For a process that lives for seconds. */
  public static final List<String> QUICK_START =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms128m");

  private final Process process;
  private final Path outputFile;

  public JavaProcess(Path outputFile, Map<String, String> environment, List<String> arguments)
      throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(arguments);
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(outputFile.toFile());
    builder.environment().putAll(environment);
    this.outputFile = outputFile;
    this.process = builder.start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
  }

  /** Waits until the check passes without throwing, and fails with the output if the JVM ends. */
  public void awaitReady(Callable<Boolean> check) {
    Awaitility.await()
        .atMost(Duration.ofSeconds(90))
        .ignoreExceptionsInstanceOf(IOException.class)
        .failFast(
            () -> {
              if (!process.isAlive()) {
                throw new AssertionError("The process ended:\n" + readOutput());
              }
            })
        .until(check);
  }

  public int awaitExitCode() throws InterruptedException {
    if (!process.waitFor(120, TimeUnit.SECONDS)) {
      close();
      throw new AssertionError("The process did not end:\n" + readOutput());
    }
    return process.exitValue();
  }

  public String readOutput() {
    try {
      return new String(Files.readAllBytes(outputFile), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** {@code kill -9}. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
