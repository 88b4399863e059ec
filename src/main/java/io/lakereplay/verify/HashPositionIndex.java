package io.lakereplay.verify;

import java.io.IOException;
import java.nio.file.Path;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** A memory-mapped hash table from a hash to the ascending positions at which it occurs. */
final class HashPositionIndex {
  static final long NONE = -1;

  private final long slotCount;
  private final MappedLongArray hashes;
  private final MappedLongArray counts;
  private final MappedLongArray startIndexes;
  private final MappedLongArray positions;
  private final MappedLongArray skipIndexes;

  HashPositionIndex(Path directory, Supplier<LongStream> indexedPositions, LongUnaryOperator hashAt)
      throws IOException {
    long size = indexedPositions.get().count();
    slotCount = size + size / 2 + 1;
    hashes = MappedLongArray.allocateZeroed(directory, slotCount);
    counts = MappedLongArray.allocateZeroed(directory, slotCount);
    startIndexes = MappedLongArray.allocateZeroed(directory, slotCount);
    positions = MappedLongArray.allocateZeroed(directory, size);
    skipIndexes = MappedLongArray.allocateZeroed(directory, size);
    indexedPositions
        .get()
        .map(hashAt)
        .forEach(
            hash -> {
              long slot = findSlot(hash);
              hashes.set(slot, hash);
              counts.getAndIncrement(slot);
            });
    long startIndex = 0;
    for (long slot = 0; slot < slotCount; slot++) {
      startIndexes.set(slot, startIndex);
      startIndex += counts.get(slot);
    }
    MappedLongArray insertedCounts = MappedLongArray.allocateZeroed(directory, slotCount);
    indexedPositions
        .get()
        .forEach(
            position -> {
              long slot = findSlot(hashAt.applyAsLong(position));
              positions.set(
                  startIndexes.get(slot) + insertedCounts.getAndIncrement(slot), position);
            });
  }

  long getSlotCount() {
    return slotCount;
  }

  /** Returns the slot of {@code hash} or, if it does not occur, an empty slot. */
  long findSlot(long hash) {
    long slot = Math.floorMod(hash, slotCount);
    while (counts.get(slot) > 0 && hashes.get(slot) != hash) {
      slot = slot + 1 == slotCount ? 0 : slot + 1;
    }
    return slot;
  }

  long getCount(long slot) {
    return counts.get(slot);
  }

  long getPosition(long slot, long occurrence) {
    return positions.get(startIndexes.get(slot) + occurrence);
  }

  /**
   * Returns the slot's first unclaimed position strictly between {@code after} and {@code before},
   * or {@link #NONE}. Once {@code isClaimed} is true for a position, it must remain true.
   */
  long findFirstBetween(long slot, long after, long before, LongPredicate isClaimed) {
    long low = startIndexes.get(slot);
    long end = low + counts.get(slot);
    for (long high = end; low < high; ) {
      long middle = (low + high) >>> 1;
      if (positions.get(middle) > after) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    long candidate = low;
    while (candidate < end && isClaimed.test(positions.get(candidate))) {
      candidate = Math.max(candidate + 1, skipIndexes.get(candidate));
    }
    if (candidate > low) {
      skipIndexes.set(low, candidate);
    }
    return candidate < end && positions.get(candidate) < before ? positions.get(candidate) : NONE;
  }
}
