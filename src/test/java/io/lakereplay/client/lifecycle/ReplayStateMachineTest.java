package io.lakereplay.client.lifecycle;

import static io.lakereplay.client.lifecycle.LifecycleTestData.NOW;
import static io.lakereplay.client.lifecycle.LifecycleTestData.createAttempt;
import static io.lakereplay.client.lifecycle.LifecycleTestData.createHeartbeat;
import static io.lakereplay.client.lifecycle.ReplayState.FAILED;
import static io.lakereplay.client.lifecycle.ReplayState.FINISHED;
import static io.lakereplay.client.lifecycle.ReplayState.PAUSED;
import static io.lakereplay.client.lifecycle.ReplayState.PLAYING;
import static io.lakereplay.client.lifecycle.ReplayState.STARTING;
import static io.lakereplay.client.lifecycle.ReplayState.STOPPED;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.client.lifecycle.AttemptMetadata.Outcome;
import io.lakereplay.client.lifecycle.AttemptMetadata.Phase;
import io.lakereplay.client.lifecycle.JobObservation.Canceled;
import io.lakereplay.client.lifecycle.JobObservation.Finished;
import io.lakereplay.client.lifecycle.JobObservation.Lost;
import io.lakereplay.client.lifecycle.JobObservation.Running;
import io.lakereplay.client.lifecycle.JobObservation.Snapshots;
import io.lakereplay.client.lifecycle.JobObservation.Unreachable;
import io.lakereplay.client.lifecycle.ReplayStateMachine.Evaluation;
import io.lakereplay.metadata.Heartbeat;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;

class ReplayStateMachineTest {
  private static final AttemptMetadata ATTEMPT = createAttempt("a", 'a', null);
  private static final Heartbeat IN_PROGRESS = createHeartbeat("a", 7, false, null);
  private static final Heartbeat DONE = createHeartbeat("a", 7, true, null);
  private static final Snapshots NO_SNAPSHOTS = new Snapshots(0, null);

  private static ReplayStateMachine createStateMachine(long elapsedSeconds) {
    return new ReplayStateMachine(
        Clock.fixed(Instant.ofEpochMilli(NOW).plusSeconds(elapsedSeconds), ZoneOffset.UTC));
  }

  private static Evaluation evaluate(
      long elapsedSeconds, JobObservation observation, Heartbeat heartbeat) {
    return createStateMachine(elapsedSeconds).evaluate(ATTEMPT, observation, heartbeat, false);
  }

  @Test
  void testSavepointAndNotHeartbeatDistinguishesPausedFromFinished() {
    for (Heartbeat heartbeat : new Heartbeat[] {null, IN_PROGRESS, DONE}) {
      assertThat(evaluate(0, new Finished(null), heartbeat).state()).isEqualTo(FINISHED);
      assertThat(evaluate(0, new Finished("savepoints/s"), heartbeat).outcome())
          .isEqualTo(new Outcome(PAUSED, null, NOW, "savepoints/s", 0, true));
    }
  }

  @Test
  void testStopRequestAppliesOnlyToSavepoint() {
    ReplayStateMachine stateMachine = createStateMachine(0);
    assertThat(stateMachine.evaluate(ATTEMPT, new Finished("s"), DONE, true).state())
        .isEqualTo(STOPPED);
    assertThat(stateMachine.evaluate(ATTEMPT, new Finished(null), DONE, true).state())
        .isEqualTo(FINISHED);
  }

  @Test
  void testCancellationDuringSubmissionIsResumable() {
    assertThat(evaluate(0, new Canceled(), null).state()).isEqualTo(STOPPED);
    AttemptMetadata submitting = ATTEMPT.withPhase(Phase.SUBMITTING);
    assertThat(createStateMachine(0).evaluate(submitting, new Canceled(), null, false).state())
        .isEqualTo(FAILED);
  }

  @Test
  void testRunningJobReportsStallAndStaleHeartbeat() {
    Heartbeat stalled =
        new Heartbeat("a", NOW, 7, false, IN_PROGRESS.progress(), null, "broker frozen");
    assertThat(evaluate(0, new Running(null), null).state()).isEqualTo(STARTING);
    assertThat(evaluate(14, new Running(null), IN_PROGRESS).reason()).isNull();
    assertThat(evaluate(0, new Running(null), stalled).reason()).isEqualTo("broker frozen");
    assertThat(evaluate(600, new Running(null), IN_PROGRESS))
        .isEqualTo(new Evaluation(PLAYING, "no heartbeat for 600 s", null, true));
  }

  @Test
  void testUnreachableJobFailsAfterHeartbeatTimeout() {
    Unreachable unreachable = new Unreachable("no answer", new Snapshots(7, null));
    assertThat(evaluate(59, unreachable, IN_PROGRESS).state()).isEqualTo(PLAYING);
    assertThat(evaluate(60, unreachable, IN_PROGRESS).state()).isEqualTo(FAILED);
    assertThat(evaluate(60, unreachable, DONE).state()).isEqualTo(FAILED);
    assertThat(evaluate(60, unreachable, DONE).confirmed()).isFalse();
  }

  @Test
  void testUnreachableJobWithoutRetainedCheckpointHasEnded() {
    Unreachable unreachable = new Unreachable("no answer", NO_SNAPSHOTS);
    assertThat(evaluate(2, unreachable, IN_PROGRESS).state()).isEqualTo(PLAYING);
    assertThat(evaluate(3, unreachable, IN_PROGRESS).state()).isEqualTo(PAUSED);
    assertThat(evaluate(0, unreachable, DONE).state()).isEqualTo(FINISHED);
  }

  @Test
  void testCrashBetweenSavepointAndCommitIsNotClean() {
    Heartbeat heartbeat = createHeartbeat("a", 7, true, 6L);
    assertThat(evaluate(0, new Lost("killed", new Snapshots(6, "s")), heartbeat).outcome())
        .isEqualTo(new Outcome(FAILED, "killed", NOW, "s", 6, false));
    Heartbeat firstSnapshot = createHeartbeat("a", 1, true, 0L);
    assertThat(evaluate(0, new Lost("killed", new Snapshots(0, "s")), firstSnapshot).outcome())
        .isEqualTo(new Outcome(PAUSED, null, NOW, "s", 0, false));
    assertThat(
            evaluate(0, new Lost("forgotten", NO_SNAPSHOTS), createHeartbeat("a", 7, false, 6L))
                .outcome())
        .isEqualTo(new Outcome(PAUSED, null, NOW, null, 6, true));
  }

  @Test
  void testLaunchOnOtherHostTimesOut() {
    AttemptMetadata preparing = ATTEMPT.withPhase(Phase.PREPARING);
    Unreachable unreachable = new Unreachable("other host", NO_SNAPSHOTS);
    assertThat(createStateMachine(599).evaluate(preparing, unreachable, null, false).state())
        .isEqualTo(STARTING);
    assertThat(createStateMachine(600).evaluate(preparing, unreachable, null, false).state())
        .isEqualTo(FAILED);
  }

  @Test
  void testStoredOutcomeChangesOnlyByStop() {
    Outcome paused = new Outcome(PAUSED, null, NOW, "s", 7, true);
    Outcome finished = new Outcome(FINISHED, null, NOW, null, 7, true);
    assertThat(ReplayStateMachine.terminate(ATTEMPT.withOutcome(paused), finished).outcome())
        .isEqualTo(paused);
    assertThat(createStateMachine(1).stop(paused))
        .isEqualTo(new Outcome(STOPPED, null, NOW + 1000, "s", 7, true));
    assertThat(createStateMachine(1).stop(finished)).isEqualTo(finished);
  }
}
