package io.lakereplay.client.submit;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.api.common.JobStatus;

/**
 * Queries and controls one Flink job. An {@link IOException} means that Flink did not answer, so
 * the outcome of the call is unknown.
 */
public interface JobController extends AutoCloseable {

  /** Returns empty if the cluster does not know the job. */
  Optional<JobStatus> getStatus() throws IOException;

  /** For a {@code FAILED} job. */
  FailureCause getFailureCause() throws IOException;

  /**
   * For a {@code FINISHED} job: the savepoint that stopped it, or empty if it reached the end of
   * its input. An empty result can be out of date for {@link #getCacheDuration}.
   */
  Optional<String> findStopSavepoint() throws IOException;

  /** How long Flink may serve checkpoint statistics from before the job's termination. */
  Duration getCacheDuration();

  /**
   * Triggers a stop with a savepoint unless one was triggered under {@code operationId}, and does
   * not wait for it.
   *
   * @return the cause if that operation has failed, else empty
   */
  Optional<FailureCause> pollStopWithSavepoint(UUID operationId, String targetDirectory)
      throws IOException;

  void cancel() throws IOException;

  /** Waits for {@code timeout}, or less if the controller is notified of the job's termination. */
  default void awaitTermination(Duration timeout) throws InterruptedException {
    Thread.sleep(timeout.toMillis());
  }

  @Override
  void close();
}
