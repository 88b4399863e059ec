package io.lakereplay.client.lifecycle;

import static io.lakereplay.client.lifecycle.LifecycleTestData.NOW;
import static io.lakereplay.client.lifecycle.LifecycleTestData.createAttempt;
import static io.lakereplay.client.lifecycle.LifecycleTestData.createHeartbeat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakereplay.client.definition.JobConfigSource;
import io.lakereplay.client.lifecycle.AttemptMetadata.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JobMetadataStoreTest {
  @TempDir Path directory;
  private JobMetadataStore store;

  @BeforeEach
  void setUp() {
    store = new JobMetadataStore(directory.toString());
  }

  @Property(tries = 300, seed = "1")
  void testNameCannotTraversePathOrCollide(@ForAll String name) {
    assertThat(JobMetadataStore.toDirectoryName("../" + name))
        .matches("[\\w~][\\w.~-]{0,99}")
        .isNotEqualTo(JobMetadataStore.toDirectoryName("..-" + name));
  }

  @Test
  void testVersion2FieldNamesAreStable() throws IOException {
    JobMetadata written = writeReplay("orders", ReplayState.PAUSED, true);
    ObjectMapper json = new ObjectMapper();
    var stored = json.readTree(directory.resolve("orders/replay.json").toFile());
    assertThat(stored.fieldNames())
        .toIterable()
        .containsExactly("version", "name", "order", "attempts");
    assertThat(stored.get("version").asInt()).isEqualTo(2);
    assertThat(stored.at("/attempts/0"))
        .isEqualTo(
            json.readTree(
                """
                {"id": "a", "run": "run-1-0", "restoredFrom": null, "phase": "submitted", "step": null,
                 "submission": {"jobId": "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "startedAt": 1719835200000,
                   "owner": {"host": "other-host", "pid": 1, "since": 1}, "cluster": null,
                   "applicationMode": false, "requestedSavepoint": null, "upgraded": false},
                 "outcome": {"state": "paused", "reason": null, "at": 1719835200000, "savepoint": null,
                   "committedCheckpoint": 6, "clean": true}}
                """));
    assertThat(store.getReplay("orders")).isEqualTo(written);
  }

  @Test
  void testVersion1IsUpgradedToHistory() throws IOException {
    JobMetadata metadata =
        new JobMetadataStore("src/test/resources/paused-replays/0.1.0/state")
            .getReplay("fixture-0-1-0");
    AttemptMetadata attempt = metadata.getCurrentAttempt();
    assertThat(attempt.id()).isEqualTo("5ffbb3f0-0a74-4f1b-a5ae-da9b471c6541");
    assertThat(attempt.run()).isEqualTo("run-1799183806093-7f46df52");
    assertThat(attempt.submission().jobId()).isEqualTo("8b78ba4014fd5af3166e7f1413d3ecf0");
    assertThat(attempt.outcome())
        .isEqualTo(new Outcome(ReplayState.PAUSED, null, 1799183810106L, null, 0, true));

    store.writeReplay(metadata);
    assertThat(store.getReplay("fixture-0-1-0")).isEqualTo(metadata);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{\"version\": 2, \"na",
        "[]",
        "{}",
        "{\"version\": 1}",
        "{\"version\": 2}",
        "{\"version\": 3}",
        "\0\0\0\0"
      })
  void testUnreadableReplayDoesNotHideOthers(String content) throws IOException {
    writeReplay("orders", ReplayState.PAUSED, true);
    store.getStorage().writeFile("broken/replay.json", out -> out.write(content.getBytes(UTF_8)));

    List<String> errors = new ArrayList<>();
    assertThat(new JobLifecycleService(store).listStatuses((name, e) -> errors.add(e.getMessage())))
        .extracting(ReplayStatus::name)
        .containsExactly("orders");
    assertThat(errors).singleElement().asString().contains("broken/replay.json");
    assertThatThrownBy(() -> store.getReplay("missing")).hasMessageContaining("There are: orders.");
  }

  @Test
  void testStatusShowsCommittedCountsUnlessJobEndedCleanly() throws IOException {
    JobLifecycleService lifecycle = new JobLifecycleService(store);
    for (ReplayState state : List.of(ReplayState.FAILED, ReplayState.STOPPED)) {
      store
          .getRunDirectory(writeReplay("orders", state, false))
          .getHeartbeatFile()
          .write(createHeartbeat("a", 7, false, 6L));
      assertThat(lifecycle.getStatus("orders").sent()).isEqualTo(60);
    }
    writeReplay("orders", ReplayState.STOPPED, true);
    assertThat(lifecycle.getStatus("orders").sent()).isEqualTo(100);
  }

  private JobMetadata writeReplay(String name, ReplayState state, boolean clean)
      throws IOException {
    AttemptMetadata attempt =
        createAttempt("a", 'a', null).withOutcome(new Outcome(state, null, NOW, null, 6, clean));
    JobMetadata metadata =
        new JobMetadata(
            name, JobConfigSource.ofText(JobConfigSource.REPLAY, null, Map.of()), List.of(attempt));
    store.writeReplay(metadata);
    return metadata;
  }
}
