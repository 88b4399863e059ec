package io.lakereplay.client.lifecycle;

import io.lakereplay.common.ErrorCode;
import io.lakereplay.common.ValidationException;
import io.lakereplay.flink.source.LakeSource;
import io.lakereplay.flink.topology.FlinkConfigurationFactory;
import io.lakereplay.fs.Storage;
import io.lakereplay.metadata.RunDirectory;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;

/**
 * A completed checkpoint or savepoint.
 *
 * @param digest of the metadata file; it identifies a savepoint that was moved or copied
 */
record RestorePoint(String uri, CheckpointMetadata metadata, UUID digest) {
  static final String METADATA_FILE = "_metadata";

  /** Loads the restore point that a user names by its directory or its metadata file. */
  static RestorePoint load(String location) throws IOException {
    return loadIfPresent(location)
        .orElseThrow(
            () ->
                new ValidationException(
                    ErrorCode.NOT_FOUND, "There is no savepoint at %s", location));
  }

  static Optional<RestorePoint> loadIfPresent(String location) throws IOException {
    Storage directory = Storage.fromLocation(location.replaceFirst("/" + METADATA_FILE + "$", ""));
    String uri = FlinkConfigurationFactory.toFlinkUri(directory, "");
    byte[] bytes;
    try (InputStream in = directory.openFile(METADATA_FILE, 0)) {
      bytes = in.readAllBytes();
    } catch (NoSuchFileException | FileNotFoundException absent) {
      return Optional.empty();
    }
    try {
      CheckpointMetadata metadata =
          Checkpoints.loadCheckpointMetadata(
              new DataInputStream(new ByteArrayInputStream(bytes)),
              RestorePoint.class.getClassLoader(),
              uri);
      return Optional.of(new RestorePoint(uri, metadata, UUID.nameUUIDFromBytes(bytes)));
    } catch (IOException | RuntimeException e) {
      throw new ValidationException(
              ErrorCode.CORRUPT_STATE,
              "%s is not readable as checkpoint metadata. Name another restore point with --savepoint, or restart the replay.",
              directory.getLocation(METADATA_FILE))
          .withCause(e);
    }
  }

  /** Ids increase from a parent to its children. They repeat after a rewind. */
  long getCheckpointId() {
    return metadata.getCheckpointId();
  }

  /** Returns the run directory that the enumerator's state names. It may have moved since. */
  RunDirectory getRunDirectory() throws IOException {
    for (OperatorState operator : metadata.getOperatorStates()) {
      if (operator.getCoordinatorState() != null) {
        // The coordinator's version, the enumerator's version and the length come first.
        var in =
            new DataInputStream(new ByteArrayInputStream(operator.getCoordinatorState().getData()));
        in.readInt();
        Optional<RunDirectory> run =
            LakeSource.readRunDirectory(in.readInt(), in.readNBytes(in.readInt()));
        if (run.isPresent()) {
          return run.get();
        }
      }
    }
    throw new ValidationException(
        ErrorCode.INVALID_ARGUMENT, "%s is not the savepoint of a replay.", uri);
  }
}
