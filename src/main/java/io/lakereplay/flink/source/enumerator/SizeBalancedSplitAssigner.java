package io.lakereplay.flink.source.enumerator;

import io.lakereplay.flink.source.split.LakePartitionSplit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Distributes splits over subtasks by their remaining bytes. */
final class SizeBalancedSplitAssigner {
  private SizeBalancedSplitAssigner() {}

  /** Assigns the largest split first, each to the subtask with the fewest bytes so far. */
  static List<List<LakePartitionSplit>> assignSplits(
      List<LakePartitionSplit> splits, int parallelism) {
    List<List<LakePartitionSplit>> assignments = new ArrayList<>();
    for (int i = 0; i < parallelism; i++) {
      assignments.add(new ArrayList<>());
    }
    long[] assignedBytes = new long[parallelism];
    List<LakePartitionSplit> largestFirst = new ArrayList<>(splits);
    largestFirst.sort(Comparator.comparingLong(LakePartitionSplit::getRemainingBytes).reversed());
    for (LakePartitionSplit split : largestFirst) {
      int subtaskId = 0;
      for (int i = 1; i < parallelism; i++) {
        subtaskId = assignedBytes[i] < assignedBytes[subtaskId] ? i : subtaskId;
      }
      assignments.get(subtaskId).add(split);
      assignedBytes[subtaskId] += split.getRemainingBytes();
    }
    return assignments;
  }
}
