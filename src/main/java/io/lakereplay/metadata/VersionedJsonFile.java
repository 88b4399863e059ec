package io.lakereplay.metadata;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.lakereplay.common.ErrorCode;
import io.lakereplay.common.JsonMapperFactory;
import io.lakereplay.common.NonRetriableException;
import io.lakereplay.fs.Storage;
import java.io.CharConversionException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A record stored as a JSON object with a {@code version} field. Reading upgrades an older version
 * in memory, and writing always produces the current one.
 *
 * @param upgrades the step at index {@code i} converts version {@code i + 1} to {@code i + 2}
 */
public record VersionedJsonFile<T>(
    Storage storage, String path, Class<T> type, List<Consumer<ObjectNode>> upgrades) {

  /** The upgrade step of a version that only adds fields which may be absent. */
  public static final Consumer<ObjectNode> OPTIONAL_FIELDS_ADDED = fields -> {};

  private static final String VERSION_FIELD = "version";
  private static final ObjectMapper JSON = JsonMapperFactory.createMapper();

  /** A file whose current version is 1. */
  public VersionedJsonFile(Storage storage, String path, Class<T> type) {
    this(storage, path, type, List.of());
  }

  /**
   * Returns the content, or empty if the file does not exist.
   *
   * @throws NonRetriableException if the file is corrupt or has a later version
   */
  public Optional<T> read() throws IOException {
    try (InputStream in = storage.openFile(path, 0)) {
      if (!(JSON.readTree(in) instanceof ObjectNode fields)) {
        throw createCorruptFileException();
      }
      int version = fields.path(VERSION_FIELD).asInt();
      if (version < 1) {
        throw createCorruptFileException();
      }
      if (version > getCurrentVersion()) {
        throw new NonRetriableException(
            ErrorCode.UNSUPPORTED_VERSION,
            "%s is from a later release (format version %d, supported: %d). Upgrade Lake Replay.",
            storage.getLocation(path),
            version,
            getCurrentVersion());
      }
      fields.remove(VERSION_FIELD);
      upgrades.subList(version - 1, upgrades.size()).forEach(step -> step.accept(fields));
      return Optional.of(JSON.treeToValue(fields, type));
    } catch (NoSuchFileException | FileNotFoundException absent) {
      return Optional.empty();
    } catch (JacksonException | CharConversionException e) {
      throw createCorruptFileException();
    }
  }

  /** Like {@link #read}, but treats a corrupt file as absent. For data that is written again. */
  public Optional<T> readIfValid() throws IOException {
    try {
      return read();
    } catch (NonRetriableException e) {
      if (e.getCode() != ErrorCode.CORRUPT_STATE) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** Replaces the file atomically and durably. */
  public void write(T value) throws IOException {
    storage.writeFile(path, serialize(value));
    OwnerOnlyPermissions.inheritFromDirectory(storage, path);
  }

  /** Replaces the file without an fsync, so a power failure can leave it empty. */
  public void writeUnsynced(T value) throws IOException {
    storage.writeFileUnsynced(path, serialize(value));
    OwnerOnlyPermissions.inheritFromDirectory(storage, path);
  }

  private int getCurrentVersion() {
    return upgrades.size() + 1;
  }

  private Storage.ContentWriter serialize(T value) throws IOException {
    ObjectNode fields = JSON.createObjectNode().put(VERSION_FIELD, getCurrentVersion());
    fields.setAll(JSON.<ObjectNode>valueToTree(value));
    byte[] bytes = JSON.writerWithDefaultPrettyPrinter().writeValueAsBytes(fields);
    return out -> out.write(bytes);
  }

  private NonRetriableException createCorruptFileException() {
    return new NonRetriableException(
        ErrorCode.CORRUPT_STATE,
        "%s is corrupt. Restore it, or delete its directory.",
        storage.getLocation(path));
  }
}
