package io.lakereplay.config;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How Flink runs the job.
 *
 * @param parallelism null for the machine's cores or the cluster's default
 * @param flink Flink properties, which may hold secrets
 * @param notes warnings about settings that are accepted but have no effect, one line each
 */
public record FlinkExecutionConfig(
    @Nullable Integer parallelism, Map<String, String> flink, List<String> notes)
    implements Serializable {

  /** Flink's maximum parallelism for our jobs. Savepoints depend on it. */
  public static final int MAX_PARALLELISM = 720;

  /** The keys below {@code resources}. */
  static final List<String> RESOURCE_KEYS =
      List.of("replicas", "cpu", "memory", "limits", "requests");

  @Override
  public String toString() {
    return "parallelism " + parallelism;
  }
}
