package io.lakereplay.flink.sink.kafka;

import io.lakereplay.kafka.KafkaTransaction;
import java.io.IOException;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * The connector's committable, with the transaction that it stands for.
 *
 * @param rewindable whether the splits of the same checkpoint can be rewound to the transaction's
 *     start
 */
record TransactionCommittable<C>(C delegate, KafkaTransaction transaction, boolean rewindable) {

  /**
   * Both versions are the bytes of the connector's version 1. Version 2 says that the committable
   * is rewindable, because its checkpoint contains version 2 splits.
   */
  record Serializer<C>(SimpleVersionedSerializer<C> connectorSerializer)
      implements SimpleVersionedSerializer<TransactionCommittable<C>> {
    private static final int CONNECTOR_VERSION = 1;

    TransactionCommittable<C> wrapCommittable(C committable) throws IOException {
      return new TransactionCommittable<>(
          committable,
          ConnectorInternals.parseCommittable(connectorSerializer.serialize(committable)),
          true);
    }

    @Override
    public int getVersion() {
      return 2;
    }

    @Override
    public byte[] serialize(TransactionCommittable<C> committable) throws IOException {
      return connectorSerializer.serialize(committable.delegate());
    }

    @Override
    public TransactionCommittable<C> deserialize(int version, byte[] bytes) throws IOException {
      return new TransactionCommittable<>(
          connectorSerializer.deserialize(CONNECTOR_VERSION, bytes),
          ConnectorInternals.parseCommittable(bytes),
          version >= 2);
    }
  }
}
