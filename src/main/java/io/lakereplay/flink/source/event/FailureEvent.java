package io.lakereplay.flink.source.event;

import io.lakereplay.common.ErrorCode;

/** Reports a record that cannot be read, transformed or sent. The reader has halted before it. */
public record FailureEvent(ErrorCode code, String message) implements ReaderEvent {}
