package io.lakereplay.flink.types;

import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.record.RecordHeader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.types.StringValue;
import org.jspecify.annotations.Nullable;

/** Unlike Flink's serializer of byte arrays, it distinguishes null from empty. */
public final class ArchivedRecordSerializer extends ImmutableTypeSerializer<ArchivedRecord> {
  private static final long serialVersionUID = 2;

  @Override
  public ArchivedRecord createInstance() {
    return new ArchivedRecord(0, 0, ArchivedRecord.NO_TIMESTAMP, null, null, List.of());
  }

  @Override
  public void serialize(ArchivedRecord record, DataOutputView output) throws IOException {
    output.writeInt(record.headers().size());
    for (RecordHeader header : record.headers()) {
      StringValue.writeString(header.key(), output);
      writeBytes(header.value(), output);
    }
    output.writeInt(record.partition());
    output.writeLong(record.offset());
    output.writeLong(record.timestamp());
    writeBytes(record.key(), output);
    writeBytes(record.value(), output);
  }

  @Override
  public ArchivedRecord deserialize(DataInputView input) throws IOException {
    List<RecordHeader> headers = new ArrayList<>();
    for (int remaining = input.readInt(); remaining > 0; remaining--) {
      headers.add(new RecordHeader(StringValue.readString(input), readBytes(input)));
    }
    return new ArchivedRecord(
        input.readInt(),
        input.readLong(),
        input.readLong(),
        readBytes(input),
        readBytes(input),
        headers);
  }

  private static void writeBytes(byte @Nullable [] bytes, DataOutputView output)
      throws IOException {
    output.writeInt(bytes == null ? -1 : bytes.length);
    if (bytes != null) {
      output.write(bytes);
    }
  }

  private static byte @Nullable [] readBytes(DataInputView input) throws IOException {
    int length = input.readInt();
    if (length < 0) {
      return null;
    }
    byte[] bytes = new byte[length];
    input.readFully(bytes);
    return bytes;
  }

  @Override
  public TypeSerializerSnapshot<ArchivedRecord> snapshotConfiguration() {
    return new Snapshot();
  }

  /** Flink instantiates it by name. */
  public static final class Snapshot extends SimpleTypeSerializerSnapshot<ArchivedRecord> {
    public Snapshot() {
      super(ArchivedRecordSerializer::new);
    }
  }
}
