package io.lakereplay.flink.fs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakereplay.fs.ErrorTranslatingStorage;
import io.lakereplay.fs.Storage;
import io.lakereplay.fs.StorageContract;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.local.LocalFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests the storage for schemes other than S3 on Flink's local file system, which needs no server.
 */
class FlinkStorageTest extends StorageContract {
  @TempDir Path directory;

  @Override
  protected Storage createEmptyStorage() {
    return createStorage(FileSystem.getLocalFileSystem());
  }

  private Storage createStorage(FileSystem fileSystem) {
    return new ErrorTranslatingStorage(
        new FlinkStorage(fileSystem, "file", "", directory.toString().substring(1)));
  }

  @Test
  void testReplacesFileWhenRenameDoesNotOverwrite() throws IOException {
    Storage storage = createStorage(new NonOverwritingFileSystem(0));
    writeString(storage, "file", "old");
    writeString(storage, "file", "new");

    assertThat(readString(storage, "file", 0)).isEqualTo("new");
    assertThat(listFilePaths(storage, "")).containsExactly("file");
  }

  /** The first rename backs up the previous file, and the second moves the new file. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void testFailedRenameKeepsPreviousFile(int failingRenameNumber) throws IOException {
    writeString(createEmptyStorage(), "file", "old");
    Storage storage = createStorage(new NonOverwritingFileSystem(failingRenameNumber));

    assertThatThrownBy(() -> writeString(storage, "file", "new"))
        .hasMessage(storage.getLocation("file") + ": quota exceeded");
    assertThat(readString(storage, "file", 0)).isEqualTo("old");
    assertThat(listFilePaths(storage, "")).containsExactly("file");
  }

  /** Refuses to rename onto an existing file, as HDFS does, and fails one other rename. */
  private static final class NonOverwritingFileSystem extends LocalFileSystem {
    private final int failingRenameNumber;
    private int renameCount;

    NonOverwritingFileSystem(int failingRenameNumber) {
      this.failingRenameNumber = failingRenameNumber;
    }

    @Override
    public boolean rename(
        org.apache.flink.core.fs.Path source, org.apache.flink.core.fs.Path target)
        throws IOException {
      if (exists(target)) {
        return false;
      }
      if (++renameCount == failingRenameNumber) {
        throw new IOException("quota exceeded");
      }
      return super.rename(source, target);
    }
  }

  /**
   * Flink's local file system cannot list other special characters, so production code avoids it.
   */
  @Override
  protected List<String> getSpecialCharacterPaths() {
    return List.of("Key=50%/a%20b", "Key=a+b c/f", "a?b#c");
  }
}
