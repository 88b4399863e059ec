package io.lakereplay.flink.sink.lake;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;
import org.apache.flink.util.InstantiationUtil;

/**
 * Shares the subtasks' latest reports through a global aggregate in the JobManager. Updates are
 * serialized there, so of two concurrent updates at least one sees the other.
 */
final class SubtaskReportExchange {
  private final GlobalAggregateManager aggregateManager;
  private final int subtaskIndex;
  private final int parallelism;

  SubtaskReportExchange(
      GlobalAggregateManager aggregateManager, int subtaskIndex, int parallelism) {
    this.aggregateManager = aggregateManager;
    this.subtaskIndex = subtaskIndex;
    this.parallelism = parallelism;
  }

  /** Returns this subtask's last report before a restart, or {@link SubtaskReport#NONE}. */
  SubtaskReport getPreviousReport() throws IOException {
    return updateAggregate(Map.of()).get(subtaskIndex);
  }

  /** Replaces this subtask's report, and returns the latest reports by subtask index. */
  List<SubtaskReport> exchangeReport(SubtaskReport report) throws IOException {
    return updateAggregate(Map.of(subtaskIndex, InstantiationUtil.serializeObject(report)));
  }

  /** The reports travel as bytes, because Flink's RPC layer cannot load the job's classes. */
  private List<SubtaskReport> updateAggregate(Map<Integer, byte[]> update) throws IOException {
    Map<Integer, byte[]> serializedReports =
        aggregateManager.updateGlobalAggregate(
            "recording at " + parallelism, new HashMap<>(update), new LatestValueFunction());
    List<SubtaskReport> reports = new ArrayList<>();
    for (int i = 0; i < parallelism; i++) {
      byte[] bytes = serializedReports.get(i);
      reports.add(bytes == null ? SubtaskReport.NONE : deserializeReport(bytes));
    }
    return reports;
  }

  private static SubtaskReport deserializeReport(byte[] bytes) throws IOException {
    try {
      return InstantiationUtil.deserializeObject(bytes, SubtaskReport.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IOException("Cannot deserialize a subtask's report", e);
    }
  }

  private static final class LatestValueFunction
      implements AggregateFunction<
          Map<Integer, byte[]>, Map<Integer, byte[]>, Map<Integer, byte[]>> {
    private static final long serialVersionUID = 1;

    @Override
    public Map<Integer, byte[]> createAccumulator() {
      return new HashMap<>();
    }

    @Override
    public Map<Integer, byte[]> add(Map<Integer, byte[]> update, Map<Integer, byte[]> accumulator) {
      accumulator.putAll(update);
      return accumulator;
    }

    @Override
    public Map<Integer, byte[]> getResult(Map<Integer, byte[]> accumulator) {
      return new HashMap<>(accumulator);
    }

    @Override
    public Map<Integer, byte[]> merge(Map<Integer, byte[]> first, Map<Integer, byte[]> second) {
      return add(second, first);
    }
  }
}
