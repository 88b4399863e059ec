package io.lakereplay.client.preflight;

import io.lakereplay.archive.scan.ScanPlan;
import io.lakereplay.archive.writer.LostOffsetLog;
import io.lakereplay.archive.writer.LostOffsetRange;
import io.lakereplay.common.ErrorCode;
import io.lakereplay.common.ValidationException;
import java.io.IOException;
import java.util.List;

/** Warns of offsets that Kafka deleted before they were recorded, which a replay cannot send. */
public final class RecordingGapValidator {
  private static final String CHECK_NAME = "lost offsets";

  private RecordingGapValidator() {}

  /**
   * Returns one warning if a selected partition has a lost range, and else none. The time window is
   * not applied, because the timestamps of lost messages are unknown.
   */
  public static List<PreflightResult> validate(ScanPlan plan) {
    List<Integer> selectedPartitions = plan.getScanConfig().partitions();
    try {
      List<LostOffsetRange> ranges =
          LostOffsetLog.read(plan.getTopicIndex()).getRanges().stream()
              .filter(
                  range ->
                      selectedPartitions.isEmpty()
                          || selectedPartitions.contains(range.partition()))
              .toList();
      return ranges.isEmpty()
          ? List.of()
          : List.of(
              PreflightResult.warning(
                  CHECK_NAME,
                  "The archive is incomplete: " + LostOffsetRange.describeRanges(ranges)));
    } catch (IOException e) {
      throw new ValidationException(
              ErrorCode.STORAGE_ERROR,
              "Cannot list the lost offsets in the lake %s: %s",
              plan.getScanConfig().lake(),
              e.getMessage())
          .withCause(e);
    }
  }
}
