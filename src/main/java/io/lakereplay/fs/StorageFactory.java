package io.lakereplay.fs;

import io.lakereplay.common.ErrorCode;
import io.lakereplay.common.ValidationException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.ServiceLoader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses a path or URI, and creates the storage for its scheme. */
final class StorageFactory {
  private static final Pattern URI_PATTERN =
      Pattern.compile("([A-Za-z][A-Za-z0-9+.-]+):(?://([^/]*)|(?=/))(.*)", Pattern.DOTALL);

  private static @Nullable RemoteStorageProvider remoteProvider;

  private StorageFactory() {}

  static Storage createStorage(String location) {
    Matcher matcher = URI_PATTERN.matcher(location);
    if (!matcher.matches()) {
      return new LocalStorage(FileNameCodec.toAbsolutePath(location));
    }
    String scheme = matcher.group(1).toLowerCase(Locale.ROOT);
    String authority = matcher.group(2) == null ? "" : matcher.group(2);
    String path = matcher.group(3);
    if (scheme.equals("file")) {
      return new LocalStorage(resolveFileUri(authority, path));
    }
    // A secret key may contain a slash, which ends the authority early.
    if ((authority + path).matches("[^/@]*:(?!\\d+/)[^@]*@.*")) {
      throw new ValidationException(
          ErrorCode.INVALID_CONFIG,
          "A location must not contain credentials, because locations are logged. Set them under"
              + " flink: in the job file, for S3 as s3.access-key and s3.secret-key.");
    }
    return loadRemoteProvider().createStorage(scheme, authority, path.replaceAll("^/|/+$", ""));
  }

  /**
   * Uses this class's loader, because on a cluster the context class loader of a coordinator or I/O
   * thread need not be the job's.
   */
  private static synchronized RemoteStorageProvider loadRemoteProvider() {
    if (remoteProvider == null) {
      remoteProvider =
          ServiceLoader.load(RemoteStorageProvider.class, StorageFactory.class.getClassLoader())
              .findFirst()
              .orElseThrow(
                  () ->
                      new IllegalStateException(
                          "The jar has no META-INF/services/"
                              + RemoteStorageProvider.class.getName()));
    }
    return remoteProvider;
  }

  /**
   * Accepts both forms of a {@code file:} URI: Flink writes it unescaped, and other tools escaped.
   */
  private static Path resolveFileUri(String host, String path) {
    if (path.isEmpty() || !(host.isEmpty() || host.equals("localhost"))) {
      throw new ValidationException(
          ErrorCode.INVALID_CONFIG,
          "file://%s%s names a host. Use file:///absolute/path or a plain path.",
          host,
          path);
    }
    Path literalPath = FileNameCodec.toAbsolutePath(path);
    if (!path.contains("%") || Files.exists(literalPath)) {
      return literalPath;
    }
    try {
      return FileNameCodec.toAbsolutePath(new URI("file://" + path).getPath());
    } catch (URISyntaxException e) {
      return literalPath;
    }
  }
}
