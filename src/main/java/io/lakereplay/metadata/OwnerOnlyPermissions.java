package io.lakereplay.metadata;

import static java.nio.file.attribute.PosixFilePermission.OWNER_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;

import io.lakereplay.fs.Storage;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Restricts local state to its owner. Mode 0700 on the top directory denies access from the moment
 * of creation. Java cannot set the umask, so the files below it are restricted after they have been
 * written, which keeps them private when they are moved or copied.
 *
 * <p>All methods do nothing on remote storage and on file systems without POSIX permissions.
 */
public final class OwnerOnlyPermissions {
  private static final Logger LOG = LoggerFactory.getLogger(OwnerOnlyPermissions.class);
  private static final Set<PosixFilePermission> OWNER_PERMISSIONS =
      Set.of(OWNER_READ, OWNER_WRITE, OWNER_EXECUTE);

  private OwnerOnlyPermissions() {}

  /** Creates a directory and its missing parents with mode 0700, or restricts an existing one. */
  public static void createDirectory(Storage storage, String path) throws IOException {
    Optional<Path> directory = toPosixPath(storage, path);
    if (directory.isPresent()) {
      Files.createDirectories(
          directory.get(), PosixFilePermissions.asFileAttribute(OWNER_PERMISSIONS));
      try {
        restrictFile(directory.get());
      } catch (IOException e) {
        LOG.warn("Could not restrict {} to its owner", directory.get(), e);
      }
    }
  }

  /** Removes group and other permissions from a directory tree. Does not follow symbolic links. */
  public static void restrictRecursively(Storage storage, String path) {
    Optional<Path> root = toPosixPath(storage, path);
    try {
      if (root.isPresent()) {
        Files.walkFileTree(root.get(), new RestrictingVisitor());
      }
    } catch (IOException e) {
      LOG.debug("Could not restrict {} to its owner", root, e);
    }
  }

  /** Restricts a file if its directory is restricted. */
  static void inheritFromDirectory(Storage storage, String path) {
    Optional<Path> file = toPosixPath(storage, path);
    try {
      if (file.isPresent()
          && OWNER_PERMISSIONS.containsAll(Files.getPosixFilePermissions(file.get().getParent()))) {
        restrictFile(file.get());
      }
    } catch (IOException e) {
      LOG.debug("Could not restrict {} to its owner", file, e);
    }
  }

  private static void restrictFile(Path file) throws IOException {
    try {
      Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(file);
      if (permissions.retainAll(OWNER_PERMISSIONS)) {
        Files.setPosixFilePermissions(file, permissions);
      }
    } catch (NoSuchFileException deleted) {
      // A running job deletes temporary files and subsumed checkpoints concurrently.
    }
  }

  private static Optional<Path> toPosixPath(Storage storage, String path) {
    if (storage.isRemote()) {
      return Optional.empty();
    }
    return Optional.of(Path.of(storage.getLocation(path)))
        .filter(local -> local.getFileSystem().supportedFileAttributeViews().contains("posix"));
  }

  private static final class RestrictingVisitor extends SimpleFileVisitor<Path> {
    @Override
    public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes)
        throws IOException {
      return visitFile(directory, attributes);
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
      if (!attributes.isSymbolicLink()) {
        restrictFile(file);
      }
      return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFileFailed(Path file, IOException e) throws IOException {
      return e instanceof NoSuchFileException
          ? FileVisitResult.CONTINUE
          : super.visitFileFailed(file, e);
    }
  }
}
