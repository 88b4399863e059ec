package io.lakereplay.kafka;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An existing destination topic.
 *
 * @param topicId the all-zero id on a broker before 2.8
 * @param endOffsets null if the user may not read them
 */
public record TopicMetadata(
    String topicId,
    int partitionCount,
    boolean writable,
    TopicSettings settings,
    @Nullable Map<Integer, Long> endOffsets,
    boolean mayContainRecords) {}
