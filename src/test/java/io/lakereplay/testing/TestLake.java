package io.lakereplay.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakereplay.archive.catalog.PartitionIndex;
import io.lakereplay.archive.reader.PartitionReader;
import io.lakereplay.archive.scan.ScanPlan;
import io.lakereplay.archive.scan.ScanPlanner;
import io.lakereplay.config.ScanConfig;
import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.record.RecordHeader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;

/**
 * Writes lakes with Avro's own writer, sharing no code with the product's.
 *
 * <pre>new TestLake(dir, "orders").withCodec("deflate").write(records)</pre>
 */
public final class TestLake {
  private static final String HEADER_SCHEMA =
      """
      {"type": "record", "name": "Header", "fields": [{"name": "key", "type": "string"},
        {"name": "value", "type": ["null", "string", "bytes"]}]}""";
  private static final Map<String, String> FIELD_TYPES =
      Map.of(
          "timestamp", "\"long\"",
          "key", "[\"null\", \"bytes\"]",
          "headers", "{\"type\": \"array\", \"items\": " + HEADER_SCHEMA + "}",
          "value", "[\"bytes\", \"null\"]",
          "partition", "\"long\"",
          "offset", "\"long\"");

  private final Path root;
  private final String topic;
  private String workspace = "workspace";
  private String codec = "snappy";
  private Schema schema =
      createSchema("timestamp", "key", "headers", "value", "partition", "offset");
  private boolean byKey;
  private int recordsPerFlush = Integer.MAX_VALUE;
  private int blockBytes = 64_000;

  public TestLake(Path root, String topic) {
    this.root = root;
    this.topic = topic;
  }

  /** Creates a record with a text key and value, either of which may be null. */
  public static ArchivedRecord createRecord(
      int partition,
      long offset,
      long timestamp,
      String key,
      String value,
      RecordHeader... headers) {
    return new ArchivedRecord(
        partition, offset, timestamp, toBytes(key), toBytes(value), List.of(headers));
  }

  public static byte[] toBytes(String text) {
    return text == null ? null : text.getBytes(UTF_8);
  }

  /** Reads every selected record, one partition after another. */
  public static List<ArchivedRecord> readAll(ScanConfig scanConfig) throws IOException {
    ScanPlan plan = ScanPlanner.planScan(scanConfig);
    List<ArchivedRecord> records = new ArrayList<>();
    for (PartitionIndex partition : plan.getPartitions()) {
      try (PartitionReader reader = PartitionReader.open(plan, partition, skipped -> {})) {
        for (ArchivedRecord record = reader.next(); record != null; record = reader.next()) {
          records.add(record);
        }
      }
    }
    return records;
  }

  public TestLake withWorkspace(String workspace) {
    this.workspace = workspace;
    return this;
  }

  /** Sets the codec: null, deflate, snappy, zstandard, bzip2 and xz. */
  public TestLake withCodec(String codec) {
    this.codec = codec;
    return this;
  }

  /** Sets the schema's fields and their order. An unknown name becomes an extra string field. */
  public TestLake withFields(String... names) {
    schema = createSchema(names);
    return this;
  }

  /** Writes one file per key, with the key unescaped in the path and the whole flush's ranges. */
  public TestLake withKeyDirectories() {
    byKey = true;
    return this;
  }

  /** Starts new files after {@code recordCount} records of a partition. */
  public TestLake withRecordsPerFlush(int recordCount) {
    recordsPerFlush = recordCount;
    return this;
  }

  public TestLake withBlockBytes(int bytes) {
    blockBytes = bytes;
    return this;
  }

  public Path getTopicDirectory() {
    return root.resolve(workspace).resolve("Raw").resolve("Topic=" + topic);
  }

  /** Returns a configuration that selects the whole topic. */
  public ScanConfig getScanConfig() {
    return ScanConfig.of(root.toString(), null, topic);
  }

