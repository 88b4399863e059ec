package io.lakereplay.client.submit;

import io.lakereplay.flink.topology.JobTopology;
import java.io.IOException;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** A Flink cluster to which one job is submitted. */
public interface JobSubmitter extends AutoCloseable {

  /** Returns the REST address, or null if the cluster is embedded in this process. */
  @Nullable String getAddress();

  /** Returns the parent of run directories if the user names none, or null for the default. */
  @Nullable String getStateDirectory();

  int getDefaultParallelism();

  /** Chooses the job id, which is stored before the job is submitted. */
  default String createJobId() {
    return new JobID().toHexString();
  }

  /** Throws if no job can be submitted. Called before a running job is stopped for this one. */
  default void checkReady() throws IOException, InterruptedException {}

  /** Submits the job. After an exception the job may be running nevertheless. */
  void submit(String jobId, JobTopology topology, Configuration config)
      throws IOException, InterruptedException;

  JobController createController(String jobId) throws IOException, InterruptedException;

  @Override
  default void close() {}

  static JobGraph createJobGraph(String jobId, JobTopology topology, Configuration config) {
    var env = new StreamExecutionEnvironment(config, JobSubmitter.class.getClassLoader());
    topology.addTo(env);
    return env.getStreamGraph()
        .getJobGraph(JobSubmitter.class.getClassLoader(), JobID.fromHexString(jobId));
  }
}
