package io.lakereplay.client.submit;

import static io.lakereplay.client.submit.FlinkFutures.awaitResponse;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.messages.FlinkJobNotFoundException;
import org.apache.flink.util.ExceptionUtils;

/** Controls a job on the MiniCluster of this process. */
final class MiniClusterJobController implements JobController {
  private final PortlessMiniCluster cluster;
  private final JobID jobId;
  private final CompletableFuture<JobResult> result;
  private final CountDownLatch terminated = new CountDownLatch(1);
  private final Map<UUID, CompletableFuture<Optional<FailureCause>>> stopOperations =
      new ConcurrentHashMap<>();

  MiniClusterJobController(PortlessMiniCluster cluster, JobID jobId) {
    this.cluster = cluster;
    this.jobId = jobId;
    result = cluster.requestJobResult(jobId);
    var unused = result.thenRun(terminated::countDown);
  }

  @Override
  public Optional<JobStatus> getStatus() throws IOException {
    if (!cluster.isRunning()) {
      return Optional.empty();
    }
    try {
      return Optional.of(awaitResponse(cluster.getJobStatus(jobId)));
    } catch (IOException e) {
      if (ExceptionUtils.findThrowable(e, FlinkJobNotFoundException.class).isPresent()) {
        return Optional.empty();
      }
      throw e;
    }
  }

  @Override
  public FailureCause getFailureCause() throws IOException {
    FailureCause cause =
        awaitResponse(result)
            .getSerializedThrowable()
            .map(FailureCause::fromException)
            .orElseGet(FailureCause::createUnknown);
    if (!cause.isGlobalRestart()) {
      return cause;
    }
    List<FailureCause> history = new ArrayList<>();
    for (var entry :
        awaitResponse(cluster.requestExecutionGraphInfo(jobId)).getExceptionHistory()) {
      entry
          .getConcurrentExceptions()
          .forEach(other -> history.add(0, FailureCause.fromException(other.getException())));
      history.add(0, FailureCause.fromException(entry.getException()));
    }
    return cause.resolveGlobalRestart(history);
  }

  @Override
  public Optional<String> findStopSavepoint() throws IOException {
    // Every savepoint of an embedded job is a stop, because nothing else can trigger one.
    return Optional.ofNullable(
            awaitResponse(cluster.getArchivedExecutionGraph(jobId)).getCheckpointStatsSnapshot())
        .map(statistics -> statistics.getHistory().getLatestSavepoint())
        .map(savepoint -> savepoint.getExternalPath());
  }

  @Override
  public Duration getCacheDuration() {
    return Duration.ZERO;
  }

  @Override
  public Optional<FailureCause> pollStopWithSavepoint(UUID operationId, String targetDirectory) {
    return stopOperations
        .computeIfAbsent(
            operationId,
            id ->
                cluster
                    .stopWithSavepoint(jobId, targetDirectory, false, SavepointFormatType.CANONICAL)
                    .handle(
                        (path, error) ->
                            Optional.ofNullable(error).map(FailureCause::fromException)))
        .getNow(Optional.empty());
  }

  @Override
  public void cancel() throws IOException {
    awaitResponse(cluster.cancelJob(jobId));
  }

  @Override
  public void awaitTermination(Duration timeout) throws InterruptedException {
    if (terminated.getCount() == 0) {
      // The caller has already been notified, and is retrying.
      JobController.super.awaitTermination(timeout);
    } else {
      terminated.await(timeout.toMillis(), TimeUnit.MILLISECONDS);
    }
  }

  @Override
  public void close() {
    // The submitter owns the cluster.
  }
}
