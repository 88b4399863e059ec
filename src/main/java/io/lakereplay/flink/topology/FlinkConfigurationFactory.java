package io.lakereplay.flink.topology;

import io.lakereplay.common.ErrorCode;
import io.lakereplay.common.ValidationException;
import io.lakereplay.config.FlinkExecutionConfig;
import io.lakereplay.config.SecretRedactor;
import io.lakereplay.fs.Storage;
import io.lakereplay.metadata.RunDirectory;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.runtime.jobgraph.SavepointConfigOptions;
import org.apache.flink.streaming.api.CheckpointingMode;
import org.apache.flink.streaming.api.environment.CheckpointConfig.ExternalizedCheckpointCleanup;
import org.apache.flink.streaming.api.environment.ExecutionCheckpointingOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** The Flink configuration of our jobs, the same embedded and on a cluster. */
public final class FlinkConfigurationFactory {
  private static final int TOLERABLE_CHECKPOINT_FAILURES = 3;

  private FlinkConfigurationFactory() {}

  public static Configuration createConfiguration(
      String name, RunDirectory run, int parallelism, Map<String, String> flinkProperties) {
    Configuration config = new Configuration();
    config.set(ExecutionCheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofSeconds(5));
    // A restart repeats messages, and a failed checkpoint does not. It also leaves time to detect a
    // full disk, which ends the job without a restart.
    config.set(
        ExecutionCheckpointingOptions.TOLERABLE_FAILURE_NUMBER, TOLERABLE_CHECKPOINT_FAILURES);
    config.set(StateBackendOptions.STATE_BACKEND, "hashmap");
    config.set(PipelineOptions.AUTO_WATERMARK_INTERVAL, Duration.ZERO);
    // One failure can use two attempts, because a subtask's restart triggers a global one.
    config.set(RestartStrategyOptions.RESTART_STRATEGY, "exponential-delay");
    config.set(RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_ATTEMPTS, 10);
    config.set(
        RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_INITIAL_BACKOFF,
        Duration.ofMillis(250));
    config.set(
        RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_MAX_BACKOFF,
        Duration.ofSeconds(30));
    config.set(
        RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_RESET_BACKOFF_THRESHOLD,
        Duration.ofMinutes(10));

    config.addAll(createWithoutSecrets(flinkProperties));

    config.set(PipelineOptions.NAME, "Lake Replay: " + name);
    config.set(CoreOptions.DEFAULT_PARALLELISM, parallelism);
    config.set(PipelineOptions.MAX_PARALLELISM, FlinkExecutionConfig.MAX_PARALLELISM);
    config.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.STREAMING);
    config.set(PipelineOptions.OPERATOR_CHAINING, true);
    config.set(PipelineOptions.OBJECT_REUSE, true);
    config.set(PipelineOptions.GENERIC_TYPES, false);
    config.set(ExecutionCheckpointingOptions.CHECKPOINTING_MODE, CheckpointingMode.EXACTLY_ONCE);
    config.set(ExecutionCheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH, true);
    config.set(
        ExecutionCheckpointingOptions.EXTERNALIZED_CHECKPOINT,
        ExternalizedCheckpointCleanup.RETAIN_ON_CANCELLATION);
    config.set(CheckpointingOptions.CHECKPOINT_STORAGE, "filesystem");
    config.set(
        CheckpointingOptions.CHECKPOINTS_DIRECTORY,
        toFlinkUri(run.getStorage(), RunDirectory.CHECKPOINTS));
    config.set(
        CheckpointingOptions.SAVEPOINT_DIRECTORY,
        toFlinkUri(run.getStorage(), RunDirectory.SAVEPOINTS));
    return config;
  }

  /** Sets an attempt's checkpoint directory, and the restore point if it has one. */
  public static void configureAttempt(
      Configuration config, RunDirectory run, String attemptId, @Nullable String restorePointUri) {
    config.set(
        CheckpointingOptions.CHECKPOINTS_DIRECTORY,
        toFlinkUri(run.getStorage(), RunDirectory.getCheckpointPath(attemptId)));
    if (restorePointUri != null) {
      config.set(SavepointConfigOptions.SAVEPOINT_PATH, restorePointUri);
    }
  }

  /** Refuses the job-level properties that Flink cannot parse. */
  public static void validateProperties(Map<String, String> flinkProperties) {
    try {
      if (!flinkProperties.isEmpty()) {
        var unused = new StreamExecutionEnvironment(createWithoutSecrets(flinkProperties));
      }
    } catch (IllegalArgumentException | IllegalConfigurationException e) {
      throw new ValidationException(
          ErrorCode.INVALID_CONFIG, "Invalid setting under flink: %s", e.getMessage());
    }
  }

  /** Flink's web UI shows the configuration, and only the file systems need the secrets. */
  public static Configuration createWithoutSecrets(Map<String, String> properties) {
    return Configuration.fromMap(SecretRedactor.removeSecrets(properties));
  }

  /** Returns a location as Flink expects it: always with a scheme, and not escaped. */
  public static String toFlinkUri(Storage storage, String path) {
    return (storage.isRemote() ? "" : "file://") + storage.getLocation(path);
  }
}
