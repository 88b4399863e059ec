package io.lakereplay.flink.sink.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakereplay.flink.common.TestAttempts;
import io.lakereplay.kafka.KafkaTransaction;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.mocks.MockCommitRequest;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.junit.jupiter.api.Test;

class FailFastKafkaCommitterTest implements Committer<KafkaTransaction> {
  private static final long RESTORED_CHECKPOINT_ID = 5;

  private final List<KafkaTransaction> committed = new ArrayList<>();
  private final List<KafkaTransaction> aborted = new ArrayList<>();
  private final Map<KafkaTransaction, Consumer<CommitRequest<KafkaTransaction>>> signals =
      new HashMap<>();

  private void commitTransactions(
      long committedCheckpointId, boolean rewindable, KafkaTransaction... transactions)
      throws Exception {
    try (var committer =
        new FailFastKafkaCommitter<>(
            this, RESTORED_CHECKPOINT_ID, committedCheckpointId, aborted::add)) {
      for (KafkaTransaction transaction : transactions) {
        committer.commit(
            List.of(
                new MockCommitRequest<>(
                    new TransactionCommittable<>(transaction, transaction, rewindable))));
      }
    }
  }

  private KafkaTransaction createAbortedTransaction(long number) {
    KafkaTransaction transaction = TestAttempts.createTransaction(0, number);
    signals.put(
        transaction,
        request -> request.signalFailedWithKnownReason(new ProducerFencedException("fenced")));
    return transaction;
  }

  @Test
  void testOnlyTransactionsKnownToBeCommittedAreSkipped() throws Exception {
    commitTransactions(
        5, true, TestAttempts.createTransaction(0, 5), TestAttempts.createTransaction(0, 6));
    assertThat(committed).containsExactly(TestAttempts.createTransaction(0, 6));
  }

  @Test
  void testRestoredTransactionOfUnknownStateIsCommitted() throws Exception {
    commitTransactions(0, true, TestAttempts.createTransaction(0, 5));
    assertThat(committed).containsExactly(TestAttempts.createTransaction(0, 5));
  }

  @Test
  void testRestoredAbortedTransactionAbortsOnlyLaterRestoredOnesOfItsSubtask() throws Exception {
    KafkaTransaction otherSubtask = TestAttempts.createTransaction(1, 5);
    KafkaTransaction afterRestore = TestAttempts.createTransaction(0, 6);

    commitTransactions(
        0,
        true,
        createAbortedTransaction(4),
        TestAttempts.createTransaction(0, 5),
        otherSubtask,
        afterRestore);

    assertThat(aborted).containsExactly(TestAttempts.createTransaction(0, 5));
    assertThat(committed).containsExactly(otherSubtask, afterRestore);
  }

  @Test
  void testAbortedTransactionOfRunningJobCausesRestart() {
    assertThatThrownBy(() -> commitTransactions(0, true, createAbortedTransaction(6)))
        .isInstanceOf(IOException.class);
  }

  @Test
  void testAbortedTransactionThatCannotBeRewoundFailsJob() {
    assertThatThrownBy(() -> commitTransactions(0, false, createAbortedTransaction(5)))
        .isInstanceOf(SuppressRestartsException.class)
        .cause()
        .hasMessageContaining("missing messages");
  }

  @Test
  void testExpiredTransactionalIdFailsJobWithCause() {
    KafkaTransaction expired = TestAttempts.createTransaction(0, 5);
    signals.put(
        expired,
        request ->
            request.signalFailedWithUnknownReason(
                new KafkaException(new InvalidPidMappingException("expired"))));
    assertThatThrownBy(() -> commitTransactions(0, true, expired))
        .isInstanceOf(SuppressRestartsException.class)
        .cause()
        .hasMessageContaining("transactional.id.expiration.ms");
  }

  @Test
  void testTimedOutCommitIsNotPostponed() {
    KafkaTransaction transaction = TestAttempts.createTransaction(0, 5);
    signals.put(transaction, CommitRequest::retryLater);
    assertThatThrownBy(() -> commitTransactions(0, true, transaction))
        .isInstanceOf(IOException.class);
  }

  @Override
  public void commit(Collection<CommitRequest<KafkaTransaction>> requests) {
    for (CommitRequest<KafkaTransaction> request : requests) {
      signals
          .getOrDefault(
              request.getCommittable(), successful -> committed.add(successful.getCommittable()))
          .accept(request);
    }
  }

  @Override
  public void close() {}
}
