package io.lakereplay.archive.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.apache.avro.io.Decoder;
import org.apache.avro.util.Utf8;

/**
 * Avro's {@link Decoder} over {@link AvroBinaryDecoder}. Avro's own allocates any declared length.
 */
final class AvroDecoderAdapter extends Decoder {
  AvroBinaryDecoder source;

  AvroDecoderAdapter(AvroBinaryDecoder source) {
    this.source = source;
  }

  @Override
  public void readNull() {}

  @Override
  public boolean readBoolean() {
    return source.readLittleEndian(1) != 0;
  }

  @Override
  public int readInt() {
    long value = source.readLong();
    if (value != (int) value) {
      throw AvroBinaryDecoder.createMalformedException();
    }
    return (int) value;
  }

  @Override
  public long readLong() {
    return source.readLong();
  }

  @Override
  public float readFloat() {
    return Float.intBitsToFloat((int) source.readLittleEndian(Float.BYTES));
  }

  @Override
  public double readDouble() {
    return Double.longBitsToDouble(source.readLittleEndian(Double.BYTES));
  }

  @Override
  public Utf8 readString(Utf8 reused) {
    return new Utf8(source.readBytes());
  }

  @Override
  public String readString() {
    return new String(source.readBytes(), UTF_8);
  }

  @Override
  public void skipString() {
    source.readBytes();
  }

  @Override
  public ByteBuffer readBytes(ByteBuffer reused) {
    return ByteBuffer.wrap(source.readBytes());
  }

  @Override
  public void skipBytes() {
    source.readBytes();
  }

  @Override
  public void readFixed(byte[] target, int start, int length) {
    System.arraycopy(source.readFixed(length), 0, target, start, length);
  }

  @Override
  public void skipFixed(int length) {
    source.readFixed(length);
  }

  @Override
  public int readEnum() {
    return readInt();
  }

  @Override
  public int readIndex() {
    return readInt();
  }

  @Override
  public long readArrayStart() {
    return source.readItemCount();
  }

  @Override
  public long arrayNext() {
    return source.readItemCount();
  }

  @Override
  public long skipArray() {
    return source.readItemCount();
  }

  @Override
  public long readMapStart() {
    return source.readItemCount();
  }

  @Override
  public long mapNext() {
    return source.readItemCount();
  }

  @Override
  public long skipMap() {
    return source.readItemCount();
  }
}
