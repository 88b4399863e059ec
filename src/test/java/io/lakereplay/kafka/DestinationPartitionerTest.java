package io.lakereplay.kafka;

import static io.lakereplay.testing.TestLake.createRecord;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.config.DestinationConfig;
import io.lakereplay.config.DestinationConfig.KeyHash;
import java.util.Map;
import org.junit.jupiter.api.Test;

class DestinationPartitionerTest {
  private static int partition(boolean original, Integer fixed, KeyHash hash, String key) {
    DestinationConfig destination =
        new DestinationConfig("t", Map.of(), original, fixed, hash, false, null, null);
    return new DestinationPartitioner(destination, 15)
        .choosePartition(createRecord(17, 0, 0, key, "v"));
  }

  @Test
  void testKeysHashAsInJavaClientOrLibrdkafka() {
    assertThat(partition(false, null, KeyHash.MURMUR2, "TT0124")).isEqualTo(10);
    assertThat(partition(false, null, KeyHash.CRC32, "TT0124")).isEqualTo(9);
  }

  @Test
  void testNullKeyFollowsSourcePartition() {
    assertThat(partition(false, null, KeyHash.MURMUR2, null)).isEqualTo(2);
  }

  @Test
  void testOriginalOrFixedPartitionOverridesKey() {
    assertThat(partition(true, null, KeyHash.MURMUR2, "TT0124")).isEqualTo(17);
    assertThat(partition(false, 3, KeyHash.MURMUR2, "TT0124")).isEqualTo(3);
  }
}
