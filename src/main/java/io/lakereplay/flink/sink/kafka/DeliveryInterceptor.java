package io.lakereplay.flink.sink.kafka;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** Passes every acknowledgement and send error to the writer's {@link DeliveryTracker}. */
public final class DeliveryInterceptor implements ProducerInterceptor<byte[], byte[]> {
  /** The producer property whose value is a {@link TrackerReference}. */
  static final String TRACKER_PROPERTY = "lake-replay.delivery-tracker";

  /** Serialized empty with the sink's producer properties. The writer sets the tracker. */
  static final class TrackerReference implements Serializable {
    private static final long serialVersionUID = 1;

    transient @Nullable DeliveryTracker tracker;
  }

  private @Nullable DeliveryTracker tracker;

  @Override
  public void configure(Map<String, ?> properties) {
    tracker = ((TrackerReference) requireNonNull(properties.get(TRACKER_PROPERTY))).tracker;
  }

  @Override
  public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
    return record;
  }

  @Override
  public void onAcknowledgement(RecordMetadata metadata, @Nullable Exception exception) {
    // The committer's producer has no tracker, and sends nothing.
    requireNonNull(tracker).handleAcknowledgement(metadata, exception);
  }

  @Override
  public void close() {}
}
