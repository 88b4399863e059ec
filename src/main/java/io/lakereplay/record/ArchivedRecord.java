package io.lakereplay.record;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * One archived Kafka message. Its arrays and its header list may be shared between records, so they
 * must not be modified.
 *
 * @param partition the source partition
 * @param offset the source offset
 * @param timestamp epoch milliseconds; negative when the message has none
 */
public record ArchivedRecord(
    int partition,
    long offset,
    long timestamp,
    byte @Nullable [] key,
    byte @Nullable [] value,
    List<RecordHeader> headers) {

  public static final long NO_TIMESTAMP = -1;

  private static final long RECORD_OVERHEAD_BYTES = 128;
  private static final long HEADER_OVERHEAD_BYTES = 48;

  public static ArchivedRecord of(ConsumerRecord<byte[], byte[]> record) {
    List<RecordHeader> headers = new ArrayList<>(4);
    for (var header : record.headers()) {
      headers.add(new RecordHeader(header.key(), header.value()));
    }
    return new ArchivedRecord(
        record.partition(),
        record.offset(),
        record.timestamp(),
        record.key(),
        record.value(),
        headers);
  }

  /** A copy with the same position and timestamp, and the given content. */
  public ArchivedRecord withContent(
      byte @Nullable [] key, byte @Nullable [] value, List<RecordHeader> headers) {
    return new ArchivedRecord(partition, offset, timestamp, key, value, headers);
  }

  /** The bytes of the key, the value and the headers, which the upload limit counts. */
  public int size() {
    int size = getLength(key) + getLength(value);
    for (int i = 0; i < headers.size(); i++) {
      RecordHeader header = headers.get(i);
      size += Utils.utf8Length(header.key()) + getLength(header.value());
    }
    return size;
  }

  /** An estimate of the heap that this record occupies, for memory budgets. */
  public long estimateHeapBytes() {
    long bytes = RECORD_OVERHEAD_BYTES + getLength(key) + getLength(value);
    for (int i = 0; i < headers.size(); i++) {
      RecordHeader header = headers.get(i);
      bytes += HEADER_OVERHEAD_BYTES + header.key().length() + getLength(header.value());
    }
    return bytes;
  }

  private static int getLength(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ArchivedRecord that
        && partition == that.partition
        && offset == that.offset
        && timestamp == that.timestamp
        && Arrays.equals(key, that.key)
        && Arrays.equals(value, that.value)
        && headers.equals(that.headers);
  }

  @Override
  public int hashCode() {
    return Objects.hash(partition, offset);
  }

  /** Only the position, so that errors and logs never contain the payload. */
  @Override
  public String toString() {
    return formatPosition(partition, offset);
  }

  public static String formatPosition(int partition, long offset) {
    return "partition " + partition + ", offset " + offset;
  }
}
