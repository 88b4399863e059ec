package io.lakereplay.client.lifecycle;

import static io.lakereplay.testing.TestLake.createRecord;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakereplay.client.definition.JobConfigSource;
import io.lakereplay.client.definition.JobDefinition;
import io.lakereplay.client.preflight.LaunchProgressListener;
import io.lakereplay.client.submit.JobController;
import io.lakereplay.client.submit.JobSubmitter;
import io.lakereplay.client.submit.MiniClusterJobSubmitter;
import io.lakereplay.common.NonRetriableException;
import io.lakereplay.flink.topology.JobTopology;
import io.lakereplay.testing.Replayer;
import io.lakereplay.testing.TestBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Injects failures between the launch and a real MiniCluster. */
class AttemptLaunchITCase {
  private static final long START_MILLIS = 1_719_859_200_000L;

  private interface Submission {
    void submit(String jobId, JobTopology topology, Configuration config)
        throws IOException, InterruptedException;
  }

  private record InterceptingSubmitter(JobSubmitter delegate, Submission submission)
      implements JobSubmitter {
    @Override
    public String getAddress() {
      return delegate.getAddress();
    }

    @Override
    public String getStateDirectory() {
      return delegate.getStateDirectory();
    }

    @Override
    public int getDefaultParallelism() {
      return delegate.getDefaultParallelism();
    }

    @Override
    public void submit(String jobId, JobTopology topology, Configuration config)
        throws IOException, InterruptedException {
      submission.submit(jobId, topology, config);
    }

    @Override
    public JobController createController(String jobId) throws IOException, InterruptedException {
      return delegate.createController(jobId);
    }
  }

  @TempDir Path directory;
  private final String topic = TestBroker.newTopicName();
  private Replayer replayer;
  private JobMetadataStore store;
  private JobConfigSource config;
  private JobDefinition definition;

  @BeforeEach
  void setUp() {
    replayer = new Replayer(directory);
    replayer.lake.write(
        List.of(
            createRecord(0, 0, START_MILLIS, "k", "a"),
            createRecord(0, 1, START_MILLIS + 3_600_000, "k", "b")));
    store = replayer.lifecycle.getStore();
    config =
        JobConfigSource.ofText(
            JobConfigSource.REPLAY,
            replayer.createJobYaml(topic, "deliveryGuarantee: exactly-once"),
            Map.of());
    definition = JobDefinition.create(config);
  }

  private JobMetadata launchWith(JobSubmitter cluster, Submission submission) throws Exception {
    LaunchRequest request = new LaunchRequest(LaunchRequest.Mode.RUN, topic, config, null, null);
    return new AttemptLaunch(
            store,
            topic,
            request,
            config,
            definition,
            new InterceptingSubmitter(cluster, submission),
            LaunchProgressListener.NONE,
            Clock.systemUTC())
        .execute()
        .orElseThrow();
  }

  @Test
  void testErrorAfterSubmissionCancelsJobAndKeepsRunResumable() throws Exception {
    try (JobSubmitter cluster = new MiniClusterJobSubmitter(definition.getExecutionConfig())) {
      Submission losingResponse =
          (jobId, topology, flinkConfig) -> {
            assertThat(store.getReplay(topic).getCurrentAttempt().submission().jobId())
                .isEqualTo(jobId);
            cluster.submit(jobId, topology, flinkConfig);
            throw new IOException("Connection reset");
          };
      assertThatThrownBy(() -> launchWith(cluster, losingResponse))
          .isInstanceOf(NonRetriableException.class)
          .hasMessageContaining("Connection reset");

      ReplayStatus status = replayer.lifecycle.getStatus(topic);
      assertThat(status.state()).isEqualTo(ReplayState.FAILED);
      assertThat(cluster.createController(status.jobId()).getStatus()).contains(JobStatus.CANCELED);
    }
    assertThat(
            Replayer.awaitTermination(replayer.resumeReplay(topic, Map.of("replaySpeed", "0")))
                .state())
        .isEqualTo(ReplayState.FINISHED);
    assertThat(replayer.broker.readMessages(topic)).hasSize(2);
  }

  @Test
  void testJobThatFinishesWithoutFinalHeartbeatIsNotPaused() throws Exception {
    JobSubmitter cluster = new MiniClusterJobSubmitter(definition.getExecutionConfig());
    JobMetadata launched =
        launchWith(
            cluster,
            (jobId, topology, flinkConfig) -> {
              JobMetadata metadata = store.getReplay(topic);
              store
                  .getRunDirectory(metadata)
                  .getHeartbeatFile()
                  .write(
                      LifecycleTestData.createHeartbeat(
                          metadata.getCurrentAttempt().id(), 1, false, null));
              cluster.submit(
                  jobId, env -> env.fromSequence(0, 9).sinkTo(new DiscardingSink<>()), flinkConfig);
            });

    ReplayStatus status =
        Replayer.awaitTermination(
            new JobHandle(
                store, launched, cluster, null, definition.createRedactor(), Clock.systemUTC()));

    assertThat(status.state()).isEqualTo(ReplayState.FINISHED);
    assertThat(replayer.lifecycle.getStatus(topic).state()).isEqualTo(ReplayState.FINISHED);
  }
}
