package io.lakereplay.bench;

import static io.lakereplay.testing.TestLake.toBytes;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.record.RecordHeader;
import io.lakereplay.testing.TestLake;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongUnaryOperator;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.function.IOConsumer;

/** Generated messages, the same for the same settings: JSON orders with two headers. */
final class Workload {
  static final String TOPIC = "orders";
  static final long START_MILLIS = 1_719_859_200_000L;
  private static final String TIME_PREFIX = "{\"time\":";
  private static final List<String> WORDS =
      List.of("north", "parcel", "express", "gift", "return", "fragile", "pickup", "late", "door");

  final String name;
  final int messageCount;
  int partitionCount = 8;
  private int valueBytes = 240;
  private int distinctKeyCount = 1000;
  private int messagesPerFlush = 400_000;
  private boolean byKey;
  private boolean skewed;
  private String codec = "snappy";
  private LongUnaryOperator timeOffsetFunction = index -> index / 100;

  /** {@code name} is the cache's key, so workloads with different settings need different names. */
  Workload(String name, int messageCount) {
    this.name = name;
    this.messageCount = messageCount;
  }

  Workload withPartitions(int count) {
    partitionCount = count;
    return this;
  }

  Workload withValueBytes(int size) {
    valueBytes = size;
    messagesPerFlush = Math.min(messagesPerFlush, 100_000_000 / size);
    return this;
  }

  Workload withKeys(int count) {
    distinctKeyCount = count;
    return this;
  }

  /** A file for each key in each flush of {@code flushSize} messages. */
  Workload withFilesPerKey(int keyCount, int flushSize) {
    distinctKeyCount = keyCount;
    messagesPerFlush = flushSize;
    byKey = true;
    return this;
  }

  /** Half of all messages in partition 0. */
  Workload withSkew() {
    skewed = true;
    return this;
  }

  Workload withCodec(String avroCodec) {
    codec = avroCodec;
    return this;
  }

  /** From a message's index to its time after the first. The default is 100,000 a second. */
  Workload withTimeOffsets(LongUnaryOperator millis) {
    timeOffsetFunction = millis;
    return this;
  }

  /** Returns the generated event time, which is the first field of the message's value. */
  static long parseEventTime(ArchivedRecord message) {
    return Long.parseLong(new String(message.value(), TIME_PREFIX.length(), 13, US_ASCII));
  }

  Path getOrCreateLake(Path cacheDirectory) throws IOException {
    return getOrCreate(
        cacheDirectory.resolve(name),
        root -> {
          TestLake lake = new TestLake(root, TOPIC).withCodec(codec);
          generateMessages((byKey ? lake.withKeyDirectories() : lake)::write);
        });
  }

  /** A line of key, tab and value for each message. */
  Path getOrCreateTextFile(Path cacheDirectory) throws IOException {
    return getOrCreate(
        cacheDirectory.resolve(name + ".txt"),
        file -> {
          try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
            generateMessages(
                batch -> {
                  for (ArchivedRecord message : batch) {
                    out.write(message.key());
                    out.write('\t');
                    out.write(message.value());
                    out.write('\n');
                  }
                });
          }
        });
  }

  static Path getOrCreate(Path path, IOConsumer<Path> generator) throws IOException {
    if (!Files.exists(path)) {
      Path temporaryPath =
          Files.createDirectories(path.getParent()).resolve(path.getFileName() + ".draft");
      FileUtils.deleteQuietly(temporaryPath.toFile());
      generator.accept(temporaryPath);
      Files.move(temporaryPath, path);
    }
    return path;
  }

  /** Passes the messages to {@code flushConsumer}, one flush at a time. */
  void generateMessages(IOConsumer<List<ArchivedRecord>> flushConsumer) throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    long[] offsets = new long[partitionCount];
    RecordHeader source = new RecordHeader("x-source", toBytes("checkout"));
    List<ArchivedRecord> batch = new ArrayList<>();
    for (int i = 0; i < messageCount; i++) {
      int key =
          byKey || messageCount < distinctKeyCount
              ? i % distinctKeyCount
              : random.nextInt(distinctKeyCount);
      int partition = skewed && random.nextBoolean() ? 0 : key % partitionCount;
      long time = START_MILLIS + timeOffsetFunction.applyAsLong(i);
      RecordHeader trace =
          new RecordHeader("x-trace", toBytes(Long.toHexString(random.nextLong() | 1L << 63)));
      batch.add(
          new ArchivedRecord(
              partition,
              offsets[partition]++,
              time,
              toBytes("device-" + key),
              generateValue(i, time, random),
              List.of(source, trace)));
      if (batch.size() == messagesPerFlush || i == messageCount - 1) {
        flushConsumer.accept(batch);
        batch = new ArrayList<>();
      }
    }
  }

  private byte[] generateValue(int index, long time, SplittableRandom random) {
    StringBuilder json = new StringBuilder(valueBytes + 16);
    if (valueBytes < 220) {
      json.append("{\"note\":\"");
    } else {
      int user = random.nextInt(1_000_000);
      json.append(TIME_PREFIX).append(time).append(",\"id\":").append(index);
      json.append(",\"api\":\"https://api.prod.example/v1\",\"user\":{\"id\":").append(user);
      json.append(",\"email\":\"u").append(user).append("@prod.example\",\"card\":\"");
      json.append(random.nextLong(4_000_000_000_000_000L, 5_000_000_000_000_000L));
      json.append("\"},\"total\":")
          .append(random.nextInt(500))
          .append('.')
          .append(random.nextInt(10));
      json.append(",\"paid\":").append(random.nextBoolean()).append(",\"note\":\"");
    }
    while (json.length() < valueBytes) {
      json.append(WORDS.get(random.nextInt(WORDS.size()))).append(' ');
    }
    json.setLength(valueBytes - 2);
    return json.append("\"}").toString().getBytes(US_ASCII);
  }
}
