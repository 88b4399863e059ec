package io.lakereplay.fs;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Writes a complete local file before uploading it. Closing an object store's stream publishes even
 * incomplete content, and only an upload from a file can be retried.
 */
public final class StagedUpload {
  public interface Uploader {
    void uploadFile(Path stagedFile) throws IOException;
  }

  private StagedUpload() {}

  public static void stageAndUpload(Storage.ContentWriter content, Uploader uploader)
      throws IOException {
    Path stagedFile = createStagingFile();
    try {
      try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(stagedFile))) {
        content.writeTo(out);
      } catch (IOException e) {
        throw toStagingException(e);
      }
      uploader.uploadFile(stagedFile);
    } finally {
      Files.deleteIfExists(stagedFile);
    }
  }

  private static Path createStagingFile() throws IOException {
    try {
      return Files.createTempFile("lake-replay-", ".upload");
    } catch (IOException e) {
      throw toStagingException(e);
    }
  }

  /**
   * Names the local directory, so that a full local disk is not mistaken for a full object store.
   */
  private static IOException toStagingException(IOException e) {
    String directory = System.getProperty("java.io.tmpdir");
    return new IOException(
        "cannot stage the upload in "
            + IoExceptionTranslator.translateException(directory, e).getMessage(),
        e);
  }
}
