package io.lakereplay.pacing;

import static java.util.Objects.requireNonNullElse;

import io.lakereplay.config.PacingConfig;
import java.time.Duration;

/** The limit on a single wait of a paced replay. A longer wait indicates a wrong timestamp. */
public final class WaitLimit {
  private static final Duration MAX_WAIT = Duration.ofDays(7);

  private WaitLimit() {}

  /** Whether a gap of {@code gapMillis} event time exceeds the limit under {@code pacing}. */
  public static boolean isExceededByGap(long gapMillis, PacingConfig pacing) {
    long playedMillis =
        Math.min(gapMillis, requireNonNullElse(pacing.maxGapMillis(), Long.MAX_VALUE));
    return pacing.isPaced() && isExceededByWait((long) (playedMillis / pacing.speed()));
  }

  /** Whether {@code waitMillis} of wall time exceeds the limit. */
  public static boolean isExceededByWait(long waitMillis) {
    return waitMillis > MAX_WAIT.toMillis();
  }

  /** The error message for a wait of {@code waitMillis} before the record at {@code position}. */
  public static String formatError(long waitMillis, String position) {
    return ("The replay would wait %d days before the message at %s (limit: %d days). Its timestamp or the"
            + " previous one may be wrong. Set removeGaps: true, narrow the window with fromTimestamp or"
            + " toTimestamp, or set replaySpeed: 0.")
        .formatted(Duration.ofMillis(waitMillis).toDays(), position, MAX_WAIT.toDays());
  }
}
