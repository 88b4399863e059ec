package io.lakereplay.archive.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.CRC32;
import org.apache.avro.io.BinaryData;
import org.xerial.snappy.Snappy;

/**
 * Builds a snappy-compressed Avro container in memory. This is the hot path of a recording: Avro's
 * {@code DataFileWriter} is about half as fast, and takes 80 KB for each of up to 100,000 open
 * files.
 */
public final class AvroContainerWriter {
  private static final int BLOCK_BYTES = 64_000;
  private static final byte[] EMPTY = {};

  private record Block(int rowCount, byte[] compressed) {}

  private final List<Block> blocks = new ArrayList<>();
  private int compressedBytes;
  private int framingBytes;
  private byte[] buffer = EMPTY;
  private int size;
  private int blockRowCount;

  public void writeLong(long value) {
    ensureCapacity(AvroBinaryDecoder.MAX_VARINT_BYTES);
    size += BinaryData.encodeLong(value, buffer, size);
  }

  public void writeBytes(byte[] bytes) {
    writeLong(bytes.length);
    ensureCapacity(bytes.length);
    System.arraycopy(bytes, 0, buffer, size, bytes.length);
    size += bytes.length;
  }

  private void ensureCapacity(int bytes) {
    if (buffer.length - size < bytes) {
      buffer = Arrays.copyOf(buffer, size + bytes + Math.min(size / 2, BLOCK_BYTES / 4) + 48);
    }
  }

  public void endRow() throws IOException {
    blockRowCount++;
    if (size >= BLOCK_BYTES) {
      endBlock();
    }
  }

  private void endBlock() throws IOException {
    byte[] compressed = new byte[Snappy.maxCompressedLength(size) + Integer.BYTES];
    int length = Snappy.compress(buffer, 0, size, compressed, 0);
    CRC32 checksum = new CRC32();
    checksum.update(buffer, 0, size);
    ByteBuffer.wrap(compressed).putInt(length, (int) checksum.getValue());
    blocks.add(new Block(blockRowCount, Arrays.copyOf(compressed, length + Integer.BYTES)));
    compressedBytes += length + Integer.BYTES;
    buffer = buffer.length > 2 * BLOCK_BYTES ? EMPTY : buffer;
    size = 0;
    blockRowCount = 0;
  }

  /** Returns the heap in use, or the file's size after {@link #writeTo}. */
  public int getSizeBytes() {
    return compressedBytes + framingBytes + buffer.length;
  }

  /**
   * Writes the whole file.
   *
   * @param metadata the header's entries, with the schema and without the codec
   */
  public void writeTo(OutputStream out, Map<String, String> metadata) throws IOException {
    if (blockRowCount > 0) {
      endBlock();
    }
    byte[] syncMarker = new byte[AvroContainerReader.SYNC_BYTES];
    ThreadLocalRandom.current().nextBytes(syncMarker);
    Map<String, String> header = new TreeMap<>(metadata);
    header.put("avro.codec", "snappy");
    out.write(AvroContainerReader.MAGIC);
    framingBytes = AvroContainerReader.MAGIC.length + (blocks.size() + 1) * syncMarker.length;
    writeLong(header.size());
    header.forEach(
        (key, value) -> {
          writeBytes(key.getBytes(UTF_8));
          writeBytes(value.getBytes(UTF_8));
        });
    writeLong(0);
    flushBuffer(out);
    out.write(syncMarker);
    for (Block block : blocks) {
      writeLong(block.rowCount());
      writeLong(block.compressed().length);
      flushBuffer(out);
      out.write(block.compressed());
      out.write(syncMarker);
    }
    buffer = EMPTY;
  }

  private void flushBuffer(OutputStream out) throws IOException {
    out.write(buffer, 0, size);
    framingBytes += size;
    size = 0;
  }
}
