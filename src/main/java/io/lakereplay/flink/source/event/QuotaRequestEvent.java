package io.lakereplay.flink.source.event;

/** Requests {@code bytes} of the upload limit. */
public record QuotaRequestEvent(long bytes) implements ReaderEvent {}
