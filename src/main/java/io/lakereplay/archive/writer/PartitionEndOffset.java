package io.lakereplay.archive.writer;

import io.lakereplay.archive.format.CorruptFileException;
import io.lakereplay.archive.format.IoExecutor;
import io.lakereplay.archive.format.SeekableBufferedInput;
import io.lakereplay.archive.layout.ArchiveLayout;
import io.lakereplay.archive.layout.FileSegment;
import io.lakereplay.archive.layout.LakePathCodec;
import io.lakereplay.archive.layout.QuixLakeArchiveLayout;
import io.lakereplay.fs.Storage;
import io.lakereplay.record.ArchivedRecord;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Where one partition ends in a lake. It is derived from the lake alone, so it holds without the
 * job's state.
 *
 * <p>Files appear atomically and in order, except for the files of one flush by key. While those
 * are written, an {@code UNFINISHED} marker holds the offset from which messages may be missing.
 * From that offset on, a message is stored if a file of its key, or a file without a key directory,
 * reaches it.
 *
 * @param nextOffset every message before this offset is stored or lost
 * @param lastOffsetByKey for each key directory with files from {@code nextOffset} on, their last
 *     offset
 * @param markers the partition's markers
 */
public record PartitionEndOffset(
    long nextOffset, Map<String, Long> lastOffsetByKey, List<PartitionMarker> markers)
    implements Serializable {
  public static final PartitionEndOffset EMPTY = new PartitionEndOffset(0, Map.of(), List.of());

  private static final String NO_KEY_DIRECTORY = "";

  /**
   * Reads the end of each partition that has a file or a marker. Memory grows with the file count
   * only after an interrupted flush.
   */
  public static Map<Integer, PartitionEndOffset> readAll(
      Storage lake, List<String> topicDirectories) throws IOException {
    Map<Integer, List<PartitionMarker>> markersByPartition = new HashMap<>();
    Map<Integer, Long> unfinishedOffsets = new HashMap<>();
    for (PartitionMarker marker : PartitionMarker.listMarkers(lake, topicDirectories)) {
      markersByPartition
          .computeIfAbsent(marker.partition(), partition -> new ArrayList<>())
          .add(marker);
      if (marker.type() == PartitionMarker.Type.UNFINISHED) {
        unfinishedOffsets.merge(marker.partition(), marker.offset(), Math::max);
      }
    }

    Map<Integer, Long> nextOffsets = new HashMap<>(unfinishedOffsets);
    markersByPartition.keySet().forEach(partition -> nextOffsets.putIfAbsent(partition, 0L));
    List<FileSegment> unfinishedSegments = new ArrayList<>();
    for (String directory : topicDirectories) {
      lake.walkFiles(
          directory,
          file -> {
            FileSegment segment = LakePathCodec.parseSegment(file);
            if (segment == null) {
              return;
            }
            Long unfinishedOffset = unfinishedOffsets.get(segment.partition());
            if (unfinishedOffset == null) {
              nextOffsets.merge(segment.partition(), segment.lastOffset() + 1, Math::max);
            } else if (segment.lastOffset() >= unfinishedOffset) {
              unfinishedSegments.add(segment);
            }
          });
    }

    Map<Integer, PartitionEndOffset> endOffsets = new HashMap<>();
    nextOffsets.forEach(
        (partition, nextOffset) ->
            endOffsets.put(
                partition,
                new PartitionEndOffset(
                    nextOffset,
                    new HashMap<>(),
                    markersByPartition.getOrDefault(partition, List.of()))));
    List<String> keyDirectories =
        IoExecutor.mapInParallel(
            lake, unfinishedSegments, segment -> readKeyDirectory(lake, segment));
    for (int i = 0; i < keyDirectories.size(); i++) {
      FileSegment segment = unfinishedSegments.get(i);
      Objects.requireNonNull(endOffsets.get(segment.partition()))
          .lastOffsetByKey
          .merge(keyDirectories.get(i), segment.lastOffset(), Math::max);
    }
    return endOffsets;
  }

  /**
   * Returns the directory name of the key in a file's first record. The path is not enough, because
   * several keys share a directory on a case-insensitive file system. For an empty or corrupt file
   * it returns the path, which matches no key.
   */
  private static String readKeyDirectory(Storage lake, FileSegment segment) throws IOException {
    if (LakePathCodec.parseKey(segment.path()) == null) {
      return NO_KEY_DIRECTORY;
    }
    ArchiveLayout format = new QuixLakeArchiveLayout();
    try (SeekableBufferedInput input = format.createInput(lake, segment, count -> {})) {
      ArchivedRecord first = format.openReader(lake, segment, input).next();
      return first == null ? segment.path() : LakePathCodec.toKeyDirectory(first.key());
    } catch (CorruptFileException e) {
      return segment.path();
    }
  }

  /** Returns the offset after the last one in any file. */
  public long getFileEndOffset() {
    return lastOffsetByKey.values().stream().mapToLong(last -> last + 1).max().orElse(nextOffset);
  }

  /**
   * Returns the offset before which Kafka may delete the log without a new loss. Transaction
   * markers, aborted messages and known losses put it after {@link #nextOffset}.
   */
  public long getScannedOffset() {
    long scannedOffset = nextOffset;
    for (PartitionMarker marker : markers) {
      if (marker.type() == PartitionMarker.Type.POSITION) {
        scannedOffset = Math.max(scannedOffset, marker.offset());
      } else if (marker.type() == PartitionMarker.Type.LOST) {
        scannedOffset = Math.max(scannedOffset, marker.lastOffset() + 1);
      }
    }
    return scannedOffset;
  }

  public List<PartitionMarker> getMarkers(PartitionMarker.Type type) {
    return markers.stream().filter(marker -> marker.type() == type).toList();
  }

  public PartitionEndOffset withMarker(PartitionMarker marker) {
    return new PartitionEndOffset(
        nextOffset, lastOffsetByKey, Stream.concat(markers.stream(), Stream.of(marker)).toList());
  }

  boolean containsMessage(ArchivedRecord message) {
    return message.offset() < nextOffset
        || (!lastOffsetByKey.isEmpty() && isInUnfinishedFlush(message));
  }

  private boolean isInUnfinishedFlush(ArchivedRecord message) {
    return message.offset() <= lastOffsetByKey.getOrDefault(NO_KEY_DIRECTORY, -1L)
        || message.offset()
            <= lastOffsetByKey.getOrDefault(LakePathCodec.toKeyDirectory(message.key()), -1L);
  }
}
