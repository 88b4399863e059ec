package io.lakereplay.client.lifecycle;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.lakereplay.client.definition.JobConfigSource;
import io.lakereplay.client.lifecycle.AttemptMetadata.Phase;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The content of {@code replay.json}: a replay's settings and the history of its attempts.
 *
 * @param config the settings of the current attempt, without secrets
 * @param attempts oldest first, and never empty; only the last one can be active
 */
public record JobMetadata(
    @JsonProperty("name") String name,
    @JsonProperty("order") JobConfigSource config,
    @JsonProperty("attempts") List<AttemptMetadata> attempts) {

  /** Beyond this length, the attempts of earlier runs are dropped from the history. */
  private static final int MAX_HISTORY_LENGTH = 100;

  public JobMetadata {
    Objects.requireNonNull(name);
    Objects.requireNonNull(config);
    attempts = List.copyOf(attempts);
    if (attempts.isEmpty()) {
      throw new IllegalArgumentException("attempts is empty");
    }
  }

  public AttemptMetadata getCurrentAttempt() {
    return attempts.get(attempts.size() - 1);
  }

  /** Returns the current attempt's Flink job id, or null if no job was submitted for it. */
  public @Nullable String getSubmittedJobId() {
    AttemptMetadata attempt = getCurrentAttempt();
    return attempt.phase() == Phase.PREPARING ? null : attempt.submission().jobId();
  }

  Optional<AttemptMetadata> findAttempt(String attemptId) {
    return attempts.stream().filter(attempt -> attempt.id().equals(attemptId)).findFirst();
  }

  /** Replaces the attempt that has the same id. */
  JobMetadata withAttempt(AttemptMetadata changed) {
    return new JobMetadata(
        name,
        config,
        attempts.stream().map(old -> old.id().equals(changed.id()) ? changed : old).toList());
  }

  JobMetadata appendAttempt(JobConfigSource newConfig, AttemptMetadata attempt) {
    List<AttemptMetadata> history = new ArrayList<>(attempts);
    history.removeIf(old -> old.id().equals(attempt.id()));
    history.add(attempt);
    while (history.size() > MAX_HISTORY_LENGTH && !history.get(0).run().equals(attempt.run())) {
      history.remove(0);
    }
    return new JobMetadata(name, newConfig, history);
  }

  /** Converts version 1, which holds only the latest attempt, to a history of one entry. */
  static void upgradeFromVersion1(ObjectNode fields) {
    ObjectNode attempt = fields.objectNode();
    var start = fields.path("start");
    var job = fields.path("job");
    attempt.set("id", start.get("attempt"));
    attempt.set("run", fields.get("run"));
    // Either the parent restore point or the result of "flink stop". Both are candidates.
    attempt.set("restoredFrom", fields.get("savepoint"));
    attempt.put("phase", job.isObject() ? "submitted" : "preparing");
    attempt.set("step", fields.get("step"));
    ObjectNode submission = attempt.putObject("submission");
    submission.put("jobId", job.path("id").asText("0".repeat(32)));
    submission.set("startedAt", start.get("at"));
    submission.set("owner", start.get("owner"));
    submission.set("cluster", start.get("cluster"));
    submission.put("upgraded", true);
    if (fields.get("outcome") instanceof ObjectNode outcome) {
      // Version 1 stored these two states only after Flink had reported FINISHED.
      outcome.put("clean", List.of("paused", "finished").contains(outcome.path("state").asText()));
      attempt.set("outcome", outcome);
    }
    fields.retain("name", "order").putArray("attempts").add(attempt);
  }
}
