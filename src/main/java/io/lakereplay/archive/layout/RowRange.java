package io.lakereplay.archive.layout;

import io.lakereplay.archive.format.RowReader.Mark;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a file that a segment covers, when its file mixes partitions. It is stored as the
 * segment's detail, and therefore in manifests. The segment's size is then its part of the file's.
 *
 * @param endRow the index after the range's last row
 * @param topic empty unless the file mixes topics too
 */
record RowRange(long fileSize, Mark start, long endRow, String topic) {
  private static final String TAG = "run ";
  private static final int NUMBER_COUNT = 6;

  /** Returns null for a segment that is a whole file. */
  static @Nullable RowRange fromSegment(FileSegment segment) {
    if (!segment.detail().startsWith(TAG)) {
      return null;
    }
    String[] tokens = segment.detail().substring(TAG.length()).split(" ", NUMBER_COUNT + 1);
    long[] numbers = Arrays.stream(tokens, 0, NUMBER_COUNT).mapToLong(Long::parseLong).toArray();
    return new RowRange(
        numbers[0],
        new Mark(numbers[1], (int) numbers[2], numbers[3], numbers[4]),
        numbers[5],
        tokens[NUMBER_COUNT]);
  }

  String encodeDetail() {
    return TAG
        + fileSize
        + " "
        + start.position()
        + " "
        + start.offsetInBlock()
        + " "
        + start.blockRowsRead()
        + " "
        + start.rowsRead()
        + " "
        + endRow
        + " "
        + topic;
  }
}
