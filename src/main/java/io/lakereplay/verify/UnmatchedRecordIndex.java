package io.lakereplay.verify;

import static io.lakereplay.verify.HashPositionIndex.NONE;

import java.io.IOException;
import java.nio.file.Path;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/**
 * Destination records that equal no expected record: changed records, and other producers' records.
 */
final class UnmatchedRecordIndex {
  private final LongPredicate isUnmatched;
  private final HashPositionIndex byKey;
  private final HashPositionIndex byValue;
  private final MappedLongArray claimed;
  private long unclaimedCount;

  UnmatchedRecordIndex(Path directory, RecordHashFile actual, LongPredicate isUnmatched)
      throws IOException {
    MappedLongArray unmatchedPositions = MappedLongArray.allocateZeroed(directory, actual.size());
    for (long position = 0; position < actual.size(); position++) {
      if (isUnmatched.test(position)) {
        unmatchedPositions.set(unclaimedCount++, position);
      }
    }
    Supplier<LongStream> positions =
        () -> LongStream.range(0, unclaimedCount).map(unmatchedPositions::get);
    this.isUnmatched = isUnmatched;
    this.byKey = new HashPositionIndex(directory, positions, actual::getKeyHash);
    this.byValue = new HashPositionIndex(directory, positions, actual::getValueHash);
    this.claimed = MappedLongArray.allocateZeroed(directory, actual.size());
  }

  /**
   * Claims the changed form of an absent source record, and returns its position or {@link
   * HashPositionIndex#NONE}. That is an unmatched record between {@code after} and {@code before}
   * that has the same value or key, or is the only record between them.
   */
  long claimReplacement(RecordHashFile source, long index, long after, long before) {
    long position =
        byValue.findFirstBetween(
            byValue.findSlot(source.getValueHash(index)), after, before, this::isClaimed);
    if (position == NONE) {
      position =
          byKey.findFirstBetween(
              byKey.findSlot(source.getKeyHash(index)), after, before, this::isClaimed);
    }
    if (position == NONE
        && before == after + 2
        && isUnmatched.test(after + 1)
        && !isClaimed(after + 1)) {
      position = after + 1;
    }
    if (position != NONE) {
      claimed.set(position, 1);
      unclaimedCount--;
    }
    return position;
  }

  long getUnclaimedCount() {
    return unclaimedCount;
  }

  private boolean isClaimed(long position) {
    return claimed.get(position) != 0;
  }
}
