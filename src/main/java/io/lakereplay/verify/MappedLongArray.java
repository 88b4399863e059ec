package io.lakereplay.verify;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** An array of longs in a memory-mapped file, so that the disk limits its size and not the heap. */
final class MappedLongArray {
  private static final int CHUNK_BITS = 27;
  private static final int CHUNK_LENGTH = 1 << CHUNK_BITS;
  private static final int MAX_HEAP_LENGTH = 1 << 16;

  private final LongBuffer[] chunks;

  private MappedLongArray(LongBuffer... chunks) {
    this.chunks = chunks;
  }

  static MappedLongArray allocateZeroed(Path directory, long length) throws IOException {
    return length <= MAX_HEAP_LENGTH
        ? new MappedLongArray(LongBuffer.allocate((int) length))
        : mapAndDelete(Files.createTempFile(directory, "index", ""), length);
  }

  /** Maps and deletes {@code file}. Its disk space is freed when the array is garbage-collected. */
  static MappedLongArray mapAndDelete(Path file, long length) throws IOException {
    try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE, DELETE_ON_CLOSE)) {
      LongBuffer[] chunks = new LongBuffer[(int) ((length + CHUNK_LENGTH - 1) / CHUNK_LENGTH)];
      for (int i = 0; i < chunks.length; i++) {
        long firstIndex = (long) i * CHUNK_LENGTH;
        long bytes = Math.min(CHUNK_LENGTH, length - firstIndex) * Long.BYTES;
        chunks[i] =
            channel
                .map(FileChannel.MapMode.READ_WRITE, firstIndex * Long.BYTES, bytes)
                .order(ByteOrder.nativeOrder())
                .asLongBuffer();
      }
      return new MappedLongArray(chunks);
    }
  }

  long get(long index) {
    return chunks[(int) (index >>> CHUNK_BITS)].get((int) (index & (CHUNK_LENGTH - 1)));
  }

  void set(long index, long value) {
    chunks[(int) (index >>> CHUNK_BITS)].put((int) (index & (CHUNK_LENGTH - 1)), value);
  }

  /** Increments the element at {@code index}, and returns its previous value. */
  long getAndIncrement(long index) {
    long previous = get(index);
    set(index, previous + 1);
    return previous;
  }
}
