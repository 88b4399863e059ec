package io.lakereplay.flink.fs;

import io.lakereplay.common.ErrorCode;
import io.lakereplay.common.ValidationException;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.plugin.DefaultPluginManager;
import org.apache.flink.core.plugin.DirectoryBasedPluginFinder;
import org.apache.flink.core.plugin.PluginManager;
import org.jspecify.annotations.Nullable;

/**
 * Loads the file system plugins from the {@code plugins/} directory next to the application jar.
 */
final class FileSystemPluginLoader {
  /** With Hadoop's defaults, requests to an unreachable endpoint are retried for many minutes. */
  private static final Map<String, String> S3_DEFAULTS =
      Map.of(
          "connection.maximum", "128",
          "connection.establish.timeout", "5000",
          "connection.timeout", "10000",
          "attempts.maximum", "1",
          "retry.limit", "3",
          // Deleting markers adds a request per write, and some servers delete the directory too.
          "directory.marker.retention", "keep");

  /** Cached, so that a configuration change does not load the plugins' classes again. */
  private static @Nullable PluginManager pluginManager;

  private FileSystemPluginLoader() {}

  static synchronized void installPlugins(Map<String, String> properties) {
    Configuration configuration = Configuration.fromMap(properties);
    S3_DEFAULTS.forEach(
        (key, value) -> {
          if (Stream.of("s3.", "s3a.", "fs.s3a.")
              .noneMatch(prefix -> properties.containsKey(prefix + key))) {
            configuration.setString("s3." + key, value);
          }
        });
    if (pluginManager == null) {
      pluginManager = createPluginManager(configuration);
    }
    FileSystem.initialize(configuration, pluginManager);
    FlinkStorageProvider.clearCache();
  }

  private static PluginManager createPluginManager(Configuration configuration) {
    try {
      Path jar =
          Path.of(
              FileSystemPluginLoader.class
                  .getProtectionDomain()
                  .getCodeSource()
                  .getLocation()
                  .toURI());
      return new DefaultPluginManager(
          new DirectoryBasedPluginFinder(jar.resolveSibling("plugins")).findPlugins(),
          CoreOptions.getPluginParentFirstLoaderPatterns(configuration));
    } catch (IOException | URISyntaxException e) {
      throw new ValidationException(
              ErrorCode.STORAGE_ERROR,
              "Cannot load the file system plugins from plugins/ next to lake-replay.jar: %s",
              e)
          .withCause(e);
    }
  }
}
