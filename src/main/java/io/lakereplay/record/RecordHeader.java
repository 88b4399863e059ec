package io.lakereplay.record;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One Kafka header. It implements Kafka's interface so that sending it needs no copy. */
public record RecordHeader(String key, byte @Nullable [] value)
    implements org.apache.kafka.common.header.Header {

  @Override
  public boolean equals(Object other) {
    return other instanceof RecordHeader that
        && key.equals(that.key)
        && Arrays.equals(value, that.value);
  }

  @Override
  public int hashCode() {
    return 31 * key.hashCode() + Arrays.hashCode(value);
  }

  /** Omits the value, so that it is never logged. */
  @Override
  public String toString() {
    return key;
  }
}
