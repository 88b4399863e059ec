package io.lakereplay.flink.source.split;

import io.lakereplay.metadata.RunDirectory;
import io.lakereplay.metadata.RunMetadata;
import java.util.List;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.core.fs.Path;
import org.apache.kafka.common.TopicPartition;

/**
 * One source partition: its range of the run's manifest, and its position. It is immutable. A
 * finished split stays in the state for its counts. It contains no record, so the state grows with
 * the number of partitions only.
 */
public final class LakePartitionSplit extends FileSourceSplit {
  private static final long serialVersionUID = 2;

  private final String runId;
  private final TopicPartition topicPartition;
  private final RunMetadata.PartitionRange range;
  private final SplitPosition position;
  private final List<PendingTransaction> pendingTransactions;

  public LakePartitionSplit(
      String runId,
      String topic,
      RunMetadata.PartitionRange range,
      SplitPosition position,
      List<PendingTransaction> pendingTransactions) {
    super(
        topic + "-" + range.partition(),
        new Path(runId, RunDirectory.MANIFEST),
        range.position(),
        range.length(),
        0,
        0);
    this.runId = runId;
    this.topicPartition = new TopicPartition(topic, range.partition());
    this.range = range;
    this.position = position;
    this.pendingTransactions = List.copyOf(pendingTransactions);
  }

  public LakePartitionSplit withPosition(
      SplitPosition newPosition, List<PendingTransaction> newPendingTransactions) {
    return new LakePartitionSplit(
        runId, topicPartition.topic(), range, newPosition, newPendingTransactions);
  }

  public String getRunId() {
    return runId;
  }

  public TopicPartition getTopicPartition() {
    return topicPartition;
  }

  public RunMetadata.PartitionRange getRange() {
    return range;
  }

  public SplitPosition getPosition() {
    return position;
  }

  /** Oldest first; empty unless the job is exactly-once. */
  public List<PendingTransaction> getPendingTransactions() {
    return pendingTransactions;
  }

  /** An estimate, which is positive unless the split is finished. */
  public long getRemainingBytes() {
    return position.finished() ? 0 : 1 + (long) (range.bytes() * (1 - position.fraction()));
  }
}
