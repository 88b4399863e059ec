package io.lakereplay.cli;

import static io.lakereplay.testing.TestLake.createRecord;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.lakereplay.metadata.RunDirectory;
import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.testing.Cli;
import io.lakereplay.testing.TestBroker;
import io.lakereplay.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Searches every state file and all output of real commands for secrets and masked keys. */
class SecretRedactionITCase {
  /** Every secret contains this text. */
  private static final String SECRET = "hunter";

  /** Every key contains this text, in each of its path segments. */
  private static final String KEY = "customer";

  private static final String CORRUPT_KEY = "{\"customer\": 7}/customer 8";

  @TempDir Path home;

  private final TestBroker broker = TestBroker.getShared();
  private final String topic = TestBroker.newTopicName();
  private Cli cli;
  private Path jobFile;
  private Path corruptFile;

  @BeforeEach
  void createLakeAndJob() throws IOException {
    List<ArchivedRecord> records = new ArrayList<>();
    for (String key : List.of("customer@example.com", "customer-2", CORRUPT_KEY)) {
      records.add(createRecord(0, records.size(), 1_719_859_200_000L, key, "{}"));
    }
    corruptFile =
        new TestLake(home.resolve("lake"), "orders").withKeyDirectories().write(records).get(2);
    Files.writeString(corruptFile, "not Avro");
    cli = new Cli(home).withEnvironmentVariable("PROXY_PASSWORD", "hunter-from-environment");
    jobFile =
        Files.writeString(
            home.resolve("job.yaml"),
            """
            lake: lake
            sourceTopic: orders
            destinationTopic: %s
            replaySpeed: 0
            hashSecret: hunter-hash
            transformations: [HASH key]
            kafka: {bootstrap.servers: '%s'}
            flink:
              fs.azure.account.key.filestore.dfs.core.windows.net: hunter-azure
              env.java.opts.all: -Dfs.s3a.access.key=hunter-option -Dx=1
              env.java.opts.taskmanager: -Dhttp.proxyPassword=${PROXY_PASSWORD}
              example.url: http://user:hunter/uri@127.0.0.1/path
            """
                .formatted(topic, broker.getBootstrapServers()));
  }

  @Test
  void testRunLeavesNoSecretOrKeyInStateOrOutput() throws IOException {
    String redactedPath = corruptFile.toString().replace(CORRUPT_KEY, "******");

    Cli.Result skipped =
        cli.run(
                "run",
                jobFile,
                "--json",
                "--set",
                "onDamagedFile=skip",
                "--set",
                "flink.example.sink=http://127.0.0.1/?sv=1&sig=hunter-signature")
            .assertExitCode(0);
    Cli.Result status = cli.run("status", "job").assertExitCode(0);
    Cli.Result failed = cli.run("run", jobFile, "--name", "failed");
    Cli.Result empty =
        cli.run(
            "run",
            jobFile,
            "--name",
            "empty",
            "--set",
            "sourceKeys=[none]",
            "--set",
            "toTimestamp=2020-01-01");

    assertThat(broker.sumEndOffsets(topic)).isGreaterThanOrEqualTo(2);
    assertThat(skipped.parseJson().at("/damagedFiles/0/file").asText()).isEqualTo(redactedPath);
    assertThat(status.out()).contains(redactedPath);
    assertThat(failed.exitCode()).isNotZero();
    assertThat(failed.err()).contains(redactedPath);
    assertThat(empty.assertExitCode(2).err()).contains("sourceKeys");
    assertThat(List.of(skipped, status, failed, empty).toString()).doesNotContain(SECRET, KEY);
    assertThat(cli.getStateDirectory().resolve("job/replay.log"))
        .content()
        .contains("Key=******/Start=");
    try (Stream<Path> files = Files.walk(cli.getStateDirectory())) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String content = Files.readString(file, ISO_8859_1);
        assertThat(content).as("%s", file).doesNotContain(SECRET);
        // These two are lists of lake files, which are of no use without their real paths.
        if (!file.endsWith(RunDirectory.MANIFEST) && !file.getParent().endsWith("damaged")) {
          assertThat(content).as("%s", file).doesNotContain(KEY);
        }
      }
    }
  }

  @Test
  void testPreviewWithoutKeyRulesNamesCorruptFileInFull() {
    Cli.Result masked = cli.run("preview", jobFile, "--json");
    Cli.Result unmasked = cli.run("preview", jobFile, "--set", "transformations=");

    JsonNode error = masked.parseJson().get("error");
    assertThat(error.get("code").asText()).isEqualTo("CORRUPT_FILE");
    assertThat(error.get("message").asText()).contains(corruptFile.getFileName().toString());
    assertThat(masked.toString()).doesNotContain(KEY);
    assertThat(unmasked.err()).contains(corruptFile.toString());
  }

  @Test
  void testErrorThatQuotesSecretIsRedacted() {
    Cli.Result quoted = cli.run("plan", jobFile, "--set", "replaySpeed=hunter-azure");
    Cli.Result stateDir = cli.run("status", "--state-dir", "file://user:hunter@/state");

    assertThat(quoted.assertExitCode(2).err())
        .contains("replaySpeed", "******")
        .doesNotContain(SECRET);
    assertThat(stateDir.assertExitCode(2).err()).contains("credentials").doesNotContain(SECRET);
  }
}
