package io.lakereplay.fs;

/**
 * Creates the storage for every URI scheme other than {@code file}. It is loaded through {@link
 * java.util.ServiceLoader}, so that this package does not depend on Flink.
 */
public interface RemoteStorageProvider {

  /**
   * Returns the storage at {@code scheme://authority/rootPath}.
   *
   * @param rootPath the unescaped path, without a leading or trailing slash
   * @throws io.lakereplay.common.ValidationException if no file system supports the location
   */
  Storage createStorage(String scheme, String authority, String rootPath);
}
