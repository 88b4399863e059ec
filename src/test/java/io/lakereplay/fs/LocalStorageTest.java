package io.lakereplay.fs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakereplay.common.ValidationException;
import io.lakereplay.testing.JavaProcess;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalStorageTest extends StorageContract {
  @TempDir Path directory;

  @Override
  protected Storage createEmptyStorage() {
    return Storage.fromLocation(directory.toString());
  }

  @Test
  void testNamesAreUtf8InAnyLocale() throws Exception {
    Path lake = Files.createDirectory(directory.resolve("lake"));
    Files.writeString(Path.of(URI.create(lake.toUri() + "Z%C3%BCrich")), "utf-8");
    Files.writeString(Path.of(URI.create(lake.toUri() + "Z%FCrich")), "latin-1");
    for (String locale : List.of("C", "C.UTF-8")) {
      String classPath = System.getProperty("java.class.path");
      try (JavaProcess child =
          new JavaProcess(
              directory.resolve("out"),
              Map.of("LC_ALL", locale),
              List.of("-cp", classPath, ReadAllFiles.class.getName(), lake.toString()))) {
        assertThat(child.awaitExitCode()).as(child.readOutput()).isZero();
        assertThat(child.readOutput().lines())
            .containsExactlyInAnyOrder("true utf-8", "false latin-1");
      }
    }
  }

  static final class ReadAllFiles {
    public static void main(String[] arguments) throws IOException {
      Storage storage = Storage.fromLocation(arguments[0]);
      for (String path : listFilePaths(storage, "")) {
        System.out.println(
            path.equals("Zürich")
                + " "
                + readString(Storage.fromLocation(storage.getLocation(path)), "", 0));
      }
    }
  }

  @Test
  void testSymbolicLinksAreFollowedWithoutCycles() throws IOException {
    Storage storage = createEmptyStorage();
    writeString(storage, "a/one", "1");
    writeString(storage, "b/two", "2");
    Files.createSymbolicLink(directory.resolve("a/up"), directory);
    Files.createSymbolicLink(directory.resolve("a/toB"), directory.resolve("b"));
    Files.createSymbolicLink(directory.resolve("b/toA"), directory.resolve("a"));
    Files.createSymbolicLink(directory.resolve("a/broken"), directory.resolve("absent"));

    assertThat(listFilePaths(storage, "a"))
        .containsExactlyInAnyOrder("a/one", "a/toB/two", "a/broken");
    assertThatThrownBy(() -> storage.openFile("a/broken", 0))
        .isInstanceOf(NoSuchFileException.class);
    storage.deleteRecursively("a");
    assertThat(readString(storage, "b/two", 0)).isEqualTo("2");
  }

  @Test
  void testFilesDeletedDuringListingAreSkipped() throws Exception {
    Storage storage = createEmptyStorage();
    writeString(storage, "permanent", "");
    FutureTask<Void> writer =
        new FutureTask<>(
            () -> {
              for (int i = 0; i < 300; i++) {
                storage.writeFileUnsynced("directory/transient", out -> {});
                storage.deleteRecursively("directory");
              }
              return null;
            });
    new Thread(writer).start();
    do {
      assertThat(listFilePaths(storage, "")).contains("permanent");
    } while (!writer.isDone());
    writer.get();
  }

  /** The file size limit makes the kernel fail a write as it does on a full disk. */
  @Test
  void testWriteRejectedByKernelNamesPathAndKeepsPreviousFile() throws Exception {
    Storage storage = createEmptyStorage();
    writeString(storage, "file", "old");
    ProcessBuilder builder =
        new ProcessBuilder(
                "sh",
                "-c",
                "ulimit -f 128 && exec \"$@\"",
                "sh",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                WriteLargeFile.class.getName(),
                directory.toString())
            .redirectErrorStream(true);
    builder.environment().put("LC_ALL", "C");
    Process process = builder.start();

    assertThat(process.inputReader().lines())
        .contains(directory.resolve("file") + ": File too large");
    assertThat(process.waitFor()).isZero();
    assertThat(readString(storage, "file", 0)).isEqualTo("old");
    assertThat(listFilePaths(storage, "")).containsExactly("file");
  }

  static final class WriteLargeFile {
    public static void main(String[] arguments) {
      try {
        Storage.fromLocation(arguments[0]).writeFile("file", out -> out.write(new byte[1_000_000]));
      } catch (IOException e) {
        System.out.println(e.getMessage());
      }
    }
  }

  @Test
  void testErrorsNamePathAndCause() throws IOException {
    Storage storage = createEmptyStorage();
    writeString(storage, "directory/file", "");

    assertThatThrownBy(() -> readString(storage, "directory", 0))
        .hasMessage(directory.resolve("directory") + ": Is a directory");
    assertThatThrownBy(() -> writeString(storage, "directory", ""))
        .hasMessage(directory.resolve("directory") + ": Is a directory");
    assertThatThrownBy(() -> writeString(storage, "directory/file/child", ""))
        .hasMessage(
            "%1$s/child: %1$s exists and is not a directory", directory.resolve("directory/file"));
    assertThat(listFilePaths(storage, "")).containsExactly("directory/file");
  }

  @Test
  void testEscapedAndUnescapedFileUris() throws IOException {
    writeString(createEmptyStorage(), "a b/file", "found");
    for (String uri :
        List.of(
            directory.resolve("a b").toUri().toString(),
            "file://" + directory + "/a b",
            "file:" + directory + "/a b/")) {
      assertThat(readString(Storage.fromLocation(uri), "file", 0)).isEqualTo("found");
    }
  }

  @Test
  void testInvalidLocationsAreRejected() {
    assertThatThrownBy(() -> Storage.fromLocation("file://data/lake"))
        .isInstanceOf(ValidationException.class)
        .hasMessageContaining("file:///");
    assertThatThrownBy(() -> Storage.fromLocation("nosuch://data/lake"))
        .isInstanceOf(ValidationException.class)
        .hasMessageContaining("nosuch://");
    assertThatThrownBy(() -> Storage.fromLocation("nosuch://me:hunter/2@bucket/lake"))
        .isInstanceOf(ValidationException.class)
        .hasMessageContaining("credentials")
        .hasMessageNotContaining("hunter");
  }
}
