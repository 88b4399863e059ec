package io.lakereplay.flink.topology;

import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A Flink job's operators. */
public interface JobTopology {
  void addTo(StreamExecutionEnvironment env);
}
