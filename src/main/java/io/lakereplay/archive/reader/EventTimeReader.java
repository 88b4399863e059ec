package io.lakereplay.archive.reader;

import io.lakereplay.common.LakeReplayException;
import io.lakereplay.pacing.MonotonicTimestampAssigner;
import io.lakereplay.record.ArchivedRecord;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reads one partition and assigns each record its event time. It reads one record ahead, because
 * the next timestamp decides whether a timestamp is an outlier.
 */
public final class EventTimeReader implements Closeable {
  private final PartitionReader reader;
  private final MonotonicTimestampAssigner assigner;
  private boolean started;
  private @Nullable ArchivedRecord nextRecord;
  private @Nullable LakeReplayException nextFailure;
  private @Nullable DeferredRecord deferredRecord;
  private long eventTime;
  private int duplicateCount;

  public EventTimeReader(PartitionReader reader, MonotonicTimestampAssigner assigner) {
    this.reader = reader;
    this.assigner = assigner;
  }

  /**
   * Returns the next record, or null at the end. As with {@link PartitionReader#nextOrDefer}, it
   * may be a stub. A corrupt file fails the call after the last readable record has been returned.
   */
  public @Nullable ArchivedRecord readRecord() throws IOException {
    if (!started) {
      started = true;
      readAhead();
    }
    if (nextFailure != null) {
      throw nextFailure;
    }
    ArchivedRecord record = nextRecord;
    if (record != null) {
      deferredRecord = reader.getDeferred();
      duplicateCount = reader.getDuplicateCount();
      readAhead();
      eventTime =
          assigner.assignEventTime(
              record.timestamp(),
              nextRecord == null ? ArchivedRecord.NO_TIMESTAMP : nextRecord.timestamp());
    }
    return record;
  }

  private void readAhead() throws IOException {
    try {
      nextRecord = reader.nextOrDefer();
    } catch (LakeReplayException e) {
      nextRecord = null;
      nextFailure = e;
    }
  }

  /** Whether the next {@link #readRecord} call throws an error that a retry would repeat. */
  public boolean isAtFailure() {
    return nextFailure != null;
  }

  /** The event time of the record that was returned last. */
  public long getEventTime() {
    return eventTime;
  }

  /** The number of further copies of that record in the lake. */
  public int getDuplicateCount() {
    return duplicateCount;
  }

  /** The content of that record if it is a stub, and otherwise null. */
  public @Nullable DeferredRecord getDeferredRecord() {
    return deferredRecord;
  }

  /** From 0 to 1, through the partition's files. */
  public double getProgress() {
    return reader.getProgress();
  }

  public long getBytesRead() {
    return reader.getBytesRead();
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
