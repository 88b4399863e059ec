package io.lakereplay.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.testing.TestBroker;
import io.lakereplay.testing.TestCluster;
import io.lakereplay.testing.TestS3;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DistributionITCase {
  @TempDir Path home;

  @Test
  void testDistributionReplaysFromS3OutsideCheckout() throws Exception {
    Path archive;
    try (Stream<Path> targetFiles = Files.list(Path.of("target").toAbsolutePath())) {
      archive =
          targetFiles.filter(file -> file.toString().endsWith(".tar.gz")).findAny().orElseThrow();
    }
    Path installDirectory = Files.createDirectory(home.resolve("my tools"));
    runCommand(
        "tar",
        "-xzf",
        archive.toString(),
        "--strip-components=1",
        "-C",
        installDirectory.toString());
    assertThat(installDirectory.resolve("lake-replay-job.jar")).exists();
    Path link =
        Files.createSymbolicLink(home.resolve("link"), installDirectory.resolve("bin/lake-replay"));

    TestS3 s3 = TestS3.getSharedInstance();
    String lake = s3.uploadDirectory(Scenario.writeLake(home.resolve("lake"), 100));
    Scenario scenario = new Scenario(TestBroker.getShared(), lake, home.resolve("state"));
    scenario.flink.putAll(s3.getFlinkProperties());
    runCommand(
        link.toString(), "run", scenario.writeTo(home), "--state-dir=state", "--set=replaySpeed=0");
    scenario.assertEachOnceInOrder(100);
  }

  @Test
  void testJobJarExcludesProvidedAndUnusedClasses() throws IOException {
    List<String> excludedPrefixes =
        List.of(
            "org/apache/flink/runtime/",
            "org/apache/flink/api/",
            "org/apache/hadoop/",
            "org/slf4j/",
            "org/apache/log4j/",
            "scala/",
            "kafka/server/",
            "io/lakereplay/web/",
            "console/");
    try (JarFile jar = new JarFile(TestCluster.JOB_JAR)) {
      assertThat(jar.stream().map(JarEntry::getName))
          .contains(
              "org/apache/flink/connector/kafka/sink/KafkaSink.class",
              "META-INF/services/io.lakereplay.fs.RemoteStorageProvider")
          .noneMatch(name -> excludedPrefixes.stream().anyMatch(name::startsWith));
      assertThat(jar.getManifest().getMainAttributes().getValue("Class-Path")).isNullOrEmpty();
    }
  }

  private void runCommand(String... command) throws IOException, InterruptedException {
    Path output = home.resolve("output.txt");
    ProcessBuilder builder = new ProcessBuilder(command).directory(home.toFile());
    builder.environment().put("JAVA_OPTS", "-XX:TieredStopAtLevel=1");
    Process process = builder.redirectErrorStream(true).redirectOutput(output.toFile()).start();
    try {
      assertThat(process.waitFor(120, TimeUnit.SECONDS)).isTrue();
      assertThat(process.exitValue()).as(Files.readString(output)).isZero();
    } finally {
      process.destroyForcibly();
    }
  }
}
