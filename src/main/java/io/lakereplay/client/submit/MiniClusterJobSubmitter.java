package io.lakereplay.client.submit;

import io.lakereplay.config.FlinkExecutionConfig;
import io.lakereplay.flink.topology.FlinkConfigurationFactory;
import io.lakereplay.flink.topology.JobTopology;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.commons.io.FileUtils;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.ClusterOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An embedded cluster for one job. It starts in the background, during the preflight checks. */
public final class MiniClusterJobSubmitter implements JobSubmitter {
  private static final Logger LOG = LoggerFactory.getLogger(MiniClusterJobSubmitter.class);

  private final int slotCount;
  private final Path temporaryDirectory;
  private final FutureTask<PortlessMiniCluster> startedCluster;

  public MiniClusterJobSubmitter(FlinkExecutionConfig execution) throws IOException {
    slotCount =
        Objects.requireNonNullElse(
            execution.parallelism(), Runtime.getRuntime().availableProcessors());
    // It has mode 0700, unlike the directories that Flink creates.
    temporaryDirectory = Files.createTempDirectory("lake-replay-flink-");
    startedCluster = new FutureTask<>(() -> startCluster(execution));
    Thread starter = new Thread(startedCluster, "flink-start");
    starter.setDaemon(true);
    starter.start();
  }

  private PortlessMiniCluster startCluster(FlinkExecutionConfig execution) throws Exception {
    Configuration config = new Configuration();
    config.set(CoreOptions.TMP_DIRS, temporaryDirectory.toString());
    config.set(ClusterOptions.PROCESS_WORKING_DIR_BASE, temporaryDirectory.toString());
    config.set(WebOptions.TMP_DIR, temporaryDirectory.toString());
    // The buffers are allocated at the start, and a job without a shuffle uses none.
    config.set(TaskManagerOptions.NETWORK_MEMORY_MIN, MemorySize.ofMebiBytes(1));
    config.set(TaskManagerOptions.NETWORK_MEMORY_MAX, MemorySize.ofMebiBytes(1));
    config.addAll(FlinkConfigurationFactory.createWithoutSecrets(execution.flink()));
    PortlessMiniCluster cluster = new PortlessMiniCluster(config, slotCount);
    cluster.start();
    return cluster;
  }

  @Override
  public @Nullable String getAddress() {
    return null;
  }

  @Override
  public @Nullable String getStateDirectory() {
    return null;
  }

  @Override
  public int getDefaultParallelism() {
    return slotCount;
  }

  @Override
  public void checkReady() throws IOException, InterruptedException {
    awaitCluster();
  }

  @Override
  public void submit(String jobId, JobTopology topology, Configuration config)
      throws IOException, InterruptedException {
    JobGraph jobGraph = JobSubmitter.createJobGraph(jobId, topology, config);
    PortlessMiniCluster cluster = awaitCluster();
    // The garbage of Flink's start would otherwise be copied by the next young collections, each of
    // which would delay the replay clock by tens of milliseconds.
    System.gc();
    try {
      cluster.submitJob(jobGraph).get();
    } catch (ExecutionException e) {
      throw new IOException("The embedded Flink cluster rejected the job", e.getCause());
    }
  }

  @Override
  public JobController createController(String jobId) throws IOException, InterruptedException {
    return new MiniClusterJobController(awaitCluster(), JobID.fromHexString(jobId));
  }

  private PortlessMiniCluster awaitCluster() throws IOException, InterruptedException {
    try {
      return startedCluster.get();
    } catch (ExecutionException e) {
      throw new IOException("The embedded Flink cluster did not start", e.getCause());
    }
  }

  @Override
  public void close() {
    try {
      FlinkFutures.awaitResponse(awaitCluster().closeAsync());
    } catch (IOException e) {
      LOG.warn("The embedded Flink cluster did not shut down cleanly", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    FileUtils.deleteQuietly(temporaryDirectory.toFile());
  }
}
