package io.lakereplay.flink.sink.kafka;

import io.lakereplay.common.ErrorCode;
import io.lakereplay.common.NonRetriableException;
import io.lakereplay.kafka.KafkaTransaction;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.jspecify.annotations.Nullable;

/**
 * Never lets a checkpoint's transaction go uncommitted unnoticed. The connector only logs a
 * transaction that the broker has aborted, and postpones a commit that timed out, even when the job
 * is about to stop.
 *
 * <p>An aborted transaction restarts the job. During the restore it is dropped here, together with
 * its subtask's later transactions, and the source sends their records again.
 */
final class FailFastKafkaCommitter<C> implements Committer<TransactionCommittable<C>> {
  private final Committer<C> delegate;
  private final long restoredCheckpointId;
  private final long committedCheckpointId;
  private final Consumer<KafkaTransaction> aborter;
  private final Set<String> rewoundSubtaskPrefixes = new HashSet<>();

  /**
   * Wraps the connector's committer.
   *
   * @param restoredCheckpointId 0 if the job starts without state
   * @param committedCheckpointId transactions up to this checkpoint are not committed again, which
   *     would fail once their ids have expired
   */
  FailFastKafkaCommitter(
      Committer<C> delegate,
      long restoredCheckpointId,
      long committedCheckpointId,
      Consumer<KafkaTransaction> aborter) {
    this.delegate = delegate;
    this.restoredCheckpointId = restoredCheckpointId;
    this.committedCheckpointId = committedCheckpointId;
    this.aborter = aborter;
  }

  @Override
  public void commit(Collection<CommitRequest<TransactionCommittable<C>>> requests)
      throws IOException, InterruptedException {
    for (CommitRequest<TransactionCommittable<C>> request : requests) {
      KafkaTransaction transaction = request.getCommittable().transaction();
      if (transaction.getNumber() <= committedCheckpointId) {
        request.signalAlreadyCommitted();
      } else if (transaction.getNumber() <= restoredCheckpointId
          && rewoundSubtaskPrefixes.contains(transaction.getSubtaskPrefix())) {
        aborter.accept(transaction);
      } else {
        commitTransaction(request.getCommittable());
      }
    }
  }

  private void commitTransaction(TransactionCommittable<C> committable)
      throws IOException, InterruptedException {
    KafkaTransaction transaction = committable.transaction();
    RecordingRequest<C> request = new RecordingRequest<>(committable.delegate());
    delegate.commit(List.of(request));
    boolean restored = transaction.getNumber() <= restoredCheckpointId;
    if (restored && request.aborted) {
      if (!committable.rewindable()) {
        throw new SuppressRestartsException(
            new NonRetriableException(
                ErrorCode.TRANSACTION_LOST,
                "Kafka aborted transaction %s, and this checkpoint is from a release that cannot send it again."
                    + " verify lists the missing messages. Restart the replay into an empty topic.",
                transaction.transactionalId()));
      }
      rewoundSubtaskPrefixes.add(transaction.getSubtaskPrefix());
    } else if (restored
        && ExceptionUtils.findThrowable(request.cause, InvalidPidMappingException.class)
            .isPresent()) {
      throw new SuppressRestartsException(transaction.createUnknownOutcomeError());
    } else if (request.failed) {
      throw new IOException(
          "Could not commit transaction " + transaction.transactionalId(), request.cause);
    }
  }

  @Override
  public void close() throws Exception {
    delegate.close();
  }

  /** Records what the connector signals, instead of passing it on to Flink. */
  private static final class RecordingRequest<C> implements CommitRequest<C> {
    private final C committable;
    boolean failed;
    boolean aborted;
    @Nullable Throwable cause;

    RecordingRequest(C committable) {
      this.committable = committable;
    }

    @Override
    public C getCommittable() {
      return committable;
    }

    @Override
    public int getNumberOfRetries() {
      return 0;
    }

    @Override
    public void signalFailedWithKnownReason(Throwable reason) {
      aborted = true;
      signalFailedWithUnknownReason(reason);
    }

    @Override
    public void signalFailedWithUnknownReason(Throwable reason) {
      failed = true;
      cause = reason;
    }

    @Override
    public void retryLater() {
      failed = true;
    }

    @Override
    public void updateAndRetryLater(C updated) {
      failed = true;
    }

    @Override
    public void signalAlreadyCommitted() {}
  }
}
