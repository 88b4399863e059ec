package io.lakereplay.web;

import static io.lakereplay.testing.TestLake.toBytes;

import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.record.RecordHeader;
import io.lakereplay.testing.TestLake;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** A lake of synthetic orders: one hour, with a peak rate in the middle. */
final class ShopLakeFixture {
  static final long START_MILLIS = Instant.parse("2024-07-01T12:00:00Z").toEpochMilli();
  static final int KEY_COUNT = 24;
  static final int PARTITION_COUNT = 3;
  static final String MARKUP = "<img src=x onerror=alert(1)>";

  private ShopLakeFixture() {}

  /** Writes the topics, and returns the messages of {@code orders}. */
  static List<ArchivedRecord> writeLake(Path root) {
    List<ArchivedRecord> orders = new ArrayList<>();
    long[] offsets = new long[PARTITION_COUNT];
    for (long elapsedMillis = 0;
        elapsedMillis < 3_600_000;
        elapsedMillis += 500 + Math.abs(elapsedMillis - 2_000_000) / 500) {
      int id = orders.size();
      int key = id * 7 % KEY_COUNT;
      String value =
          "{\"id\":%d,\"email\":\"user%d@old.example\",\"card\":\"4000-0000-%04d\",\"total\":%d.50}"
              .formatted(id, key, id, 10 + id % 90);
      List<RecordHeader> headers =
          List.of(new RecordHeader("x-environment", toBytes("production")));
      int partition = key % PARTITION_COUNT;
      orders.add(
          new ArchivedRecord(
              partition,
              offsets[partition]++,
              START_MILLIS + elapsedMillis,
              toBytes("store-%02d".formatted(key)),
              toBytes(value),
              headers));
    }
    new TestLake(root, "orders")
        .withWorkspace("production")
        .withKeyDirectories()
        .withRecordsPerFlush(120)
        .write(orders);
    new TestLake(root, "payments").withWorkspace("production").write(orders.subList(0, 10));
    new TestLake(root, "reviews")
        .withWorkspace("sandbox")
        .withKeyDirectories()
        .write(
            List.of(
                new ArchivedRecord(
                    0,
                    0,
                    START_MILLIS,
                    toBytes(MARKUP),
                    toBytes("{\"text\":\"" + MARKUP + "\"}"),
                    List.of(new RecordHeader(MARKUP, toBytes(MARKUP))))));
    return orders;
  }
}
