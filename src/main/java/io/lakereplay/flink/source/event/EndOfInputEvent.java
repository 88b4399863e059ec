package io.lakereplay.flink.source.event;

/** Every split of every reader is finished. No event follows in either direction. */
public record EndOfInputEvent() implements EnumeratorEvent {}
