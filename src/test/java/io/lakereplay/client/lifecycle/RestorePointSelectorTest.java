package io.lakereplay.client.lifecycle;

import static io.lakereplay.client.lifecycle.LifecycleTestData.NOW;
import static io.lakereplay.client.lifecycle.LifecycleTestData.RUN_ID;
import static io.lakereplay.client.lifecycle.LifecycleTestData.createAttempt;
import static io.lakereplay.client.lifecycle.LifecycleTestData.createHeartbeat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakereplay.client.lifecycle.AttemptMetadata.Outcome;
import io.lakereplay.client.lifecycle.AttemptMetadata.Phase;
import io.lakereplay.client.lifecycle.AttemptMetadata.Submission;
import io.lakereplay.metadata.RunDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.MasterState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestorePointSelectorTest {
  private static final String FIRST_SAVEPOINT = "savepoints/savepoint-aaaaaa-1";
  private static final String SECOND_SAVEPOINT = "savepoints/savepoint-bbbbbb-1";

  @TempDir Path directory;
  private RunDirectory run;
  private AttemptMetadata first;
  private AttemptMetadata second;

  /** Two attempts have paused, at checkpoint ids 3 and 9. */
  @BeforeEach
  void setUp() throws IOException {
    run = new RunDirectory(directory.resolve(RUN_ID).toString());
    writeSnapshot(FIRST_SAVEPOINT, 3);
    writeSnapshot(SECOND_SAVEPOINT, 9);
    first = pauseAt(createAttempt("first", 'a', null), FIRST_SAVEPOINT);
    second = pauseAt(createAttempt("second", 'b', FIRST_SAVEPOINT), SECOND_SAVEPOINT);
  }

  @Test
  void testRewindIsFollowedAlthoughAbandonedBranchHasHigherId() throws IOException {
    AttemptMetadata rewound = createAttempt("third", 'c', FIRST_SAVEPOINT);
    assertThat(selectLatest(rewound)).isEqualTo(FIRST_SAVEPOINT);

    writeSnapshot("checkpoints/third/job/chk-4", 4);
    assertThat(selectLatest(rewound)).isEqualTo("checkpoints/third/job/chk-4");

    // Its process was killed before it could store the savepoint in the history.
    writeSnapshot("savepoints/savepoint-cccccc-1", 5);
    assertThat(selectLatest(rewound)).isEqualTo("savepoints/savepoint-cccccc-1");
  }

  @Test
  void testAttemptsWithFixedJobIdAreDistinguished() throws IOException {
    writeSnapshot("checkpoints/second/job/chk-8", 8);
    writeSnapshot("checkpoints/third/job/chk-4", 4);
    assertThat(selectLatest(createAttempt("third", 'b', FIRST_SAVEPOINT)))
        .isEqualTo("checkpoints/third/job/chk-4");
  }

  @Test
  void testAttemptWithoutSnapshotOrParentResumesFromStart() throws IOException {
    assertThat(selectLatest(createAttempt("third", 'c', null))).isNull();
  }

  @Test
  void testMissingRestorePointIsRefused() throws IOException {
    AttemptMetadata third = createAttempt("third", 'c', SECOND_SAVEPOINT);
    run.getHeartbeatFile().write(createHeartbeat("third", 12, false, null));
    assertThatThrownBy(() -> selectLatest(third))
        .hasMessageContainingAll("number 12", "--savepoint");

    run.getStorage().deleteRecursively(SECOND_SAVEPOINT);
    assertThatThrownBy(() -> createSelector(third).selectLatest(second))
        .hasMessageContaining(SECOND_SAVEPOINT);
  }

  @Test
  void testCorruptMetadataIsNamed() throws IOException {
    run.getStorage().writeFile("checkpoints/third/job/chk-10/_metadata", out -> {});
    assertThatThrownBy(() -> selectLatest(createAttempt("third", 'c', SECOND_SAVEPOINT)))
        .hasMessageContaining("chk-10/_metadata is not readable");
  }

  @Test
  void testUpgradedAttemptPrefersOwnSnapshotsToHighestId() throws IOException {
    Submission old = createAttempt("old", 'c', null).submission();
    Submission upgraded = new Submission(old.jobId(), NOW, old.owner(), null, false, null, true);
    AttemptMetadata attempt =
        new AttemptMetadata("old", RUN_ID, upgraded, null, Phase.SUBMITTED, null, null);
    assertThat(selectLatest(attempt)).isEqualTo(SECOND_SAVEPOINT);

    String checkpoint = "checkpoints/" + old.jobId() + "/chk-4";
    writeSnapshot(checkpoint, 4);
    assertThat(selectLatest(attempt)).isEqualTo(checkpoint);
  }

  @Test
  void testCheckpointIsCommittedOnlyUpToItsOwnAttemptsCommit() throws IOException {
    RestorePoint committed = writeSnapshot("checkpoints/third/job/chk-4", 4);
    RestorePoint pending = writeSnapshot("checkpoints/third/job/chk-5", 5);
    RestorePointSelector selector =
        createSelector(
            createAttempt("third", 'c', FIRST_SAVEPOINT)
                .withOutcome(new Outcome(ReplayState.FAILED, "killed", NOW, null, 4, false)));
    assertThat(selector.isCommitted(committed)).isTrue();
    assertThat(selector.isCommitted(pending)).isFalse();
    assertThat(selector.isCommitted(RestorePoint.load(run.resolveReference(FIRST_SAVEPOINT))))
        .isTrue();
  }

  @Test
  void testCopiedSavepointIsCommittedWithoutHistory() throws IOException {
    Path original = Path.of(run.resolveReference(FIRST_SAVEPOINT));
    Path copy = Files.createDirectory(directory.resolve("renamed"));
    PathUtils.copyDirectory(original, copy);
    RestorePointSelector selector = new RestorePointSelector(run, List.of());
    assertThat(selector.isCommitted(RestorePoint.load(copy.toString()))).isFalse();

    selector.markCommitted(RestorePoint.load(original.toString()));
    assertThat(selector.isCommitted(RestorePoint.load(copy + "/_metadata"))).isTrue();
    assertThat(selector.isCommitted(writeSnapshot("savepoints/other", 3))).isFalse();
  }

  private static AttemptMetadata pauseAt(AttemptMetadata attempt, String savepoint) {
    return attempt.withOutcome(new Outcome(ReplayState.PAUSED, null, NOW, savepoint, 0, true));
  }

  private RestorePointSelector createSelector(AttemptMetadata current) {
    return new RestorePointSelector(run, List.of(first, second, current));
  }

  private String selectLatest(AttemptMetadata current) throws IOException {
    return createSelector(current)
        .selectLatest(current)
        .map(p -> run.toReference(p.uri()))
        .orElse(null);
  }

  private RestorePoint writeSnapshot(String path, long checkpointId) throws IOException {
    MasterState uniqueState = new MasterState("path", path.getBytes(UTF_8), 1);
    CheckpointMetadata metadata =
        new CheckpointMetadata(checkpointId, List.of(), List.of(uniqueState));
    run.getStorage()
        .writeFile(path + "/_metadata", out -> Checkpoints.storeCheckpointMetadata(metadata, out));
    return RestorePoint.load(run.resolveReference(path));
  }
}
