package io.lakereplay.pacing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class SubtaskRateLimiterTest {
  private static final long ROUND_TRIP_MICROS = 3000;

  private long now;

  @Property(tries = 40, seed = "1")
  void testLimitHoldsUnderSkewedLoad(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 6) int subtasks,
      @ForAll @IntRange(min = 1000, max = 200_000) int bytesPerSecond) {
    Random random = new Random(seed);
    GlobalRateLimiter globalLimiter = new GlobalRateLimiter(bytesPerSecond);
    SubtaskRateLimiter[] limiters = new SubtaskRateLimiter[subtasks];
    Arrays.setAll(
        limiters,
        i ->
            new SubtaskRateLimiter(
                bytesPerSecond,
                subtasks,
                bytes ->
                    limiters[i].grantQuota(
                        now + globalLimiter.reserveBytes(bytes, now) + ROUND_TRIP_MICROS)));
    long[] work = random.longs(subtasks, 0, 2L * bytesPerSecond).toArray();
    work[0] = 120L * bytesPerSecond;
    long[] sent = new long[subtasks];

    for (now = 0; sent[0] < work[0]; now += 4000) {
      for (int i = 0; i < subtasks; i++) {
        while (sent[i] < work[i] && limiters[i].getNextSendTimeMicros(sent[i], now) <= now) {
          sent[i] += 1 + random.nextInt(400);
        }
      }
      long burst = 400L * subtasks + bytesPerSecond / 10;
      assertThat(Arrays.stream(sent).sum())
          .isLessThanOrEqualTo(now * bytesPerSecond / 1_000_000 + burst);
    }
    assertThat(Arrays.stream(sent).sum() * 1e6 / now)
        .isCloseTo(bytesPerSecond, withinPercentage(3));
  }
}
