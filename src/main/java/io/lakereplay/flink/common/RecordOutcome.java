package io.lakereplay.flink.common;

import io.lakereplay.common.LakeReplayException;
import io.lakereplay.record.TransformCounters;
import org.jspecify.annotations.Nullable;

/**
 * What happened downstream to the record that the source emitted last. The chain runs on one
 * thread, so it is complete when the emitting call returns. The source resets it for each record.
 */
public final class RecordOutcome {
  public final TransformCounters ruleCounters;

  /** Whether the element has reached the sink. */
  public boolean processed;

  /** Whether the sink has passed the record to the producer. */
  public boolean sent;

  public int sentBytes;

  /** Set if the job must stop before this record. */
  public @Nullable LakeReplayException failure;

  RecordOutcome(int ruleCount) {
    ruleCounters = new TransformCounters(ruleCount);
  }

  public void reset() {
    for (int i = 0; i < ruleCounters.hits.length; i++) {
      ruleCounters.hits[i] = 0;
      ruleCounters.created[i] = 0;
    }
    ruleCounters.filtered = 0;
    ruleCounters.skipped = 0;
    ruleCounters.passed = 0;
    processed = false;
    sent = false;
    sentBytes = 0;
    failure = null;
  }
}
