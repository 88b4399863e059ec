package io.lakereplay.archive.writer;

import java.io.Serializable;
import java.util.List;

/**
 * Where and how a recording's files are written.
 *
 * @param lake an absolute path or a URI
 * @param topicDirectories the topic's directories in the lake; new files go into the first
 * @param rollBytes the buffered size at which a partition is flushed
 */
public record LakeWriterConfig(
    String lake, List<String> topicDirectories, boolean byKey, long rollBytes)
    implements Serializable {

  public String getOutputDirectory() {
    return topicDirectories.get(0);
  }
}
