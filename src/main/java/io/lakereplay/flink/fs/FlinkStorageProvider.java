package io.lakereplay.flink.fs;

import io.lakereplay.common.ErrorCode;
import io.lakereplay.common.ValidationException;
import io.lakereplay.fs.RemoteStorageProvider;
import io.lakereplay.fs.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.function.Uncheck;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.UnsupportedFileSystemSchemeException;

/** Provides remote storage through the file systems that Flink has loaded. */
public final class FlinkStorageProvider implements RemoteStorageProvider {
  /** Cached as Flink caches file systems, because the plugin logs each access to its client. */
  private static final Map<FileSystem, Optional<S3PluginAdapter>> S3_ADAPTERS =
      new ConcurrentHashMap<>();

  @Override
  public Storage createStorage(String scheme, String authority, String rootPath) {
    FileSystemInitializer.loadFileSystems();
    String baseUri = scheme + "://" + authority + "/";
    if (authority.isEmpty() && scheme.startsWith("s3")) {
      throw new ValidationException(
          ErrorCode.INVALID_CONFIG,
          "%s%s has no bucket name. Use s3://BUCKET/PATH.",
          baseUri,
          rootPath);
    }
    try {
      // Unguarded, because the streams outlive the task thread that requested the file system.
      FileSystem fileSystem = FileSystem.getUnguardedFileSystem(new URI(baseUri));
      FlinkStorage storage = new FlinkStorage(fileSystem, scheme, authority, rootPath);
      return S3_ADAPTERS
          .computeIfAbsent(fileSystem, key -> Uncheck.apply(S3PluginAdapter::createIfS3Plugin, key))
          .<Storage>map(adapter -> new S3Storage(new S3Client(adapter, baseUri), storage))
          .orElse(storage);
    } catch (UnsupportedFileSystemSchemeException e) {
      throw new ValidationException(
              ErrorCode.STORAGE_ERROR,
              "No file system is installed for %s://. Check the scheme, or put Flink's plugin for it"
                  + " in its own directory under plugins/.",
              scheme)
          .withCause(e);
    } catch (IOException | UncheckedIOException | URISyntaxException e) {
      throw new ValidationException(
              ErrorCode.STORAGE_ERROR, "Cannot open %s: %s", baseUri, e.getMessage())
          .withCause(e);
    }
  }

  /** Called when Flink discards its cached file systems. */
  static void clearCache() {
    S3_ADAPTERS.clear();
  }
}
