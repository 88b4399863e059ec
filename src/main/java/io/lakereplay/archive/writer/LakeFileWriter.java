package io.lakereplay.archive.writer;

import io.lakereplay.archive.format.AvroContainerWriter;
import io.lakereplay.archive.layout.LakePathCodec;
import io.lakereplay.archive.layout.StoragePaths;
import io.lakereplay.fs.Storage;
import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.record.RecordHeader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One data file of one partition. It is built in memory, because its name contains its last offset,
 * and appears in the lake atomically.
 */
public final class LakeFileWriter {
  private static final Map<String, String> METADATA =
      Map.of(
          "lakereplay.version",
          "1",
          "avro.schema",
          """
          {"type":"record","name":"KafkaMessage","fields":[\
          {"name":"timestamp","type":"long"},\
          {"name":"key","type":["null","bytes"]},\
          {"name":"headers","type":{"type":"array","items":{"type":"record","name":"Header","fields":[\
          {"name":"key","type":"string"},\
          {"name":"value","type":["null","bytes"]}]}}},\
          {"name":"value","type":["null","bytes"]},\
          {"name":"partition","type":"long"},\
          {"name":"offset","type":"long"}]}""");

  private final AvroContainerWriter out = new AvroContainerWriter();
  private int partition = -1;
  private long firstOffset = Long.MAX_VALUE;
  private long lastOffset = Long.MIN_VALUE;
  private long firstTimestamp = Long.MAX_VALUE;
  private long lastTimestamp = Long.MIN_VALUE;

  /**
   * Writes records as one flush: a file for each partition, and with {@code byKey} for each key. It
   * is for sample data, and does not sync the files.
   *
   * @param topicDirectory from {@link LakePathCodec#toTopicDirectory}
   * @param records in offset order within each partition
   */
  public static void writeRecords(
      Storage lake, String topicDirectory, List<ArchivedRecord> records, boolean byKey)
      throws IOException {
    record Group(int partition, String directory) {}
    Map<Group, LakeFileWriter> files = new LinkedHashMap<>();
    for (ArchivedRecord record : records) {
      String directory =
          byKey
              ? topicDirectory + "/" + LakePathCodec.toKeyDirectory(record.key())
              : topicDirectory;
      files
          .computeIfAbsent(new Group(record.partition(), directory), g -> new LakeFileWriter())
          .append(record);
    }
    for (Map.Entry<Group, LakeFileWriter> file : files.entrySet()) {
      LakeFileWriter writer = file.getValue();
      lake.writeFileUnsynced(writer.toPath(file.getKey().directory()), writer::writeTo);
    }
  }

  /** Appends a record. Records must be appended in offset order. */
  public void append(ArchivedRecord record) throws IOException {
    out.writeLong(record.timestamp());
    writeNullableBytes(record.key());
    List<RecordHeader> headers = record.headers();
    if (!headers.isEmpty()) {
      out.writeLong(headers.size());
      for (RecordHeader header : headers) {
        out.writeBytes(header.key().getBytes(StandardCharsets.UTF_8));
        writeNullableBytes(header.value());
      }
    }
    out.writeLong(0);
    writeNullableBytes(record.value());
    out.writeLong(record.partition());
    out.writeLong(record.offset());
    out.endRow();
    partition = record.partition();
    firstOffset = Math.min(firstOffset, record.offset());
    lastOffset = Math.max(lastOffset, record.offset());
    firstTimestamp = Math.min(firstTimestamp, record.timestamp());
    lastTimestamp = Math.max(lastTimestamp, record.timestamp());
  }

  private void writeNullableBytes(byte @Nullable [] bytes) {
    out.writeLong(bytes == null ? 0 : 1);
    if (bytes != null) {
      out.writeBytes(bytes);
    }
  }

  /** Returns the heap in use, or the file's size after {@link #commitFile}. */
  public int getSizeBytes() {
    return out.getSizeBytes();
  }

  /**
   * Stores the file, which must contain at least one record, under a topic's or key's directory.
   *
   * @return its path
   */
  public String commitFile(Storage lake, String directory) throws IOException {
    String path = toPath(directory);
    lake.writeFile(path, this::writeTo);
    return path;
  }

  private String toPath(String directory) {
    return StoragePaths.resolveChild(
        directory,
        LakePathCodec.toFilePath(
            partition, firstOffset, lastOffset, firstTimestamp, lastTimestamp));
  }

  private void writeTo(OutputStream file) throws IOException {
    out.writeTo(file, METADATA);
  }
}
