package io.lakereplay.archive.reader;

import io.lakereplay.archive.format.RowReader;
import io.lakereplay.archive.format.SeekableBufferedInput;
import io.lakereplay.archive.layout.FileSegment;
import io.lakereplay.archive.layout.SegmentRecordReader;
import io.lakereplay.record.ArchivedRecord;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A second reader of a file that contains an offset below those already returned, as when its
 * writer consumed a range twice. It distinguishes a duplicate from a record that is out of order.
 */
final class DuplicateRecordVerifier implements Closeable {
  private final PartitionReadContext context;
  private final FileSegment segment;
  private final SeekableBufferedInput input;
  private @Nullable SegmentRecordReader reader;
  private long lastOffset;

  DuplicateRecordVerifier(PartitionReadContext context, FileSegment segment) {
    this.context = context;
    this.segment = segment;
    input = context.createInput(segment);
  }

  /**
   * Returns whether the file's first record at or above the offset of {@code record} equals it.
   *
   * @param deferred non-null if {@code record} is a stub
   */
  boolean isDuplicate(ArchivedRecord record, @Nullable DeferredRecord deferred) throws IOException {
    byte[] digest = deferred == null ? null : RecordComparison.computeDigest(record, deferred);
    if (reader == null || lastOffset >= record.offset()) {
      input.seek(0);
      reader = context.openReader(segment, input);
    }
    lastOffset = record.offset();
    for (ArchivedRecord original; (original = reader.next()) != null; ) {
      if (original.offset() >= record.offset()) {
        reader.getRowReader().trimBuffers();
        return digest == null
            ? record.equals(original)
            : Arrays.equals(digest, RecordComparison.computeDigest(original));
      }
    }
    return false;
  }

  /** Releases the stream, the buffers and the large-record permit, and keeps the position. */
  void suspend() throws IOException {
    try {
      if (reader != null) {
        RowReader file = reader.getRowReader();
        file.suspendAt(file.getMark());
      }
    } finally {
      input.getAllocationGuard().releasePermit();
    }
  }

  @Override
  public void close() throws IOException {
    Closeable resource = reader == null ? input : reader.getRowReader();
    reader = null;
    resource.close();
  }
}
