package io.lakereplay.flink.sink.lake;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.TaskManagerOptions;
import org.junit.jupiter.api.Test;

class LakeSinkFunctionTest {
  @Test
  void testAllSlotsOfTaskManagerShareQuarterOfHeap() {
    Configuration eightSlots = new Configuration().set(TaskManagerOptions.NUM_TASK_SLOTS, 8);

    assertThat(LakeSinkFunction.getMemoryLimitBytes(1024 << 20, eightSlots)).isEqualTo(32 << 20);
    assertThat(LakeSinkFunction.getMemoryLimitBytes(1024 << 20, new Configuration()))
        .isEqualTo(256 << 20);
  }
}
