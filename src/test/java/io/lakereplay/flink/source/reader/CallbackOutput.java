package io.lakereplay.flink.source.reader;

import io.lakereplay.flink.common.ReplayElement;
import java.util.function.BiConsumer;
import java.util.function.LongConsumer;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceOutput;

/** Passes elements with their event time, and watermarks, to callbacks. */
record CallbackOutput(BiConsumer<ReplayElement, Long> elements, LongConsumer watermarks)
    implements ReaderOutput<ReplayElement> {
  @Override
  public void collect(ReplayElement element) {
    throw new AssertionError("Every element has an event time");
  }

  @Override
  public void collect(ReplayElement element, long eventTime) {
    elements.accept(element, eventTime);
  }

  @Override
  public void emitWatermark(Watermark watermark) {
    watermarks.accept(watermark.getTimestamp());
  }

  @Override
  public void markIdle() {}

  @Override
  public void markActive() {}

  @Override
  public SourceOutput<ReplayElement> createOutputForSplit(String splitId) {
    return this;
  }

  @Override
  public void releaseOutputForSplit(String splitId) {}
}
