package io.lakereplay.client.definition;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakereplay.common.JsonMapperFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JobConfigSourceTest {
  private static final String PATH = "Key=ann/Start=2024-07-01";

  @TempDir Path directory;

  @Test
  void testStoredJsonNamesAreStable() throws IOException {
    ObjectMapper mapper = JsonMapperFactory.createMapper();
    JsonNode stored =
        mapper.readTree(
            """
            {"kind": "replay", "jobFile": "a.yaml", "jobText": "name: a", "deployment": "d",
             "workingDirectory": "/", "settings": {"replaySpeed": "0"}, "withheld": ["hashSecret"]}
            """);

    JsonNode written = mapper.valueToTree(mapper.treeToValue(stored, JobConfigSource.class));

    assertThat(written).isEqualTo(stored);
  }

  @Test
  void testRedactorOfInvalidJobKnowsItsSecrets() throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("job.yaml"),
            "replaySpeed: x\nhashSecret: ${A}\nkafka: {ssl.key.password: '${UNSET}'}");
    JobConfigSource source =
        JobConfigSource.ofFile(file, null, Map.of("flink.s3.secret-key", "bb"));

    assertThat(source.createRedactor(Map.of("A", "aa")).redact("aa bb " + PATH))
        .isEqualTo("****** ****** " + PATH);
  }

  @Test
  void testRedactorOfStoredJobSurvivesCorruptJobFile() throws IOException {
    Path file = Files.writeString(directory.resolve("job.yaml"), "hashSecret: ${A}");
    JobConfigSource stored = JobConfigSource.ofFile(file, null, Map.of()).withoutSecrets();
    Files.writeString(file, "[not: YAML");

    assertThat(stored.createRedactor(Map.of("A", "aa")).redact("aa -Dpassword=bb " + PATH))
        .isEqualTo("****** -Dpassword=****** Key=******/Start=2024-07-01");
  }
}
