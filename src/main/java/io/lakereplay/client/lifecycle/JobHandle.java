package io.lakereplay.client.lifecycle;

import io.lakereplay.client.lifecycle.AttemptMetadata.Outcome;
import io.lakereplay.client.lifecycle.ReplayStateMachine.Evaluation;
import io.lakereplay.client.submit.JobController;
import io.lakereplay.client.submit.JobSubmitter;
import io.lakereplay.config.SecretRedactor;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An attempt that this process has launched. Closing the handle ends an embedded job. */
public final class JobHandle implements AutoCloseable {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(500);

  private final JobMetadataStore store;
  private final JobMetadata launched;
  private final JobSubmitter submitter;
  private final JobController controller;
  private final @Nullable RedactingLogAppender log;
  private final JobStatusResolver resolver;
  private final @Nullable EmbeddedJobSupervisor supervisor;

  /**
   * @param launched its current attempt is this handle's, also after a later one was launched
   * @param log null if Flink manages this process's log
   */
  JobHandle(
      JobMetadataStore store,
      JobMetadata launched,
      JobSubmitter submitter,
      @Nullable RedactingLogAppender log,
      SecretRedactor redactor,
      Clock clock)
      throws IOException, InterruptedException {
    this.store = store;
    this.launched = launched;
    this.submitter = submitter;
    this.log = log;
    resolver = new JobStatusResolver(store, clock, redactor);
    controller = submitter.createController(launched.getCurrentAttempt().submission().jobId());
    if (launched.getCurrentAttempt().runsEmbedded()) {
      supervisor = new EmbeddedJobSupervisor(store, launched, controller, redactor, clock);
      supervisor.start();
    } else {
      supervisor = null;
    }
  }

  /** Returns the status of this attempt. */
  public ReplayStatus getStatus() throws IOException {
    AttemptMetadata attempt = launched.getCurrentAttempt();
    JobMetadata metadata =
        store
            .findReplay(launched.name())
            .filter(m -> m.findAttempt(attempt.id()).isPresent())
            .orElse(launched);
    // Only the supervisor queries an embedded job.
    return resolver.resolveStatus(
        metadata,
        metadata.findAttempt(attempt.id()).orElseThrow(),
        supervisor == null ? controller : null);
  }

  /** Reports the status twice a second, and returns the one with which this attempt ends. */
  public ReplayStatus followUntilTerminated(Consumer<ReplayStatus> listener)
      throws IOException, InterruptedException {
    while (true) {
      if (supervisor == null) {
        controller.awaitTermination(POLL_INTERVAL);
      } else {
        Optional<Outcome> outcome = supervisor.awaitOutcome(POLL_INTERVAL);
        if (outcome.isPresent()) {
          return resolver.createStatus(
              launched, launched.getCurrentAttempt(), Evaluation.fromOutcome(outcome.get(), true));
        }
      }
      ReplayStatus status = getStatus();
      if (!status.state().isActive()) {
        return status;
      }
      listener.accept(status);
    }
  }

  @Override
  public void close() throws IOException {
    try (log) {
      if (supervisor != null) {
        supervisor.close();
      }
      controller.close();
      submitter.close();
      if (supervisor != null) {
        supervisor.storeFinalState();
      }
    }
  }
}
