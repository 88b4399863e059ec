package io.lakereplay.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.client.lifecycle.JobMetadataStore;
import io.lakereplay.client.lifecycle.ReplayState;
import io.lakereplay.testing.Cli;
import io.lakereplay.testing.TestS3;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CompatibilityITCase {
  static List<String> listVersions() {
    return List.of(Fixture.ROOT_DIRECTORY.toFile().list());
  }

  @ParameterizedTest
  @MethodSource("listVersions")
  void testResumesReplayPausedByEarlierRelease(String version, @TempDir Path home)
      throws IOException {
    Fixture fixture = new Fixture(version);
    TestS3.getSharedInstance()
        .uploadDirectory(Fixture.ROOT_DIRECTORY.resolve(version), fixture.bucket);
    fixture.adoptDestination();
    Scenario replay = fixture.replay.withOption("replaySpeed", 0).withOption("parallelism", 3);
    assertThat(replay.getStatus().state()).isEqualTo(ReplayState.PAUSED);

    new Cli(home)
        .run(
            "resume",
            fixture.name,
            "--job",
            replay.writeTo(home),
            "--state-dir",
            fixture.getStateDirectory())
        .assertExitCode(0);

    assertThat(replay.getStatus().sent()).isEqualTo(Fixture.MESSAGE_COUNT);
    assertThat(replay.readCommitted().stream().map(Scenario::parseNumber).sorted())
        .isEqualTo(IntStream.range(Fixture.SENT_COUNT, Fixture.MESSAGE_COUNT).boxed().toList());
    JobMetadataStore store = new JobMetadataStore(fixture.getStateDirectory());
    String suffix = "_" + store.getRunDirectory(store.getReplay(fixture.name)).getStartMillis();
    assertThat(replay.readCommitted()).allMatch(m -> new String(m.key(), UTF_8).endsWith(suffix));
  }
}
