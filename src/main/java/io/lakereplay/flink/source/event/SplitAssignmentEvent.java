package io.lakereplay.flink.source.event;

import io.lakereplay.flink.source.split.LakePartitionSplit;
import java.util.List;

/** The splits that a reader plays. They replace its restored splits. */
public record SplitAssignmentEvent(List<LakePartitionSplit> splits) implements EnumeratorEvent {}
