package io.lakereplay.kafka;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTransactionsResult;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Queries and aborts the transactions of a run. */
public final class TransactionAdmin {
  private static final Logger LOG = LoggerFactory.getLogger(TransactionAdmin.class);

  /** How a transaction ended. */
  public enum Outcome {
    COMMITTED,
    ABORTED,
    /** It is still open, or its transactional id has expired or been reinitialized. */
    UNKNOWN
  }

  private final Map<String, String> kafkaProperties;

  public TransactionAdmin(Map<String, String> kafkaProperties) {
    this.kafkaProperties = kafkaProperties;
  }

  /** Asks the transaction coordinators for the outcome of each transaction. */
  public Map<KafkaTransaction, Outcome> getOutcomes(Set<KafkaTransaction> transactions) {
    Admin admin = KafkaClientFactory.createAdmin(kafkaProperties);
    try {
      DescribeTransactionsResult descriptions =
          admin.describeTransactions(
              transactions.stream().map(KafkaTransaction::transactionalId).toList());
      Map<KafkaTransaction, Outcome> outcomes = new HashMap<>();
      transactions.forEach(
          transaction -> outcomes.put(transaction, getOutcome(transaction, descriptions)));
      return outcomes;
    } finally {
      admin.close(Duration.ZERO);
    }
  }

  private static Outcome getOutcome(
      KafkaTransaction transaction, DescribeTransactionsResult descriptions) {
    TransactionDescription current;
    try {
      current =
          KafkaClientFactory.awaitResult(descriptions.description(transaction.transactionalId()));
    } catch (TransactionalIdNotFoundException expired) {
      return Outcome.UNKNOWN;
    }
    if (current.producerId() != transaction.producerId()) {
      return Outcome.UNKNOWN;
    }
    int epochIncrease = current.producerEpoch() - transaction.epoch();
    return switch (current.state()) {
      case PREPARE_COMMIT, COMPLETE_COMMIT ->
          epochIncrease == 0 ? Outcome.COMMITTED : Outcome.UNKNOWN;
        // The coordinator increments the epoch when it aborts a transaction that has timed out.
      case PREPARE_ABORT, COMPLETE_ABORT -> epochIncrease <= 1 ? Outcome.ABORTED : Outcome.UNKNOWN;
      default -> Outcome.UNKNOWN;
    };
  }

  /**
   * Aborts the open transactions whose id matches {@code idFilter}. Until they are aborted or time
   * out, they block every {@code read_committed} consumer of their partitions.
   */
  public void abortOpenTransactions(Predicate<String> idFilter) {
    var openOnly = new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING));
    Admin admin = KafkaClientFactory.createAdmin(kafkaProperties);
    try {
      List<String> ids =
          KafkaClientFactory.awaitResult(admin.listTransactions(openOnly).all()).stream()
              .map(TransactionListing::transactionalId)
              .filter(idFilter)
              .toList();
      if (!ids.isEmpty()) {
        KafkaClientFactory.awaitResult(admin.fenceProducers(ids).all());
      }
    } catch (KafkaException e) {
      LOG.warn("Could not confirm that the open transactions are aborted", e);
    } finally {
      admin.close(Duration.ZERO);
    }
  }
}
