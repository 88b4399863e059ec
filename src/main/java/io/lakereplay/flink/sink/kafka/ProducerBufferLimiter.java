package io.lakereplay.flink.sink.kafka;

import java.util.Map;
import java.util.function.LongSupplier;
import org.apache.flink.connector.kafka.MetricUtil;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.Metric;

/**
 * Applies backpressure in place of {@code buffer.memory}, which has to be large enough for the
 * largest record. A {@code buffer.memory} from the job file still applies, and replaces this limit.
 */
final class ProducerBufferLimiter {
  private static final int CHECK_INTERVAL_BYTES = 1 << 20;

  /** Added to each record's size, so that empty records count too. */
  private static final int RECORD_OVERHEAD_BYTES = 64;

  private final boolean enabled;
  private LongSupplier usedBytes = () -> 0;
  private long uncheckedBytes;

  ProducerBufferLimiter(Map<String, String> kafkaProperties) {
    enabled = !kafkaProperties.containsKey(ProducerConfig.BUFFER_MEMORY_CONFIG);
  }

  /** Counts a sent record, and returns whether {@link #isFull} is due. */
  boolean countRecord(int payloadBytes) {
    uncheckedBytes += payloadBytes + RECORD_OVERHEAD_BYTES;
    if (uncheckedBytes < CHECK_INTERVAL_BYTES) {
      return false;
    }
    uncheckedBytes = 0;
    return enabled;
  }

  /** Follows {@code producer} from now on. Finding its metrics is too slow for every check. */
  void setProducer(Producer<?, ?> producer) {
    Metric total = findMetric(producer, "buffer-total-bytes");
    Metric available = findMetric(producer, "buffer-available-bytes");
    usedBytes =
        () ->
            ((Number) total.metricValue()).longValue()
                - ((Number) available.metricValue()).longValue();
  }

  boolean isFull() {
    return usedBytes.getAsLong() > ProducerProperties.BUFFER_LIMIT_BYTES;
  }

  private static Metric findMetric(Producer<?, ?> producer, String name) {
    return MetricUtil.getKafkaMetric(producer.metrics(), "producer-metrics", name);
  }
}
