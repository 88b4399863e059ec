package io.lakereplay.flink.source.event;

import io.lakereplay.pacing.ActivityInterval;
import java.util.List;
import org.apache.kafka.common.TopicPartition;

/** The event times that a split has just prefetched, and whether it has been read to its end. */
public record ActivityEvent(
    TopicPartition split, List<ActivityInterval> intervals, boolean finished)
    implements ReaderEvent {}
