package io.lakereplay.flink.source.reader;

import io.lakereplay.flink.source.split.LakePartitionSplit;
import io.lakereplay.flink.source.split.PendingTransaction;
import io.lakereplay.flink.source.split.SplitPosition;
import io.lakereplay.kafka.KafkaTransaction;
import io.lakereplay.kafka.TransactionAdmin;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Resolves the transactions that were pending in a restored checkpoint. The sink commits them while
 * it is restored. If Kafka has aborted one, as after an outage longer than the transaction timeout,
 * the splits that wrote to it are rewound to its start. Other splits are not, because subtasks
 * commit independently.
 */
final class TransactionRecovery {
  private static final Logger LOG = LoggerFactory.getLogger(TransactionRecovery.class);

  private TransactionRecovery() {}

  /** Drops the transactions that {@code committedCheckpointId} covers, and marks the others. */
  static LakePartitionSplit markUnresolved(LakePartitionSplit split, long committedCheckpointId) {
    return split.withPosition(
        split.getPosition(),
        split.getPendingTransactions().stream()
            .filter(pending -> pending.checkpointId() > committedCheckpointId)
            .map(
                pending ->
                    new PendingTransaction(
                        pending.transaction(),
                        PendingTransaction.UNRESOLVED,
                        pending.startPosition()))
            .toList());
  }

  /**
   * Returns the splits without pending transactions. Call it only after every subtask's sink has
   * been restored, when the outcomes are final.
   */
  static List<LakePartitionSplit> resolveSplits(
      List<LakePartitionSplit> splits,
      Function<Set<KafkaTransaction>, Map<KafkaTransaction, TransactionAdmin.Outcome>>
          outcomeLookup) {
    Set<KafkaTransaction> transactions =
        splits.stream()
            .flatMap(split -> split.getPendingTransactions().stream())
            .map(PendingTransaction::transaction)
            .collect(Collectors.toSet());
    if (transactions.isEmpty()) {
      return splits;
    }
    Map<KafkaTransaction, TransactionAdmin.Outcome> outcomes = outcomeLookup.apply(transactions);
    return splits.stream()
        .map(split -> split.withPosition(findCommittedPosition(split, outcomes), List.of()))
        .toList();
  }

  private static SplitPosition findCommittedPosition(
      LakePartitionSplit split, Map<KafkaTransaction, TransactionAdmin.Outcome> outcomes) {
    for (PendingTransaction pending : split.getPendingTransactions()) {
      TransactionAdmin.Outcome outcome = outcomes.get(pending.transaction());
      if (outcome == TransactionAdmin.Outcome.ABORTED) {
        LOG.warn(
            "Kafka aborted transaction {}. Rewinding split {} from offset {} to {}",
            pending.transaction().transactionalId(),
            split.splitId(),
            split.getPosition().offset(),
            pending.startPosition().offset());
        return pending.startPosition();
      }
      if (outcome != TransactionAdmin.Outcome.COMMITTED) {
        throw new SuppressRestartsException(pending.transaction().createUnknownOutcomeError());
      }
    }
    return split.getPosition();
  }
}
