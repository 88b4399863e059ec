package io.lakereplay.archive.writer;

import io.lakereplay.archive.layout.StoragePaths;
import io.lakereplay.fs.Storage;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An empty file in a topic's directory whose name states a fact about one partition: {@code
 * _<type>_v1_part_<partition>_off_<offset>[_<lastOffset>]}. Readers of data skip every name that
 * starts with an underscore, and creating an empty file is atomic on every file system.
 *
 * @param lastOffset inclusive; equal to {@code offset} unless the type is a range
 */
public record PartitionMarker(
    String directory, Type type, int partition, long offset, long lastOffset)
    implements Serializable {

  /** The lower-case names are stored. */
  public enum Type {
    /** A flush of several files is incomplete, so messages from the offset on may be missing. */
    UNFINISHED,
    /** No message is missing before the offset, although no file reaches it. */
    POSITION,
    /** Kafka deleted the range before it was recorded. */
    LOST,
    /** A recording has exited with an error for the {@link #LOST} marker of the same range. */
    REPORTED,
    /** Kafka's log was truncated below the offset, so it no longer continues the lake. */
    TRUNCATED;

    boolean isRange() {
      return this == LOST || this == REPORTED;
    }
  }

  private static final Pattern FILE_NAME =
      Pattern.compile(
          "_(unfinished|position|lost|reported|truncated)_v1_part_(\\d{1,9})"
              + "_off_(\\d{1,18})(?:_(\\d{1,18}))?");

  public PartitionMarker(String directory, Type type, int partition, long offset) {
    this(directory, type, partition, offset, offset);
  }

  /** Lists the markers in a topic's directories, in no order. */
  public static List<PartitionMarker> listMarkers(Storage lake, Collection<String> topicDirectories)
      throws IOException {
    List<PartitionMarker> markers = new ArrayList<>();
    for (String directory : topicDirectories) {
      for (Storage.Entry file : lake.listDirectory(directory)) {
        Matcher name = FILE_NAME.matcher(file.getName());
        if (name.matches()) {
          markers.add(
              new PartitionMarker(
                  directory,
                  Type.valueOf(name.group(1).toUpperCase(Locale.ROOT)),
                  Integer.parseInt(name.group(2)),
                  Long.parseLong(name.group(3)),
                  Long.parseLong(Objects.requireNonNullElse(name.group(4), name.group(3)))));
        }
      }
    }
    return markers;
  }

  public String getPath() {
    String typeName = type.name().toLowerCase(Locale.ROOT);
    String range = type.isRange() ? offset + "_" + lastOffset : String.valueOf(offset);
    return StoragePaths.resolveChild(
        directory, "_" + typeName + "_v1_part_" + partition + "_off_" + range);
  }

  /** Creates the file, and returns this marker. */
  public PartitionMarker writeTo(Storage lake) throws IOException {
    lake.writeFile(getPath(), output -> {});
    return this;
  }

  public LostOffsetRange toLostRange() {
    return new LostOffsetRange(partition, offset, lastOffset);
  }

  PartitionMarker withType(Type newType) {
    return new PartitionMarker(directory, newType, partition, offset, lastOffset);
  }
}
