package io.lakereplay.transform.jslt;

import com.fasterxml.jackson.databind.JsonNode;
import com.schibsted.spt.data.jslt.Module;
import com.schibsted.spt.data.jslt.impl.ModuleImpl;
import com.schibsted.spt.data.jslt.impl.MultiplyOperator;
import io.lakereplay.transform.common.BoundedByteArrayBuilder;
import io.lakereplay.transform.common.EvaluationTimeout;
import java.util.Map;

/**
 * Bounds the time and the memory of one evaluation. {@link JsltInstrumenter} inserts the calls to
 * it.
 */
final class JsltResourceLimiter {
  static final String MODULE = "guard";
  static final String CHECK = "check";
  static final String TIMES = "times";

  /** The approximate size of one item in an array or an object. */
  private static final int ITEM_BYTES = 16;

  private final EvaluationTimeout timeout;
  private final MultiplyOperator multiplyOperator = new MultiplyOperator(null, null, null);
  private long allocatedBytes;

  JsltResourceLimiter(EvaluationTimeout timeout) {
    this.timeout = timeout;
  }

  Module createModule() {
    return new ModuleImpl(
        Map.of(
            CHECK, new RedactingJsltFunction(CHECK, 1, 1, arguments -> checkValue(arguments[0])),
            TIMES,
                new RedactingJsltFunction(
                    "*", 2, 2, arguments -> multiplyValues(arguments[0], arguments[1]))));
  }

  void reset() {
    allocatedBytes = 0;
  }

  /** Counts bytes that have been or are about to be allocated. */
  void recordAllocation(long bytes) {
    timeout.throwIfExpired();
    allocatedBytes += bytes;
    if (allocatedBytes > BoundedByteArrayBuilder.MAX_SIZE) {
      throw BoundedByteArrayBuilder.createSizeLimitError();
    }
  }

  /** A view of {@code text} that aborts the regex which reads it on timeout. */
  CharSequence toInterruptibleText(String text) {
    return new CharSequence() {
      @Override
      public char charAt(int index) {
        timeout.throwIfExpired();
        return text.charAt(index);
      }

      @Override
      public int length() {
        return text.length();
      }

      @Override
      public CharSequence subSequence(int start, int end) {
        return text.substring(start, end);
      }

      @Override
      public String toString() {
        return text;
      }
    };
  }

  private JsonNode checkValue(JsonNode value) {
    recordAllocation(
        value.isTextual() ? value.textValue().length() : (long) ITEM_BYTES * value.size());
    if (value.isContainerNode()) {
      // Trees share subtrees, so one that was cheap to build can be very large to write or
      // compare.
      subtractTreeSize(value, BoundedByteArrayBuilder.MAX_SIZE);
    }
    return value;
  }

  private static long subtractTreeSize(JsonNode container, long limitBytes) {
    long remainingBytes = limitBytes;
    for (JsonNode item : container) {
      remainingBytes -= ITEM_BYTES + (item.isTextual() ? item.textValue().length() : 0);
      if (remainingBytes < 0) {
        throw BoundedByteArrayBuilder.createSizeLimitError();
      }
      if (item.isContainerNode()) {
        remainingBytes = subtractTreeSize(item, remainingBytes);
      }
    }
    return remainingBytes;
  }

  private JsonNode multiplyValues(JsonNode left, JsonNode right) {
    if (left.isTextual() || right.isTextual()) {
      JsonNode text = right.isTextual() ? right : left;
      int count = (right.isTextual() ? left : right).intValue();
      recordAllocation(Math.max(1L, text.textValue().length()) * Math.max(0, count));
    }
    return multiplyOperator.perform(left, right);
  }
}
