package io.lakereplay.client.preflight;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.testing.Cli;
import io.lakereplay.testing.Replayer;
import io.lakereplay.testing.TestBroker;
import io.lakereplay.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A rule that would not mask its target sends no unmasked value to a real broker. */
class RulePreflightITCase {
  private static final int RECORD_COUNT = 2000;
  private static final int CASE_VARIANT_OFFSET = 1501;

  private final String topic = TestBroker.newTopicName();
  @TempDir Path directory;
  private Replayer replayer;
  private Cli cli;

  @BeforeEach
  void writeLake() {
    cli = new Cli(directory);
    replayer = new Replayer(directory);
    replayer.lake.write(
        IntStream.range(0, RECORD_COUNT)
            .mapToObj(
                offset ->
                    TestLake.createRecord(
                        0,
                        offset,
                        1_719_859_200_000L + offset,
                        "k",
                        "{\"%s\":\"PRIVATE\"}"
                            .formatted(offset == CASE_VARIANT_OFFSET ? "Email" : "email")))
            .toList());
  }

  @Test
  void testMisspelledTargetIsRefusedByPlanAndRunAndShownByPreview() throws IOException {
    writeJob("REMOVE value.emial");
    String finding = "rule 1: REMOVE value.emial: the target is in none of the 2,000 sampled";

    for (String command : new String[] {"plan", "run"}) {
      assertThat(cli.run(command, "job.yaml").assertExitCode(2).err())
          .contains(finding, "value.email")
          .doesNotContain("PRIVATE");
    }
    assertThat(cli.run("preview", "job.yaml").assertExitCode(0).out())
        .contains("refused  " + finding);
    assertThat(TestBroker.awaitResult(replayer.broker.getAdmin().listTopics().names()))
        .doesNotContain(topic);
  }

  @Test
  void testCaseVariantOutsideSampleFailsRunBeforeItIsSent() throws IOException {
    writeJob("AT value.email SET TO x");

    assertThat(cli.run("run", "job.yaml").assertExitCode(1).err())
        .contains("offset " + CASE_VARIANT_OFFSET, "value.Email", "--set onError=skip");
    cli.run("resume", "job", "--set", "onError=skip").assertExitCode(0);

    assertThat(replayer.broker.readMessages(topic))
        .hasSizeGreaterThanOrEqualTo(RECORD_COUNT - 1)
        .allSatisfy(record -> assertThat(record.value()).asString().isEqualTo("{\"email\":\"x\"}"));
  }

  private void writeJob(String rule) throws IOException {
    Files.writeString(
        directory.resolve("job.yaml"),
        replayer.createJobYaml(topic, "replaySpeed: 0\ntransformations: [" + rule + "]"));
  }
}
