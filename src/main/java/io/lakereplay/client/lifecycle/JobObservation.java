package io.lakereplay.client.lifecycle;

import org.jspecify.annotations.Nullable;

/** What Flink, or the operating system for an embedded job, reports about an attempt's job. */
sealed interface JobObservation {

  /** The owner is alive and has not submitted the job yet. */
  record Launching() implements JobObservation {}

  /** The job has not terminated. {@code reason} is set unless it is running normally. */
  record Running(@Nullable String reason) implements JobObservation {}

  /** Flink finished the job: at a stop's savepoint, or if that is null at the end of its input. */
  record Finished(@Nullable String savepoint) implements JobObservation {}

  record Canceled() implements JobObservation {}

  record Failed(String reason) implements JobObservation {}

  /** The job no longer runs, and nobody recorded how it ended. */
  record Lost(String reason, Snapshots snapshots) implements JobObservation {}

  /** The job cannot be queried from here, and may be running. */
  record Unreachable(String reason, Snapshots snapshots) implements JobObservation {}

  /**
   * The attempt's own checkpoints and savepoints in the run directory.
   *
   * @param retainedCheckpointId the highest id of a completed checkpoint, or 0
   * @param savepoint the latest one
   */
  record Snapshots(long retainedCheckpointId, @Nullable String savepoint) {}
}
