package io.lakereplay.flink.source.reader;

import io.lakereplay.archive.reader.ReaderResourcePool;
import io.lakereplay.flink.common.ReplayAttemptConfig;
import io.lakereplay.flink.common.ReplayElement;
import io.lakereplay.flink.source.split.LakePartitionSplit;
import io.lakereplay.flink.types.ReplayElementTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.reader.BulkFormat;

/**
 * Reads a single split through Flink's file source API. The {@link LakeSourceReader} reads many
 * splits at once, and so creates the same readers with its own keys and memory pool.
 */
public record LakeBulkFormat(ReplayAttemptConfig config)
    implements BulkFormat<ReplayElement, LakePartitionSplit> {
  private static final long BATCH_BYTES = 256 << 10;

  @Override
  public BulkFormat.Reader<ReplayElement> createReader(
      Configuration options, LakePartitionSplit split) {
    return new LakeSplitReader(config, split, 0, ReaderResourcePool.forProcess(), BATCH_BYTES);
  }

  /** The position is part of the split. */
  @Override
  public BulkFormat.Reader<ReplayElement> restoreReader(
      Configuration options, LakePartitionSplit split) {
    return createReader(options, split);
  }

  @Override
  public boolean isSplittable() {
    return false;
  }

  @Override
  public TypeInformation<ReplayElement> getProducedType() {
    return new ReplayElementTypeInfo();
  }
}
