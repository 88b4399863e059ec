package io.lakereplay.archive.format;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HexFormat;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.SnappyInputStream;

/**
 * Compression of a whole file. It is detected by magic bytes, because {@code .avro.snappy} can also
 * denote the block codec.
 */
enum FileCompression {
  GZIP("1f8b"),
  ZSTD("28b52ffd"),
  SNAPPY("82534e41");

  static final int MAGIC_BYTES = 4;

  @SuppressWarnings("ImmutableEnumChecker")
  private final byte[] magic;

  FileCompression(String magic) {
    this.magic = HexFormat.of().parseHex(magic);
  }

  static @Nullable FileCompression detect(byte[] prefix, int length) {
    for (FileCompression compression : values()) {
      int magicLength = compression.magic.length;
      if (length >= magicLength
          && Arrays.equals(prefix, 0, magicLength, compression.magic, 0, magicLength)) {
        return compression;
      }
    }
    return null;
  }

  InputStream openDecompressor(InputStream in) throws IOException {
    return switch (this) {
        // The JDK's reader treats a corrupt later member as the end of the file.
      case GZIP -> new GzipCompressorInputStream(in, true);
      case ZSTD -> new ZstdInputStreamNoFinalizer(in);
      case SNAPPY -> new SnappyInputStream(in, SeekableBufferedInput.MAX_BLOCK_BYTES);
    };
  }
}
