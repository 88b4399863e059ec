package io.lakereplay.archive;

import static io.lakereplay.testing.TestLake.createRecord;

import io.lakereplay.record.ArchivedRecord;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.zip.GZIPOutputStream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;

/**
 * Writes the files of other tools' archives. In schemas and rows, {@code '} stands for {@code "}.
 */
public final class TestArchives {
  private TestArchives() {}

  /** Rows are in Avro's JSON encoding. */
  public static Path writeAvro(Path file, String schemaText, String... rows) throws IOException {
    Schema schema = new Schema.Parser().parse(toDoubleQuotes(schemaText));
    Files.createDirectories(file.getParent());
    try (DataFileWriter<Object> out = new DataFileWriter<>(new GenericDatumWriter<>())) {
      out.create(schema, file.toFile());
      for (String row : rows) {
        out.append(
            new GenericDatumReader<>(schema)
                .read(null, DecoderFactory.get().jsonDecoder(schema, toDoubleQuotes(row))));
      }
    }
    return file;
  }

  public static Path writeLines(Path file, String... lines) throws IOException {
    Files.createDirectories(file.getParent());
    return Files.writeString(file, toDoubleQuotes(String.join("\n", lines)) + "\n");
  }

  public static String toDoubleQuotes(String text) {
    return text.replace('\'', '"');
  }

  /** Replaces {@code file} with a gzipped {@code target}. */
  public static void gzipFile(Path file, Path target) throws IOException {
    byte[] content = Files.readAllBytes(file);
    Files.delete(file);
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(target))) {
      out.write(content);
    }
  }

  public static List<ArchivedRecord> createSequence(int partition, long from, long to) {
    return LongStream.range(from, to)
        .mapToObj(i -> createRecord(partition, i, 1000 * (i + 1), "k" + i % 5, "value " + i))
        .toList();
  }
}
