package io.lakereplay.archive.reader;

import io.lakereplay.record.ArchivedRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A cursor's queue of decoded records. A deferred record is represented by its stub. */
final class RecordWindow {
  private final ArrayList<ArchivedRecord> records = new ArrayList<>();
  private @Nullable Map<Integer, DeferredRecord> deferredByIndex;
  private int headIndex;

  void add(ArchivedRecord record, @Nullable DeferredRecord deferred) {
    if (deferred != null) {
      if (deferredByIndex == null) {
        deferredByIndex = new HashMap<>();
      }
      deferredByIndex.put(records.size(), deferred);
    }
    records.add(record);
  }

  boolean isEmpty() {
    return headIndex == records.size();
  }

  int size() {
    return records.size() - headIndex;
  }

  ArchivedRecord peek() {
    return records.get(headIndex);
  }

  /** Returns null unless {@link #peek} returns a stub. */
  @Nullable DeferredRecord peekDeferred() {
    return deferredByIndex == null ? null : deferredByIndex.get(headIndex);
  }

  ArchivedRecord remove() {
    return records.get(headIndex++);
  }

  void clear() {
    records.clear();
    deferredByIndex = null;
    headIndex = 0;
  }
}
