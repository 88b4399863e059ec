package io.lakereplay.flink.source.event;

/** Allows the last requested bytes to be sent after {@code delayMicros}. */
public record QuotaGrantEvent(long delayMicros) implements EnumeratorEvent {}
