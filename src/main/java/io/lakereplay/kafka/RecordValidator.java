package io.lakereplay.kafka;

import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.record.CompressionType;
import org.apache.kafka.common.record.DefaultRecordBatch;
import org.apache.kafka.common.record.MemoryRecordsBuilder;
import org.apache.kafka.common.record.RecordBatch;
import org.apache.kafka.common.record.SimpleRecord;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.utils.ByteBufferOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Predicts whether a topic rejects a record. A rejection by the broker fails the whole batch at an
 * unknown time, whereas a predicted one lets the job stop at a checkpoint just before the record.
 */
public final class RecordValidator {
  /** Assumed when the topic's configuration is unknown: the broker's default. */
  private static final int DEFAULT_MAX_MESSAGE_BYTES = 1_048_588;

  /**
   * An upper bound on what the batch header, the record header and a codec add to small records.
   */
  private static final int OVERHEAD_BYTES = 256;

  /** In the order in which they are tried: fastest first. */
  private static final List<CompressionType> CODECS =
      List.of(
          CompressionType.NONE,
          CompressionType.LZ4,
          CompressionType.ZSTD,
          CompressionType.GZIP,
          CompressionType.SNAPPY);

  private final String topic;
  private final TopicSettings settings;
  private final boolean compacted;
  private final int maxMessageBytes;
  private final long timestampToleranceMillis;

  public RecordValidator(String topic, TopicSettings settings) {
    this.topic = topic;
    this.settings = settings;
    this.compacted = settings.isCompacted();
    long limit = settings.getMaxMessageBytes();
    this.maxMessageBytes = limit == Long.MAX_VALUE ? DEFAULT_MAX_MESSAGE_BYTES : (int) limit;
    this.timestampToleranceMillis = settings.getTimestampToleranceMillis();
  }

  /**
   * Returns why the topic rejects the record's key or timestamp, and the fix; null if it does not.
   */
  public @Nullable String findViolation(ProducerRecord<byte[], byte[]> record) {
    if (compacted && record.key() == null) {
      return "it has no key, and topic %s is compacted. Set the topic's cleanup.policy to delete"
          .formatted(topic);
    }
    if (timestampToleranceMillis == Long.MAX_VALUE || record.timestamp() == null) {
      return null;
    }
    long now = System.currentTimeMillis();
    String limit =
        Math.abs(record.timestamp() - now) <= timestampToleranceMillis
            ? null
            : settings.findViolatedTimestampLimit(record.timestamp(), now);
    return limit == null
        ? null
        : "its timestamp %d violates %s of topic %s. Raise that limit"
            .formatted(record.timestamp(), limit, topic);
  }

  /** Whether a record with {@code payloadBytes} needs {@link #findFittingCodec}. */
  public boolean isNearSizeLimit(int payloadBytes, int headerCount) {
    return payloadBytes + 10L * headerCount > maxMessageBytes / 10 * 9 - OVERHEAD_BYTES;
  }

  /**
   * Returns a codec with which a batch of only this record fits {@code max.message.bytes}; null if
   * there is none. If the limit is unknown, the decision is left to the broker.
   */
  public @Nullable CompressionType findFittingCodec(ProducerRecord<byte[], byte[]> record) {
    CompressionType brokerCodec = settings.getBrokerCodec();
    for (CompressionType codec : brokerCodec == null ? CODECS : List.of(brokerCodec)) {
      if (fitsSizeLimit(record, codec)) {
        return codec;
      }
    }
    return settings.isKnown() ? null : CompressionType.ZSTD;
  }

  /** The reason and the fix for a record for which there is no fitting codec. */
  public String describeSizeViolation(int payloadBytes) {
    return "it has %d bytes, and topic %s allows %d after compression. Raise the topic's max.message.bytes"
        .formatted(payloadBytes, topic, maxMessageBytes);
  }

  private boolean fitsSizeLimit(ProducerRecord<byte[], byte[]> record, CompressionType codec) {
    Header[] headers = record.headers().toArray();
    if (codec == CompressionType.NONE) {
      var uncompressed = new SimpleRecord(0, record.key(), record.value(), headers);
      return DefaultRecordBatch.sizeInBytes(List.of(uncompressed)) <= maxMessageBytes;
    }
    var output = new TruncatingOutputStream(maxMessageBytes);
    try (var builder =
        new MemoryRecordsBuilder(
            output,
            RecordBatch.CURRENT_MAGIC_VALUE,
            codec,
            TimestampType.CREATE_TIME,
            0,
            RecordBatch.NO_TIMESTAMP,
            RecordBatch.NO_PRODUCER_ID,
            RecordBatch.NO_PRODUCER_EPOCH,
            RecordBatch.NO_SEQUENCE,
            false,
            false,
            RecordBatch.NO_PARTITION_LEADER_EPOCH,
            Integer.MAX_VALUE)) {
      builder.append(0, record.key(), record.value(), headers);
    }
    return !output.truncated;
  }

  /** Discards what exceeds the capacity, so that a trial compression needs no more memory. */
  private static final class TruncatingOutputStream extends ByteBufferOutputStream {
    boolean truncated;

    TruncatingOutputStream(int capacity) {
      super(Math.max(capacity, DefaultRecordBatch.RECORD_BATCH_OVERHEAD));
    }

    @Override
    public void write(int value) {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
      truncated |= length > remaining();
      super.write(bytes, offset, Math.min(length, remaining()));
    }
  }
}
