package io.lakereplay.transform;

import io.lakereplay.transform.common.RuleEvaluationException;
import io.lakereplay.transform.common.Utf8;

/** Decides in one scan whether a key, value or header is text, and whether it has a backslash. */
final class TextClassifier {
  private static final long ONES = 0x0101010101010101L;

  /**
   * Bit n is set if control character n occurs in text formats: SOH (FIX, Hive), BEL, tab to
   * carriage return, ESC and the four separators. The others mark binary data. UTF-16 without a
   * byte order mark is often valid UTF-8, but its high bytes are such characters.
   */
  private static final int TEXT_CONTROL_CHARACTERS =
      1 << 0x01 | 1 << 0x07 | 0x1f << 0x09 | 0x1f << 0x1b;

  /** A zero byte and a four-byte schema id. */
  private static final int SCHEMA_REGISTRY_PREFIX_LENGTH = 5;

  private TextClassifier() {}

  /**
   * Returns whether {@code bytes} contains a backslash.
   *
   * @throws RuleEvaluationException if {@code bytes} is not text
   */
  static boolean validateAndFindBackslash(byte[] bytes) {
    boolean hasBackslash = false;
    int i = skipPrintableAscii(bytes, 0);
    while (i < bytes.length) {
      byte current = bytes[i];
      int end = current < 0 ? Utf8.findSequenceEnd(bytes, i) : i + 1;
      if (end < 0) {
        throw createNotTextError(bytes, "invalid UTF-8", i);
      }
      if (current >= 0 && current < ' ' && (TEXT_CONTROL_CHARACTERS >>> current & 1) == 0) {
        throw createNotTextError(bytes, "a control character, as in UTF-16 or Protobuf,", i);
      }
      hasBackslash |= current == '\\';
      i = skipPrintableAscii(bytes, end);
    }
    return hasBackslash;
  }

  /** Returns the index of the next backslash, control character or non-ASCII byte. */
  private static int skipPrintableAscii(byte[] bytes, int start) {
    int i = start;
    for (; i <= bytes.length - Long.BYTES; i += Long.BYTES) {
      long word = Utf8.readWord(bytes, i);
      long stopBits =
          (((word ^ ('\\' * ONES)) - ONES) | (word - ' ' * ONES) | word) & Utf8.HIGH_BITS;
      if (stopBits != 0) {
        return i + (Long.numberOfTrailingZeros(stopBits) >>> 3);
      }
    }
    while (i < bytes.length && bytes[i] >= ' ' && bytes[i] != '\\') {
      i++;
    }
    return i;
  }

  private static RuleEvaluationException createNotTextError(byte[] bytes, String cause, int index) {
    int magic = bytes.length < 2 ? 0 : (bytes[0] & 0xff) << 8 | (bytes[1] & 0xff);
    String detail;
    if (magic == 0x1f8b) {
      detail = "it starts with a gzip header";
    } else if (magic == 0xfeff || magic == 0xfffe) {
      detail = "it starts with a UTF-16 byte order mark";
    } else if (bytes.length >= SCHEMA_REGISTRY_PREFIX_LENGTH && bytes[0] == 0) {
      detail = "it starts with a zero byte, as Schema Registry framing and UTF-16 do";
    } else {
      detail = cause + " at byte " + (index + 1);
    }
    return new RuleEvaluationException("its target is not text in UTF-8 (" + detail + ")");
  }
}
