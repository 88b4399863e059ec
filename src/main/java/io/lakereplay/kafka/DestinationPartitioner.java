package io.lakereplay.kafka;

import io.lakereplay.config.DestinationConfig;
import io.lakereplay.record.ArchivedRecord;
import java.util.zip.CRC32;
import org.apache.kafka.common.utils.Utils;

/** Chooses each record's destination partition, from the record alone. */
public record DestinationPartitioner(DestinationConfig destination, int partitionCount) {

  /** {@code record} is the transformed record, with its final key. */
  public int choosePartition(ArchivedRecord record) {
    Integer fixed = destination.fixedPartition();
    if (fixed != null) {
      return fixed;
    }
    if (destination.originalPartition()) {
      return record.partition();
    }
    byte[] key = record.key();
    if (key == null) {
      // One destination partition keeps a source partition's keyless records in order.
      return record.partition() % partitionCount;
    }
    return switch (destination.keyHash()) {
      case MURMUR2 -> Utils.toPositive(Utils.murmur2(key)) % partitionCount;
      case CRC32 -> {
        CRC32 crc = new CRC32();
        crc.update(key);
        yield (int) (crc.getValue() % partitionCount);
      }
    };
  }
}
