package io.lakereplay.flink.types;

import io.lakereplay.record.ArchivedRecord;

/** The type of a recording's stream elements. */
public final class ArchivedRecordTypeInfo extends ImmutableTypeInfo<ArchivedRecord> {
  private static final long serialVersionUID = 2;

  public ArchivedRecordTypeInfo() {
    super(ArchivedRecord.class, new ArchivedRecordSerializer());
  }
}
