package io.lakereplay.cli;

import io.lakereplay.client.definition.JobConfigSource;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that override a job file. */
final class JobOptions extends CommonOptions {
  @Option(
      names = "--lake",
      paramLabel = "URI",
      order = 40,
      description = "The lake: a directory, or a URI such as s3://bucket/lake.")
  @Nullable String lake;

  @Option(
      names = "--bootstrap-servers",
      paramLabel = "HOSTS",
      order = 41,
      description = "The Kafka brokers, as host:port.")
  @Nullable String bootstrapServers;

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      order = 42,
      description = "Subtasks (default: the cores, or the cluster's default).")
  @Nullable String parallelism;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      order = 43,
      description = "The replay's name. In a Quix file it selects the deployment.")
  @Nullable String name;

  @Override
  Map<String, String> getOverrides() {
    Map<String, String> settings = super.getOverrides();
    putIfNotNull(settings, "lake", lake);
    putIfNotNull(settings, "kafka.bootstrap.servers", bootstrapServers);
    putIfNotNull(settings, "parallelism", parallelism);
    return settings;
  }

  static void putIfNotNull(Map<String, String> settings, String key, @Nullable String value) {
    if (value != null) {
      settings.put(key, value);
    }
  }

  /** The job file, if any, with these flags as overrides; {@code read()} gives its settings. */
  JobConfigSource toConfigSource(@Nullable Path jobFile) {
    return JobConfigSource.ofFile(jobFile, name, getOverrides());
  }
}
