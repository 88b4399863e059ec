package io.lakereplay.flink.source.event;

import io.lakereplay.flink.source.split.LakePartitionSplit;
import java.util.List;

/** A reader's first event: the splits that Flink restored to it, if any. */
public record RestoredSplitsEvent(List<LakePartitionSplit> splits) implements ReaderEvent {}
