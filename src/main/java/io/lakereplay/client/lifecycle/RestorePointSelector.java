package io.lakereplay.client.lifecycle;

import io.lakereplay.client.lifecycle.AttemptMetadata.Outcome;
import io.lakereplay.client.lifecycle.JobObservation.Snapshots;
import io.lakereplay.common.ErrorCode;
import io.lakereplay.common.ValidationException;
import io.lakereplay.metadata.Heartbeat;
import io.lakereplay.metadata.RunDirectory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * Finds a run's restore points through its history. Checkpoint ids repeat after a rewind, so they
 * are compared only among the snapshots of one attempt.
 *
 * @param history the replay's attempts, oldest first
 */
record RestorePointSelector(RunDirectory run, List<AttemptMetadata> history) {
  private static final Pattern CHECKPOINT_ID = Pattern.compile("/chk-(\\d{1,18})$");

  /** Flink names a savepoint after this many characters of the job id. */
  private static final int JOB_ID_PREFIX_LENGTH = 6;

  /**
   * Returns where {@code attempt} left off: its latest snapshot, else its parent restore point.
   * Empty means the start of the run.
   *
   * @throws ValidationException if that is missing, because an earlier one would repeat messages
   */
  Optional<RestorePoint> selectLatest(AttemptMetadata attempt) throws IOException {
    Outcome outcome = attempt.outcome();
    if (outcome != null && outcome.savepoint() != null && outcome.clean()) {
      return Optional.of(loadRequired(outcome.savepoint()));
    }
    List<String> references = listSnapshots();
    Optional<RestorePoint> latest = loadLatest(references, r -> isProducedBy(attempt, r));
    if (attempt.submission().upgraded()) {
      // Version 1 has no history. Without snapshots of its own, the highest id is all there is.
      boolean hasOwnSnapshot = latest.isPresent();
      references.removeIf(r -> hasOwnSnapshot && !isProducedBy(attempt, r));
      Optional.ofNullable(attempt.restoredFrom()).ifPresent(references::add);
      latest = loadLatest(references, r -> true);
    } else if (latest.isEmpty() && attempt.restoredFrom() != null) {
      latest = Optional.of(loadRequired(attempt.restoredFrom()));
    }
    long completedId =
        Math.max(
            outcome == null ? 0 : outcome.committedCheckpoint(),
            run.readHeartbeat()
                .filter(h -> h.attempt().equals(attempt.id()) || attempt.submission().upgraded())
                .map(Heartbeat::checkpoint)
                .orElse(0L));
    if (latest.map(RestorePoint::getCheckpointId).orElse(0L) < completedId) {
      throw createMissingException("number " + completedId + " is not in " + run.location());
    }
    return latest;
  }

  /** Summarizes the snapshots that {@code attempt} has left in the run directory. */
  Snapshots findSnapshots(AttemptMetadata attempt) throws IOException {
    long retainedCheckpointId = 0;
    List<String> savepoints = new ArrayList<>();
    for (String reference : listSnapshots()) {
      if (isProducedBy(attempt, reference)) {
        Matcher checkpoint = CHECKPOINT_ID.matcher(reference);
        if (checkpoint.find()) {
          retainedCheckpointId =
              Math.max(retainedCheckpointId, Long.parseLong(checkpoint.group(1)));
        } else {
          savepoints.add(reference);
        }
      }
    }
    return new Snapshots(
        retainedCheckpointId,
        loadLatest(savepoints, r -> true).map(point -> run.toReference(point.uri())).orElse(null));
  }

  /** Whether the Kafka transactions that {@code point} holds are known to be committed. */
  boolean isCommitted(RestorePoint point) throws IOException {
    if (run.getCommitMarker(point.digest()).readIfValid().isPresent()) {
      return true;
    }
    Optional<AttemptMetadata> producer = findProducer(run.toReference(point.uri()));
    if (producer.isEmpty()) {
      producer = history.stream().filter(attempt -> attempt.submission().upgraded()).findFirst();
    }
    long id = point.getCheckpointId();
    Outcome outcome = producer.map(AttemptMetadata::outcome).orElse(null);
    if (outcome != null) {
      return outcome.clean() || outcome.committedCheckpoint() >= id;
    }
    // The job was launched under another name or state directory, or its end is not recorded.
    return run.readHeartbeat()
        .filter(h -> h.checkpoint() == id && ReplayStateMachine.getCommittedCheckpoint(h) >= id)
        .isPresent();
  }

  /** Notes in the run directory what {@link #isCommitted} may later lack the history to tell. */
  void markCommitted(RestorePoint point) throws IOException {
    run.getCommitMarker(point.digest())
        .write(new RunDirectory.CommitMarker(point.getCheckpointId()));
  }

  private boolean isProducedBy(AttemptMetadata attempt, String reference) {
    return findProducer(reference)
        .filter(producer -> producer.id().equals(attempt.id()))
        .isPresent();
  }

  /** Attempts can share a fixed job id, so a match by job id is the last resort. */
  private Optional<AttemptMetadata> findProducer(String reference) {
    String name = StringUtils.substringAfterLast(reference, "/");
    return findLast(a -> a.outcome() != null && reference.equals(a.outcome().savepoint()))
        .or(() -> findLast(a -> reference.startsWith(getCheckpointPrefix(a))))
        .or(() -> findLast(a -> name.startsWith(getSavepointPrefix(a))));
  }

  private Optional<AttemptMetadata> findLast(Predicate<AttemptMetadata> condition) {
    return history.stream()
        .filter(attempt -> attempt.run().endsWith(run.getId()))
        .filter(condition)
        .reduce((earlier, later) -> later);
  }

  private static String getCheckpointPrefix(AttemptMetadata attempt) {
    return RunDirectory.getCheckpointPath(
            attempt.submission().upgraded() ? attempt.submission().jobId() : attempt.id())
        + "/";
  }

  private static String getSavepointPrefix(AttemptMetadata attempt) {
    return "savepoint-" + attempt.submission().jobId().substring(0, JOB_ID_PREFIX_LENGTH) + "-";
  }

  private List<String> listSnapshots() throws IOException {
    List<String> references = new ArrayList<>();
    for (String directory : List.of(RunDirectory.CHECKPOINTS, RunDirectory.SAVEPOINTS)) {
      run.getStorage()
          .walkFiles(
              directory,
              file -> {
                if (file.getName().equals(RestorePoint.METADATA_FILE)) {
                  references.add(StringUtils.substringBeforeLast(file.path(), "/"));
                }
              });
    }
    return references;
  }

  private Optional<RestorePoint> loadLatest(Collection<String> references, Predicate<String> filter)
      throws IOException {
    List<RestorePoint> points = new ArrayList<>();
    for (String reference : references) {
      if (filter.test(reference)) {
        RestorePoint.loadIfPresent(run.resolveReference(reference)).ifPresent(points::add);
      }
    }
    return points.stream().max(Comparator.comparingLong(RestorePoint::getCheckpointId));
  }

  private RestorePoint loadRequired(String reference) throws IOException {
    String location = run.resolveReference(reference);
    return RestorePoint.loadIfPresent(location)
        .orElseThrow(() -> createMissingException("it was at " + location));
  }

  private static ValidationException createMissingException(String detail) {
    return new ValidationException(
        ErrorCode.CORRUPT_STATE,
        "The run's last savepoint or checkpoint is missing (%s), and an earlier one would repeat"
            + " messages. Give its location with --savepoint, or restart the replay.",
        detail);
  }
}
