package io.lakereplay.flink.source.enumerator;

import org.apache.flink.util.FlinkRuntimeException;

/** Turns the failure of one subtask into a restart of all. It is never the cause of a failure. */
public final class GlobalRestartException extends FlinkRuntimeException {
  private static final long serialVersionUID = 1;

  GlobalRestartException(int subtaskId) {
    super("Subtask " + subtaskId + " failed. All subtasks restart with a new clock anchor.");
  }
}
