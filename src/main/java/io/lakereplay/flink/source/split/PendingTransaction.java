package io.lakereplay.flink.source.split;

import io.lakereplay.kafka.KafkaTransaction;
import java.io.Serializable;

/**
 * A Kafka transaction that was prepared, but not yet committed, when a split was checkpointed.
 *
 * @param checkpointId the checkpoint that commits it, or {@link #UNRESOLVED}
 * @param startPosition where the split stood when the transaction began. If Kafka has aborted the
 *     transaction, the split is rewound to it.
 */
public record PendingTransaction(
    KafkaTransaction transaction, long checkpointId, SplitPosition startPosition)
    implements Serializable {

  /** Marks a restored transaction, about which the success of a later checkpoint proves nothing. */
  public static final long UNRESOLVED = Long.MAX_VALUE;
}
