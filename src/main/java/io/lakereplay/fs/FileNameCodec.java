package io.lakereplay.fs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * Converts between local file names and strings, independently of the locale. The JVM converts
 * names with the locale's charset, which loses non-ASCII characters under {@code LANG=C}, whereas a
 * path's URI preserves the bytes. Names are decoded as UTF-8, and each malformed byte maps to a
 * private-use character, so that the conversion is reversible.
 */
final class FileNameCodec {
  private static final char RAW_BYTE_BASE = 0xEF00;
  private static final HexFormat PERCENT_ENCODING = HexFormat.of().withPrefix("%");

  private FileNameCodec() {}

  static Path toAbsolutePath(String path) {
    if (isAscii(path)) {
      return Path.of(path).toAbsolutePath().normalize();
    }
    Path base = Path.of(path.startsWith("/") ? "/" : "").toAbsolutePath();
    return resolvePath(base, path).normalize();
  }

  static Path resolvePath(Path directory, String path) {
    if (isAscii(path)) {
      return directory.resolve(path);
    }
    StringBuilder uri = new StringBuilder(directory.toUri().toASCIIString());
    for (String name : path.split("/", -1)) {
      uri.append(uri.charAt(uri.length() - 1) == '/' ? "" : "/");
      name.codePoints().forEach(c -> uri.append(PERCENT_ENCODING.formatHex(encodeCodePoint(c))));
    }
    return Path.of(URI.create(uri.toString()));
  }

  /** Returns the last element of an absolute path. */
  static String getFileName(Path file) {
    String name = String.valueOf(file.getFileName());
    if (isAscii(name)) {
      return name;
    }
    String pathString = toPathString(file);
    return pathString.substring(pathString.lastIndexOf('/') + 1);
  }

  /** Returns an absolute path as a string. */
  static String toPathString(Path file) {
    if (isAscii(file.toString())) {
      return file.toString();
    }
    String escaped = URI.create(file.toUri().toASCIIString()).getRawPath().replaceAll("/$", "");
    return decodeBytes(
        URLDecoder.decode(escaped.replace("+", "%2B"), ISO_8859_1).getBytes(ISO_8859_1));
  }

  private static String decodeBytes(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer decoded = CharBuffer.allocate(bytes.length);
    CharsetDecoder decoder = UTF_8.newDecoder();
    StringBuilder text = new StringBuilder();
    while (in.hasRemaining()) {
      boolean malformed = decoder.decode(in, decoded.clear(), true).isError();
      for (char c : decoded.flip().toString().toCharArray()) {
        if (isRawByteCharacter(c)) {
          // Escape a literal private-use character, so that it is not encoded as one raw byte.
          for (byte b : String.valueOf(c).getBytes(UTF_8)) {
            text.append(toRawByteCharacter(b));
          }
        } else {
          text.append(c);
        }
      }
      if (malformed) {
        text.append(toRawByteCharacter(in.get()));
      }
    }
    return text.toString();
  }

  private static byte[] encodeCodePoint(int codePoint) {
    return isRawByteCharacter(codePoint)
        ? new byte[] {(byte) codePoint}
        : Character.toString(codePoint).getBytes(UTF_8);
  }

  private static char toRawByteCharacter(byte b) {
    return (char) (RAW_BYTE_BASE + Byte.toUnsignedInt(b));
  }

  private static boolean isRawByteCharacter(int codePoint) {
    return codePoint >= RAW_BYTE_BASE + 0x80 && codePoint <= RAW_BYTE_BASE + 0xFF;
  }

  private static boolean isAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) > 0x7F) {
        return false;
      }
    }
    return true;
  }
}
