package io.lakereplay.flink.topology;

import io.lakereplay.flink.sink.lake.LakeSinkFunction;
import io.lakereplay.flink.source.kafka.KafkaSourceAdapter;
import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The recording job: source and sink in one chain. Each checkpoint rolls the files. */
public final class RecordingTopology implements JobTopology {
  private final KafkaSourceAdapter source;
  private final LakeSinkFunction sink;
  private final Duration rollInterval;
  private final int partitionCount;

  public RecordingTopology(
      KafkaSourceAdapter source, LakeSinkFunction sink, Duration rollInterval, int partitionCount) {
    this.source = source;
    this.sink = sink;
    this.rollInterval = rollInterval;
    this.partitionCount = partitionCount;
  }

  public int getPartitionCount() {
    return partitionCount;
  }

  @Override
  public void addTo(StreamExecutionEnvironment env) {
    env.getCheckpointConfig().setCheckpointInterval(rollInterval.toMillis());
    // Savepoints refer to the uids.
    env.fromSource(
            source,
            WatermarkStrategy.noWatermarks(),
            "Kafka",
            KafkaSourceAdapter.createElementType())
        .uid("topic")
        .addSink(sink)
        .name("Lake")
        .uid("recorder");
  }
}
