package io.lakereplay.archive.reader;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.record.RecordHeader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Compares two records, by digest if either is deferred, so that only one is in memory at once. */
final class RecordComparison {
  private RecordComparison() {}

  /** Each record is whole if its {@link DeferredRecord} is null, and a stub otherwise. */
  static boolean areEqual(
      ArchivedRecord first,
      @Nullable DeferredRecord firstDeferred,
      ArchivedRecord second,
      @Nullable DeferredRecord secondDeferred)
      throws IOException {
    if (firstDeferred == null && secondDeferred == null) {
      return first.equals(second);
    }
    return Arrays.equals(
        computeDigest(first, firstDeferred), computeDigest(second, secondDeferred));
  }

  static byte[] computeDigest(ArchivedRecord record, @Nullable DeferredRecord deferred)
      throws IOException {
    return deferred == null
        ? computeDigest(record)
        : deferred.mapRecord(RecordComparison::computeDigest);
  }

  static byte[] computeDigest(ArchivedRecord record) {
    MessageDigest digest;
    try {
      digest = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM must provide SHA-256.", e);
    }
    updateLong(digest, record.offset());
    updateLong(digest, record.timestamp());
    updateBytes(digest, record.key());
    updateBytes(digest, record.value());
    for (RecordHeader header : record.headers()) {
      updateBytes(digest, header.key().getBytes(UTF_8));
      updateBytes(digest, header.value());
    }
    return digest.digest();
  }

  private static void updateBytes(MessageDigest digest, byte @Nullable [] bytes) {
    updateLong(digest, bytes == null ? -1 : bytes.length);
    if (bytes != null) {
      digest.update(bytes);
    }
  }

  private static void updateLong(MessageDigest digest, long value) {
    digest.update(ByteBuffer.allocate(Long.BYTES).putLong(value).array());
  }
}
