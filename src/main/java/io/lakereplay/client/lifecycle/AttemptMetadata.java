package io.lakereplay.client.lifecycle;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a replay's history: a start or resume, which is one Flink job. Restore points are
 * stored as {@link io.lakereplay.metadata.RunDirectory#toReference references}.
 *
 * @param run the run's id if its directory is in the replay's directory, else its location
 * @param restoredFrom the parent restore point; null if the attempt began at the start of the run
 * @param step what an attempt without an outcome is waiting for, if its owner knows
 * @param outcome null until the end has been recorded
 */
public record AttemptMetadata(
    @JsonProperty("id") String id,
    @JsonProperty("run") String run,
    @JsonProperty("submission") Submission submission,
    @JsonProperty("restoredFrom") @Nullable String restoredFrom,
    @JsonProperty("phase") Phase phase,
    @JsonProperty("step") @Nullable String step,
    @JsonProperty("outcome") @Nullable Outcome outcome) {

  /** How far the launch has come. Each phase is stored before its work begins. */
  public enum Phase {
    /** No job exists, so the attempt can be rolled back. */
    @JsonProperty("preparing")
    PREPARING,
    /** The job may exist. */
    @JsonProperty("submitting")
    SUBMITTING,
    @JsonProperty("submitted")
    SUBMITTED
  }

  /**
   * Who submits the job, and where. It is stored before the job is submitted.
   *
   * @param cluster the REST address; null if the job is embedded in the owner
   * @param applicationMode whether the owner is a JobManager, which reruns the launch on restart
   * @param requestedSavepoint as given with {@code --savepoint} or {@code -s}
   * @param upgraded whether format version 1 stored it, which kept no history
   */
  public record Submission(
      @JsonProperty("jobId") String jobId,
      @JsonProperty("startedAt") long startedAt,
      @JsonProperty("owner") OwnerProcess owner,
      @JsonProperty("cluster") @Nullable String cluster,
      @JsonProperty("applicationMode") boolean applicationMode,
      @JsonProperty("requestedSavepoint") @Nullable String requestedSavepoint,
      @JsonProperty("upgraded") boolean upgraded) {

    public Submission {
      Objects.requireNonNull(owner);
      if (!jobId.matches("\\p{XDigit}{32}")) {
        throw new IllegalArgumentException("Invalid job id " + jobId);
      }
    }
  }

  /**
   * How the attempt ended.
   *
   * @param reason redacted
   * @param savepoint the savepoint that the job stopped at, if known
   * @param committedCheckpoint the last checkpoint id whose transactions are known to be committed
   * @param clean whether Flink finished the job, which commits every transaction
   */
  public record Outcome(
      @JsonProperty("state") ReplayState state,
      @JsonProperty("reason") @Nullable String reason,
      @JsonProperty("at") long endedAt,
      @JsonProperty("savepoint") @Nullable String savepoint,
      @JsonProperty("committedCheckpoint") long committedCheckpoint,
      @JsonProperty("clean") boolean clean) {

    public Outcome {
      if (state.isActive()) {
        throw new IllegalArgumentException(state + " is not a terminal state");
      }
    }
  }

  public AttemptMetadata {
    Objects.requireNonNull(id);
    Objects.requireNonNull(run);
    Objects.requireNonNull(submission);
    Objects.requireNonNull(phase);
  }

  boolean runsEmbedded() {
    return submission.cluster() == null;
  }

  boolean hasEndedCleanly() {
    return outcome != null && outcome.clean();
  }

  AttemptMetadata withPhase(Phase newPhase) {
    return new AttemptMetadata(id, run, submission, restoredFrom, newPhase, null, outcome);
  }

  AttemptMetadata withStep(@Nullable String newStep) {
    return new AttemptMetadata(id, run, submission, restoredFrom, phase, newStep, outcome);
  }

  AttemptMetadata withOutcome(Outcome newOutcome) {
    return new AttemptMetadata(id, run, submission, restoredFrom, phase, null, newOutcome);
  }
}
