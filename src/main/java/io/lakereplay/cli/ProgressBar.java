package io.lakereplay.cli;

import io.lakereplay.client.lifecycle.ReplayState;
import io.lakereplay.client.lifecycle.ReplayStatus;
import io.lakereplay.client.preflight.LaunchProgressListener;
import io.lakereplay.metadata.Progress;
import java.util.ArrayList;
import java.util.List;

/** Shows progress on standard error: redrawn on a terminal, else as a line every 3 s. */
final class ProgressBar implements LaunchProgressListener, AutoCloseable {
  private static final int BAR_WIDTH = 24;
  private static final long LINE_INTERVAL_NANOS = 3_000_000_000L;
  private static final long LONG_WAIT_MILLIS = 2000;

  private final boolean interactive = ConsoleOutput.isInteractive();
  private long nextLineNanos = System.nanoTime() + LINE_INTERVAL_NANOS;
  private int drawnLineCount;

  @Override
  public synchronized void onStep(String step) {
    if (interactive) {
      drawLines(List.of(step + "..."));
    }
  }

  @Override
  public synchronized void onNote(String note) {
    drawLines(List.of());
    System.err.println(ConsoleOutput.replaceControlCharacters(note));
  }

  synchronized void showStatus(ReplayStatus status) {
    if (interactive) {
      int filled = (int) (status.progress() * BAR_WIDTH);
      String bar = "[" + "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled) + "] ";
      drawLines(List.of(bar + formatPosition(status), "  " + formatActivity(status)));
    } else if (System.nanoTime() >= nextLineNanos) {
      nextLineNanos = System.nanoTime() + LINE_INTERVAL_NANOS;
      System.err.println(formatPosition(status) + "  " + formatActivity(status));
    }
  }

  private static String formatPosition(ReplayStatus status) {
    List<String> parts = new ArrayList<>(List.of(UnitFormatter.formatPercent(status.progress())));
    Long position = status.detail().position();
    if (position != null) {
      parts.add(UnitFormatter.formatTimestamp(position / 1000 * 1000));
      parts.add(UnitFormatter.formatSpeed(status.detail().rates().speed()));
    }
    if (status.secondsLeft() != null) {
      parts.add(UnitFormatter.formatDuration(status.secondsLeft() * 1000) + " left");
    }
    return String.join("  ", parts);
  }

  /** Describes what an active replay is doing or waiting for. */
  static String formatActivity(ReplayStatus status) {
    if (status.reason() != null || status.state() != ReplayState.PLAYING) {
      return status.reason() == null ? status.state().toString() : status.reason();
    }
    Progress progress = status.detail();
    String sent = UnitFormatter.formatCount(status.sent()) + " sent  ";
    long waitMillis =
        progress.nextDueAt() == null ? 0 : progress.nextDueAt() - System.currentTimeMillis();
    if (waitMillis >= LONG_WAIT_MILLIS) {
      return sent
          + "waiting "
          + UnitFormatter.formatDuration(waitMillis / 1000 * 1000)
          + " for the next message";
    }
    return "%s%s messages/s  %s/s up  %s/s down"
        .formatted(
            sent,
            UnitFormatter.formatCount(Math.round(progress.rates().messages())),
            UnitFormatter.formatBytes(Math.round(progress.rates().bytesUp())),
            UnitFormatter.formatBytes(Math.round(progress.rates().bytesDown())));
  }

  /** Replaces the drawn lines. Line wrapping is disabled, so that each takes one row. */
  private void drawLines(List<String> lines) {
    if (drawnLineCount == 0 && lines.isEmpty()) {
      return;
    }
    StringBuilder text =
        new StringBuilder(drawnLineCount == 0 ? "" : "\033[" + drawnLineCount + "F\033[J");
    lines.forEach(
        line ->
            text.append("\033[?7l" + ConsoleOutput.replaceControlCharacters(line) + "\033[?7h\n"));
    System.err.print(text);
    drawnLineCount = lines.size();
  }

  @Override
  public synchronized void close() {
    drawLines(List.of());
  }
}
