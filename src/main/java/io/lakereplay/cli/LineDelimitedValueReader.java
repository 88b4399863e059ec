package io.lakereplay.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakereplay.common.ErrorCode;
import io.lakereplay.common.ValidationException;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** Reads one message value per line, with any line terminator and an optional byte order mark. */
final class LineDelimitedValueReader implements Closeable {
  private final BufferedReader reader;
  private final Charset valueCharset;

  private LineDelimitedValueReader(InputStream file) throws IOException {
    BOMInputStream in =
        BOMInputStream.builder()
            .setInputStream(file)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get();
    // Without a byte order mark, decoding and encoding as Latin-1 preserves every byte.
    reader =
        new BufferedReader(
            new InputStreamReader(in, in.hasBOM() ? in.getBOMCharsetName() : ISO_8859_1.name()));
    valueCharset = in.hasBOM() ? UTF_8 : ISO_8859_1;
  }

  /** Opens a file, or standard input for {@code -}. */
  static LineDelimitedValueReader open(String file) throws IOException {
    try {
      return new LineDelimitedValueReader(file.equals("-") ? System.in : new FileInputStream(file));
    } catch (FileNotFoundException e) {
      throw new ValidationException(
              ErrorCode.INVALID_ARGUMENT, "Cannot read --input %s", e.getMessage())
          .withCause(e);
    }
  }

  /** The next line that is not blank, or null. */
  byte @Nullable [] readValue() throws IOException {
    String line;
    do {
      line = reader.readLine();
    } while (line != null && line.isBlank());
    return line == null ? null : line.getBytes(valueCharset);
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
