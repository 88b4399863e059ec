package io.lakereplay.flink.fs;

import io.lakereplay.fs.Storage;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Initializes Flink's file systems in a process that Flink did not start. It is not called inside a
 * cluster, where the cluster's plugins and configuration apply.
 */
public final class FileSystemInitializer {
  private static final Pattern REMOTE_URI_PATTERN =
      Pattern.compile("(?!file:|https?:)[a-z][a-z0-9]+://");

  private static @Nullable Map<String, String> configuredProperties;
  private static @Nullable Map<String, String> loadedProperties;

  private FileSystemInitializer() {}

  /**
   * Sets the configuration for every later {@link Storage#fromLocation} and embedded Flink cluster.
   * Plugins are loaded only when a remote location is used or occurs in {@code flinkProperties}.
   */
  public static synchronized void initialize(Map<String, String> flinkProperties) {
    configuredProperties = Map.copyOf(flinkProperties);
    for (String value : flinkProperties.values()) {
      if (REMOTE_URI_PATTERN.matcher(value).lookingAt()) {
        loadFileSystems();
      }
    }
  }

  static synchronized void loadFileSystems() {
    if (configuredProperties != null && !configuredProperties.equals(loadedProperties)) {
      FileSystemPluginLoader.installPlugins(configuredProperties);
      loadedProperties = configuredProperties;
    }
  }
}
