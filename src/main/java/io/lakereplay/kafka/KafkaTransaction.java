package io.lakereplay.kafka;

import io.lakereplay.common.ErrorCode;
import io.lakereplay.common.NonRetriableException;
import java.io.Serializable;

/** Identifies one Kafka transaction. A transactional id alone does not: it can be reinitialized. */
public record KafkaTransaction(String transactionalId, long producerId, short epoch)
    implements Serializable {

  /** The prefix of a run's transactional ids. The connector appends {@code -<subtask>-<number>}. */
  public static String getIdPrefix(String runId) {
    return "lake-replay-" + runId;
  }

  /** The id without its number. It is the same for all transactions of one subtask. */
  public String getSubtaskPrefix() {
    return transactionalId.substring(0, transactionalId.lastIndexOf('-') + 1);
  }

  /** One more than the id of the checkpoint after which the transaction began. */
  public long getNumber() {
    return Long.parseLong(transactionalId.substring(getSubtaskPrefix().length()));
  }

  /** The error for a restored transaction of which Kafka no longer knows the outcome. */
  public NonRetriableException createUnknownOutcomeError() {
    return new NonRetriableException(
        ErrorCode.TRANSACTION_LOST,
        "Kafka no longer knows whether transaction %s of this checkpoint was committed: its id has expired"
            + " (transactional.id.expiration.ms) or was reused after a rewind. Resume from a savepoint"
            + " taken by pause, or restart the replay into an empty topic.",
        transactionalId);
  }
}
