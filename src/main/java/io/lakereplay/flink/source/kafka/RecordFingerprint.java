package io.lakereplay.flink.source.kafka;

import java.util.Arrays;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/** Identifies the record at an offset without retaining its content. */
record RecordFingerprint(
    long offset, Optional<Integer> leaderEpoch, long timestamp, int keyHash, int valueHash) {

  static RecordFingerprint of(ConsumerRecord<byte[], byte[]> record) {
    return new RecordFingerprint(
        record.offset(),
        record.leaderEpoch(),
        record.timestamp(),
        Arrays.hashCode(record.key()),
        Arrays.hashCode(record.value()));
  }

  /** Returns the position at which a consumer reads this record again. */
  OffsetAndMetadata toPosition() {
    return new OffsetAndMetadata(offset, leaderEpoch, "");
  }
}
