package io.lakereplay.archive.reader;

import io.lakereplay.archive.format.LargeRecordPermit;
import io.lakereplay.record.ArchivedRecord;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.util.List;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.IOFunction;
import org.apache.commons.io.function.IOSupplier;

/**
 * A record that is too large for its reader's share of the heap. It is softly referenced, and read
 * from the lake again if it was garbage-collected. Thread-safe, and still usable after its reader
 * has been closed.
 */
public final class DeferredRecord {
  private final ArchivedRecord stub;
  private final int size;
  private final SoftReference<ArchivedRecord> cachedRecord;
  private final IOSupplier<ArchivedRecord> loader;

  DeferredRecord(ArchivedRecord record, IOSupplier<ArchivedRecord> loader) {
    this.loader = loader;
    stub =
        new ArchivedRecord(
            record.partition(), record.offset(), record.timestamp(), null, null, List.of());
    size = record.size();
    cachedRecord = new SoftReference<>(record);
  }

  /** Returns the {@link ArchivedRecord#size()} of the whole record. */
  public int size() {
    return size;
  }

  /**
   * Blocks for the process-wide {@link LargeRecordPermit}, and holds it while {@code consumer}
   * processes the whole record. The consumer must retain neither the record nor a copy of it, and
   * must not wait for a thread that reads the lake.
   */
  public void withRecord(IOConsumer<ArchivedRecord> consumer) throws IOException {
    LargeRecordPermit.acquire();
    try {
      consumer.accept(getRecord());
    } finally {
      LargeRecordPermit.release();
    }
  }

  /** Like {@link #withRecord}, for a function whose result is small. */
  public <T> T mapRecord(IOFunction<ArchivedRecord, T> function) throws IOException {
    LargeRecordPermit.acquire();
    try {
      return function.apply(getRecord());
    } finally {
      LargeRecordPermit.release();
    }
  }

  /** Returns a record with only the partition, the offset and the timestamp. */
  ArchivedRecord getStub() {
    return stub;
  }

  /** Returns the whole record, which the caller then holds outside any budget. */
  ArchivedRecord getRecord() throws IOException {
    ArchivedRecord record = cachedRecord.get();
    return record == null ? loader.get() : record;
  }

  /** Has the effect of a garbage collection under memory pressure. */
  void clearCachedRecord() {
    cachedRecord.clear();
  }
}
