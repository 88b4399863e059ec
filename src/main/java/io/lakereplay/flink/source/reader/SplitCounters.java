package io.lakereplay.flink.source.reader;

import io.lakereplay.flink.common.RecordOutcome;
import io.lakereplay.metadata.Progress;
import io.lakereplay.record.TransformCounters;
import java.util.Arrays;

/** The mutable form of one split's {@link Progress.Counts}. */
final class SplitCounters {
  private final Progress.Counts restored;
  private final TransformCounters rules;
  private long read;
  private long duplicates;
  private long sent;
  private long bytesSent;
  private long bytesRead;

  SplitCounters(Progress.Counts restored, int ruleCount) {
    this.restored = restored;
    this.rules = new TransformCounters(ruleCount);
  }

  /** Counts a processed record, and its {@code duplicateCount} further copies in the lake. */
  void addRecord(RecordOutcome outcome, int duplicateCount) {
    read += 1 + duplicateCount;
    duplicates += duplicateCount;
    sent += outcome.sent ? 1 : 0;
    bytesSent += outcome.sentBytes;
    TransformCounters delta = outcome.ruleCounters;
    rules.filtered += delta.filtered;
    rules.skipped += delta.skipped;
    rules.passed += delta.passed;
    for (int i = 0; i < rules.hits.length; i++) {
      rules.hits[i] += delta.hits[i];
      rules.created[i] += delta.created[i];
    }
  }

  void addBytesRead(long bytes) {
    bytesRead += bytes;
  }

  Progress.Counts toCounts() {
    return restored.plus(
        new Progress.Counts(
            read,
            sent,
            rules.filtered,
            rules.skipped,
            duplicates,
            rules.passed,
            bytesSent,
            bytesRead,
            Arrays.stream(rules.hits).boxed().toList(),
            Arrays.stream(rules.created).boxed().toList()));
  }
}
