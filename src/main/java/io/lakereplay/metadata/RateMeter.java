package io.lakereplay.metadata;

import java.util.ArrayDeque;

/** Derives {@link Progress.Rates} from cumulative counts, over a sliding window. */
public final class RateMeter {
  private static final long WINDOW_MICROS = 2_000_000;

  private record Sample(long timeMicros, long eventTimeMillis, Progress.Counts counts) {}

  private final ArrayDeque<Sample> window = new ArrayDeque<>();

  /** Adds a sample and returns the rates. An {@code eventTimeMillis} of 0 or less is unknown. */
  public Progress.Rates addSample(long timeMicros, long eventTimeMillis, Progress.Counts counts) {
    window.add(new Sample(timeMicros, eventTimeMillis, counts));
    while (window.size() > 2 && timeMicros - window.element().timeMicros() > WINDOW_MICROS) {
      window.remove();
    }
    Sample oldest = window.element();
    double seconds = (timeMicros - oldest.timeMicros()) / 1e6;
    if (seconds == 0) {
      return Progress.Rates.NONE;
    }
    long oldestEventTime =
        window.stream()
            .mapToLong(Sample::eventTimeMillis)
            .filter(eventTime -> eventTime > 0)
            .findFirst()
            .orElse(eventTimeMillis);
    return new Progress.Rates(
        Math.max(0, eventTimeMillis - oldestEventTime) / 1000.0 / seconds,
        (counts.sent() - oldest.counts().sent()) / seconds,
        (counts.bytesUp() - oldest.counts().bytesUp()) / seconds,
        (counts.bytesDown() - oldest.counts().bytesDown()) / seconds);
  }
}
