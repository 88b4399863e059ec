package io.lakereplay.transform.common;

import java.util.Arrays;

/** A reusable, unsynchronized output buffer that fails when it would exceed {@link #MAX_SIZE}. */
public final class BoundedByteArrayBuilder {
  /** Above the largest request that a Kafka broker accepts by default, 100 MiB. */
  public static final int MAX_SIZE = 128 << 20;

  private byte[] bytes = new byte[256];
  private int size;

  /** The error for a result that exceeds {@link #MAX_SIZE}. */
  public static RuleEvaluationException createSizeLimitError() {
    return new RuleEvaluationException(
        "it builds more than " + (MAX_SIZE >> 20) + " MiB from one message");
  }

  public void clear() {
    size = 0;
  }

  public int size() {
    return size;
  }

  public void append(int value) {
    ensureCapacity(1);
    bytes[size++] = (byte) value;
  }

  public void append(byte[] source) {
    append(source, 0, source.length);
  }

  public void append(byte[] source, int from, int to) {
    int length = to - from;
    ensureCapacity(length);
    System.arraycopy(source, from, bytes, size, length);
    size += length;
  }

  public void append(BoundedByteArrayBuilder source, int from, int to) {
    append(source.bytes, from, to);
  }

  public byte[] toArray() {
    return Arrays.copyOf(bytes, size);
  }

  private void ensureCapacity(int additionalBytes) {
    if (additionalBytes > bytes.length - size) {
      grow(additionalBytes);
    }
  }

  private void grow(int additionalBytes) {
    if (additionalBytes > MAX_SIZE - size) {
      throw createSizeLimitError();
    }
    bytes =
        Arrays.copyOf(
            bytes, Math.min(MAX_SIZE, Math.max(size + additionalBytes, 2 * bytes.length)));
  }
}
