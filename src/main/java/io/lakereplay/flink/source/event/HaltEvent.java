package io.lakereplay.flink.source.event;

/**
 * Stops a reader from emitting, because the job is about to fail at a checkpoint or to be stopped.
 */
public record HaltEvent() implements EnumeratorEvent {}
