package io.lakereplay.archive.reader;

import io.lakereplay.archive.format.RowReader;
import io.lakereplay.record.ArchivedRecord;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Sorts a range of a file by offset in bounded memory. The caller reads the range once per pass,
 * and each pass retains the lowest offsets that fit and that no earlier pass returned.
 */
final class SortBuffer {

  /** {@code index} is the record's index in the range, which orders equal offsets. */
  private record Entry(ArchivedRecord record, @Nullable DeferredRecord deferred, int index) {}

  private static final Comparator<Entry> ORDER =
      Comparator.<Entry>comparingLong(entry -> entry.record().offset())
          .thenComparingInt(Entry::index);

  /** The position of the range's first row. */
  final RowReader.Mark start;

  /** Lower offsets were returned before the range, so they are not part of it. */
  final long minOffset;

  private final PriorityQueue<Entry> highestFirst = new PriorityQueue<>(ORDER.reversed());
  private @Nullable Entry lastReturned;
  private @Nullable Entry lowestEvicted;
  private long heldBytes;
  private int nextIndex;
  private int recordCount;
  private int returnedCount;

  SortBuffer(RowReader.Mark start, long minOffset) {
    this.start = start;
    this.minOffset = minOffset;
  }

  /** Adds the range's next record, and evicts the highest offsets beyond {@code capacityBytes}. */
  void add(ArchivedRecord record, @Nullable DeferredRecord deferred, long capacityBytes) {
    Entry entry = new Entry(record, deferred, nextIndex++);
    recordCount = Math.max(recordCount, nextIndex);
    if ((lastReturned != null && ORDER.compare(entry, lastReturned) <= 0)
        || (lowestEvicted != null && ORDER.compare(entry, lowestEvicted) > 0)) {
      return;
    }
    highestFirst.add(entry);
    heldBytes += record.estimateHeapBytes();
    while (heldBytes > capacityBytes && highestFirst.size() > 1) {
      Entry evicted = highestFirst.remove();
      heldBytes -= evicted.record().estimateHeapBytes();
      lowestEvicted = withoutPayload(evicted);
    }
  }

  /** Ends a pass, and moves its records into {@code window} in offset order. */
  void drainTo(RecordWindow window) {
    Entry[] entries = highestFirst.stream().sorted(ORDER).toArray(Entry[]::new);
    for (Entry entry : entries) {
      window.add(entry.record(), entry.deferred());
    }
    if (entries.length > 0) {
      lastReturned = withoutPayload(entries[entries.length - 1]);
    }
    returnedCount += entries.length;
    highestFirst.clear();
    lowestEvicted = null;
    heldBytes = 0;
    nextIndex = 0;
  }

  private static Entry withoutPayload(Entry entry) {
    return new Entry(entry.record().withContent(null, null, List.of()), null, entry.index());
  }

  /** Returns whether a pass after the first has yet to add some of the range's records. */
  boolean isPassIncomplete() {
    return nextIndex < recordCount;
  }

  /** Returns the number of the range's records that no pass has returned. */
  int getRemainingCount() {
    return recordCount - returnedCount;
  }
}
