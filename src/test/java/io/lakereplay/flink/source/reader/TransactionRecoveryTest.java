package io.lakereplay.flink.source.reader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakereplay.flink.common.TestAttempts;
import io.lakereplay.flink.source.split.LakePartitionSplit;
import io.lakereplay.flink.source.split.PendingTransaction;
import io.lakereplay.kafka.KafkaTransaction;
import io.lakereplay.kafka.TransactionAdmin.Outcome;
import java.util.List;
import java.util.Map;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TransactionRecoveryTest {
  private static final KafkaTransaction FIRST = TestAttempts.createTransaction(0, 1);
  private static final KafkaTransaction SECOND = TestAttempts.createTransaction(0, 2);

  private static long resolveOffset(Outcome first, Outcome second) {
    LakePartitionSplit split =
        TestAttempts.createSplit(0, 1)
            .withPosition(
                TestAttempts.createPosition(30),
                List.of(
                    new PendingTransaction(FIRST, 1, TestAttempts.createPosition(10)),
                    new PendingTransaction(SECOND, 2, TestAttempts.createPosition(20))));
    LakePartitionSplit resolved =
        TransactionRecovery.resolveSplits(
                List.of(split), transactions -> Map.of(FIRST, first, SECOND, second))
            .get(0);
    assertThat(resolved.getPendingTransactions()).isEmpty();
    return resolved.getPosition().offset();
  }

  @ParameterizedTest
  @CsvSource({
    "COMMITTED, COMMITTED, 30",
    "COMMITTED, ABORTED, 20",
    "ABORTED, ABORTED, 10",
    "ABORTED, UNKNOWN, 10"
  })
  void testSplitIsRewoundToFirstAbortedTransaction(
      Outcome first, Outcome second, long expectedOffset) {
    assertThat(resolveOffset(first, second)).isEqualTo(expectedOffset);
  }

  @Test
  void testUnknownOutcomeFailsJob() {
    assertThatThrownBy(() -> resolveOffset(Outcome.COMMITTED, Outcome.UNKNOWN))
        .isInstanceOf(SuppressRestartsException.class)
        .cause()
        .hasMessageContaining(SECOND.transactionalId());
  }
}
