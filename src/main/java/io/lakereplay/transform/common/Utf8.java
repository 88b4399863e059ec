package io.lakereplay.transform.common;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Validates UTF-8 in place, without decoding it. */
public final class Utf8 {
  public static final long HIGH_BITS = 0x8080808080808080L;

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Utf8() {}

  public static boolean isValid(byte[] bytes) {
    int i = 0;
    while (i >= 0 && i < bytes.length) {
      if (i <= bytes.length - 8 && (readWord(bytes, i) & HIGH_BITS) == 0) {
        i += 8;
      } else {
        i = bytes[i] >= 0 ? i + 1 : findSequenceEnd(bytes, i);
      }
    }
    return i >= 0;
  }

  /** The length of the sequence that starts with the byte {@code first}. */
  public static int getSequenceLength(byte first) {
    return first >= 0 ? 1 : Integer.numberOfLeadingZeros(~first << 24);
  }

  /** Reads eight bytes in little-endian order. */
  public static long readWord(byte[] bytes, int i) {
    return (long) WORDS.get(bytes, i);
  }

  /** The end of the multi-byte sequence at {@code i}, or -1 if it is malformed. */
  public static int findSequenceEnd(byte[] bytes, int i) {
    int first = bytes[i] & 0xff;
    int end = i + getSequenceLength(bytes[i]);
    if (first < 0xc2 || first > 0xf4 || end > bytes.length) {
      return -1;
    }
    // These bounds exclude overlong forms, surrogates and code points above U+10FFFF.
    int second = bytes[i + 1] & 0xff;
    int lowest = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
    int highest = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;
    if (second < lowest || second > highest) {
      return -1;
    }
    for (int next = i + 2; next < end; next++) {
      if ((bytes[next] & 0xc0) != 0x80) {
        return -1;
      }
    }
    return end;
  }
}
