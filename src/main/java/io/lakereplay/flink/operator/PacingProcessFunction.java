package io.lakereplay.flink.operator;

import io.lakereplay.flink.common.ReplayElement;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/**
 * Forwards an element once the watermark has reached its event time. It does not depend on the
 * speed or the wall time, so a savepoint can be resumed at any speed.
 *
 * <p>At most one element per key is pending; a later one replaces it. A pending record is not
 * masked yet, so it is not checkpointed: the source reads it again after a restore. Its timer is
 * restored, and may then find no pending element, or another one.
 */
public final class PacingProcessFunction
    extends KeyedProcessFunction<Integer, ReplayElement, ReplayElement> {
  private static final long serialVersionUID = 2;

  private record PendingElement(ReplayElement element, long eventTime) {}

  private final Map<Integer, PendingElement> pendingByKey = new HashMap<>();

  @Override
  public void processElement(
      ReplayElement element, Context context, Collector<ReplayElement> output) {
    long eventTime = context.timestamp();
    if (eventTime <= context.timerService().currentWatermark()) {
      output.collect(element);
    } else {
      pendingByKey.put(context.getCurrentKey(), new PendingElement(element, eventTime));
      context.timerService().registerEventTimeTimer(eventTime);
    }
  }

  @Override
  public void onTimer(long timestamp, OnTimerContext context, Collector<ReplayElement> output) {
    PendingElement pending = pendingByKey.get(context.getCurrentKey());
    // "flink stop --drain" emits the maximum watermark. The source counts the record as unsent.
    boolean draining = context.timerService().currentWatermark() == Long.MAX_VALUE;
    if (pending != null && pending.eventTime() == timestamp && !draining) {
      pendingByKey.remove(context.getCurrentKey());
      output.collect(pending.element());
    }
  }
}
