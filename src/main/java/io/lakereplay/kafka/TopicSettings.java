package io.lakereplay.kafka;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.record.CompressionType;
import org.jspecify.annotations.Nullable;

/**
 * A topic's configuration, as far as it decides which records the topic accepts and keeps. A limit
 * that is disabled, or that the broker does not have, is {@link Long#MAX_VALUE}.
 */
public record TopicSettings(Map<String, String> entries) implements Serializable {
  /** Kafka 3.6 replaced it with one limit for each direction. */
  public static final String TIMESTAMP_DIFFERENCE_MAX_MS = "message.timestamp.difference.max.ms";

  /** For a topic whose configuration the user may not read. */
  public static final TopicSettings UNKNOWN = new TopicSettings(Map.of());

  public boolean isKnown() {
    return !entries.isEmpty();
  }

  /** Whether the topic rejects records without a key. */
  public boolean isCompacted() {
    return getCleanupPolicy().contains(TopicConfig.CLEANUP_POLICY_COMPACT);
  }

  /** Whether {@code retention.ms} and {@code retention.bytes} apply. */
  public boolean hasRetention() {
    return getCleanupPolicy().contains(TopicConfig.CLEANUP_POLICY_DELETE);
  }

  public boolean usesLogAppendTime() {
    return "LogAppendTime".equals(entries.get(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG));
  }

  public long getMaxMessageBytes() {
    return getLimit(TopicConfig.MAX_MESSAGE_BYTES_CONFIG);
  }

  /** The codec with which the broker stores batches; null if it keeps the producer's. */
  public @Nullable CompressionType getBrokerCodec() {
    String name = entries.getOrDefault(TopicConfig.COMPRESSION_TYPE_CONFIG, "producer");
    return switch (name) {
      case "producer" -> null;
      case "uncompressed" -> CompressionType.NONE;
      default -> CompressionType.forName(name);
    };
  }

  /** The name of the setting that rejects {@code timestamp} at {@code nowMillis}, if one does. */
  public @Nullable String findViolatedTimestampLimit(long timestamp, long nowMillis) {
    String directionalLimit =
        timestamp < nowMillis
            ? TopicConfig.MESSAGE_TIMESTAMP_BEFORE_MAX_MS_CONFIG
            : TopicConfig.MESSAGE_TIMESTAMP_AFTER_MAX_MS_CONFIG;
    for (String name : List.of(TIMESTAMP_DIFFERENCE_MAX_MS, directionalLimit)) {
      if (Math.abs(timestamp - nowMillis) > getLimit(name)) {
        return name;
      }
    }
    return null;
  }

  /** The largest distance from the current time at which every timestamp is accepted. */
  public long getTimestampToleranceMillis() {
    return usesLogAppendTime()
        ? Long.MAX_VALUE
        : Math.min(
            getLimit(TIMESTAMP_DIFFERENCE_MAX_MS),
            Math.min(
                getLimit(TopicConfig.MESSAGE_TIMESTAMP_BEFORE_MAX_MS_CONFIG),
                getLimit(TopicConfig.MESSAGE_TIMESTAMP_AFTER_MAX_MS_CONFIG)));
  }

  public long getLimit(String name) {
    long limit = Long.parseLong(entries.getOrDefault(name, "-1"));
    return limit < 0 ? Long.MAX_VALUE : limit;
  }

  private String getCleanupPolicy() {
    return entries.getOrDefault(
        TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_DELETE);
  }
}
