package io.lakereplay.flink.topology;

import static io.lakereplay.flink.topology.RecordingScenario.createMessages;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.lakereplay.flink.fs.FileSystemInitializer;
import io.lakereplay.fs.Storage;
import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.testing.TestBroker;
import io.lakereplay.testing.TestS3;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yaml.snakeyaml.Yaml;

/**
 * The fixture is the lake and the state directory of a recording that release 0.1.0 paused at
 * parallelism 2, after 12 of the 120 messages of {@code createMessages(120, 3, 5)}. It was written
 * to S3, where locations are the same on every machine.
 */
class RecordingCompatibilityITCase {
  private static final Path FIXTURE = Path.of("src/test/resources/paused-recordings/0.1.0");
  private static final String TOPIC = "recording-0-1-0";
  private static final String BUCKET = "s3://recording-0-1-0";

  @Test
  void testResumesRecordingPausedByFirstRelease(@TempDir Path home) throws IOException {
    TestBroker broker = TestBroker.getShared();
    broker.createNamedTopic(TOPIC, 3, RecordingScenario.TOPIC_CONFIG);
    RecordingScenario scenario = new RecordingScenario(home, broker, TOPIC);
    scenario.sendMessages(createMessages(120, 3, 5));
    List<ArchivedRecord> expected = broker.readMessages(TOPIC);
    // These follow the run's end offsets, so the resume must not record them.
    scenario.sendMessages(createMessages(30, 3, 5));
    TestS3 s3 = TestS3.getSharedInstance();
    FileSystemInitializer.initialize(s3.getFlinkProperties());
    s3.putObject(BUCKET, new byte[0]);
    s3.uploadDirectory(FIXTURE, BUCKET);
    // The topic has the fixture's offsets, but another id.
    Storage.fromLocation(BUCKET)
        .deleteRecursively(
            "lake/default/Raw/Topic=" + TOPIC + "/_topic_id_v1_3OhHn4PzSJu0Q0owfMCQhg");
    Path jobFile =
        Files.writeString(
            home.resolve("job.yaml"),
            new Yaml()
                .dump(
                    Map.of(
                        "lake",
                        BUCKET + "/lake",
                        "parallelism",
                        3,
                        "kafka",
                        Map.of("bootstrap.servers", broker.getBootstrapServers()),
                        "flink",
                        s3.getFlinkProperties())));

    JsonNode summary =
        scenario
            .cli
            .run("resume", "r", "--job", jobFile, "--state-dir", BUCKET + "/state", "--json")
            .assertExitCode(0)
            .parseJson();

    assertThat(summary.get("sent").asInt()).isEqualTo(120);
    assertThat(scenario.readLake(BUCKET + "/lake")).isEqualTo(expected);
  }
}