  /** Adds the records in the order given, and returns the new files. */
  public List<Path> write(List<ArchivedRecord> records) {
    List<Path> files = new ArrayList<>();
    for (List<ArchivedRecord> partitionRecords :
        records.stream().collect(Collectors.groupingBy(ArchivedRecord::partition)).values()) {
      for (long from = 0; from < partitionRecords.size(); from += recordsPerFlush) {
        files.addAll(
            writeFlush(
                partitionRecords.subList(
                    (int) from, (int) Math.min(partitionRecords.size(), from + recordsPerFlush))));
      }
    }
    return files;
  }

  private List<Path> writeFlush(List<ArchivedRecord> records) {
    LongSummaryStatistics times =
        records.stream().mapToLong(ArchivedRecord::timestamp).summaryStatistics();
    LongSummaryStatistics offsets =
        records.stream().mapToLong(ArchivedRecord::offset).summaryStatistics();
    String name =
        "Start=%s/ts_%d_%d_part_%d_off_%d_%d.avro%s"
            .formatted(
                LocalDate.ofEpochDay(Math.max(0, times.getMin()) / 86_400_000),
                times.getMin(),
                times.getMax(),
                records.get(0).partition(),
                offsets.getMin(),
                offsets.getMax(),
                codec.equals("null") ? "" : "." + codec);
    Map<Path, List<ArchivedRecord>> files = new LinkedHashMap<>();
    for (ArchivedRecord record : records) {
      Path directory =
          byKey
              ? getTopicDirectory().resolve("Key=" + formatKey(record.key()))
              : getTopicDirectory();
      files.computeIfAbsent(directory.resolve(name), f -> new ArrayList<>()).add(record);
    }
    files.forEach(this::writeFile);
    return List.copyOf(files.keySet());
  }

  /** Bytes outside printable ASCII become {@code \xff}, so that any locale can hold the name. */
  private static String formatKey(byte[] key) {
    if (key == null) {
      return "None";
    }
    StringBuilder text = new StringBuilder();
    for (byte b : key) {
      text.append(b >= ' ' && b < 127 ? String.valueOf((char) b) : "\\x%02x".formatted(b));
    }
    return text.substring(0, Math.min(text.length(), 200)).replace("/..", "/__");
  }

  /** Writes one file under any name. */
  public void writeFile(Path file, List<ArchivedRecord> records) {
    try (DataFileWriter<GenericRecord> out = new DataFileWriter<>(new GenericDatumWriter<>())) {
      Files.createDirectories(file.getParent());
      out.setCodec(codec.equals("xz") ? CodecFactory.xzCodec(0) : CodecFactory.fromString(codec));
      out.setSyncInterval(blockBytes).create(schema, file.toFile());
      for (ArchivedRecord record : records) {
        out.append(toAvroRecord(record));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private GenericRecord toAvroRecord(ArchivedRecord source) {
    GenericRecord record = new GenericData.Record(schema);
    for (Schema.Field field : schema.getFields()) {
      record.put(
          field.pos(),
          switch (field.name()) {
            case "timestamp" -> source.timestamp();
            case "key" -> toByteBuffer(source.key());
            case "headers" ->
                source.headers().stream().map(h -> toAvroHeader(field.schema(), h)).toList();
            case "value" -> toByteBuffer(source.value());
            case "partition" -> (long) source.partition();
            case "offset" -> source.offset();
            default -> "extra";
          });
    }
    return record;
  }

  private static GenericRecord toAvroHeader(Schema array, RecordHeader header) {
    GenericRecord record = new GenericData.Record(array.getElementType());
    record.put("key", header.key());
    record.put("value", toByteBuffer(header.value()));
    return record;
  }

  private static ByteBuffer toByteBuffer(byte[] bytes) {
    return bytes == null ? null : ByteBuffer.wrap(bytes);
  }

  private static Schema createSchema(String... names) {
    List<String> fields = new ArrayList<>();
    for (String name : names) {
      fields.add(
          "{\"name\": \"%s\", \"type\": %s}"
              .formatted(name, FIELD_TYPES.getOrDefault(name, "\"string\"")));
    }
    return new Schema.Parser()
        .parse("{\"type\": \"record\", \"name\": \"KafkaMessage\", \"fields\": " + fields + "}");
  }
}
