package io.lakereplay.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.lakereplay.testing.Cli;
import io.lakereplay.testing.TestBroker;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** What an embedded replay's process exposes to its host, and how it handles a full disk. */
@EnabledOnOs(OS.LINUX)
class EmbeddedProcessITCase {
  private static final String TCP_LISTEN = "0A";
  private static final String TCP_ESTABLISHED = "01";

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path home;

  private Cli cli;
  private Scenario replay;

  @BeforeEach
  void setUp() {
    cli = new Cli(home);
    replay =
        new Scenario(
            TestBroker.getShared(),
            Scenario.writeLake(home.resolve("lake"), 12_000),
            cli.getStateDirectory());
  }

  @Test
  void testProcessListensOnNoPortAndItsStateIsPrivate() throws Exception {
    try (Cli.Running run = cli.start("run", replay.withExactlyOnce().writeTo(home))) {
      Scenario.waitUntil(() -> !replay.readCommitted().isEmpty());
      assertThat(getTcpSocketStates(run.process().pid()))
          .contains(TCP_ESTABLISHED)
          .doesNotContain(TCP_LISTEN);
      assertThat(getMode(cli.getStateDirectory().resolve(replay.name))).isEqualTo("rwx------");

      cli.run("pause", replay.name).assertExitCode(0);
      run.awaitExit().assertExitCode(3);
    }
    try (Stream<Path> tree = Files.walk(cli.getStateDirectory())) {
      List<Path> files = tree.toList();
      assertThat(files).anyMatch(file -> file.endsWith("_metadata"));
      assertThat(files)
          .allSatisfy(file -> assertThat(getMode(file)).as("%s", file).endsWith("------"));
    }
  }

  @Test
  void testFullStateDiskEndsRunWithoutRepeats() throws Exception {
    Path disk = Files.createDirectory(home.resolve("disk"));
    // A small tmpfs in a mount namespace that only the replay's process sees.
    List<String> onSmallDisk =
        List.of(
            "unshare",
            "-rm",
            "sh",
            "-c",
            "mount -t tmpfs -o size=2m tmpfs \"$0\" && exec \"$@\"",
            disk.toString());
    assumeTrue(canRun(onSmallDisk), "mount namespaces are not available");

    try (Cli.Running run =
        cli.wrapWith(onSmallDisk).start("run", replay.writeTo(home), "--state-dir", disk)) {
      Scenario.waitUntil(() -> replay.readCommitted().size() > 100);
      Path filler = Path.of("/proc/" + run.process().pid() + "/root" + disk, "filler");
      try (OutputStream out = Files.newOutputStream(filler)) {
        // The job frees space whenever it replaces a file.
        Scenario.waitUntil(() -> !tryWrite(out) && !run.process().isAlive());
      }
      assertThat(run.awaitExit().assertExitCode(1).err())
          .contains(disk.toString(), "No space left on device")
          .doesNotContain("\tat ", "log4j");
    }
    assertThat(replay.readCommitted().stream().map(Scenario::parseNumber)).doesNotHaveDuplicates();
  }

  private static boolean tryWrite(OutputStream out) {
    try {
      out.write(new byte[4 << 20]);
      return true;
    } catch (IOException full) {
      return false;
    }
  }

  private static boolean canRun(List<String> wrapper) throws InterruptedException {
    try {
      return new ProcessBuilder(Stream.concat(wrapper.stream(), Stream.of("true")).toList())
              .start()
              .waitFor()
          == 0;
    } catch (IOException notInstalled) {
      return false;
    }
  }

  private static String getMode(Path file) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
  }

  /** Joins the process's file descriptors with the kernel's socket tables by inode. */
  private static List<String> getTcpSocketStates(long pid) throws IOException {
    Path process = Path.of("/proc", String.valueOf(pid));
    Set<String> targets = new HashSet<>();
    try (Stream<Path> descriptors = Files.list(process.resolve("fd"))) {
      for (Path descriptor : descriptors.toList()) {
        try {
          targets.add(Files.readSymbolicLink(descriptor).toString());
        } catch (NoSuchFileException closed) {
          // The descriptor was closed after the listing.
        }
      }
    }
    List<String> states = new ArrayList<>();
    for (Path table : List.of(process.resolve("net/tcp"), process.resolve("net/tcp6"))) {
      for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
        String[] columns = line.strip().split("\\s+", -1);
        if (targets.contains("socket:[" + columns[9] + "]")) {
          states.add(columns[3]);
        }
      }
    }
    return states;
  }
}
