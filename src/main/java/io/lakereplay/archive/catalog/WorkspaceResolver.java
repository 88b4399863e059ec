package io.lakereplay.archive.catalog;

import static io.lakereplay.archive.layout.StoragePaths.getParent;

import io.lakereplay.archive.layout.LakePathCodec;
import io.lakereplay.archive.layout.StoragePaths;
import io.lakereplay.fs.Storage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Groups {@code Topic=} directories by workspace. The workspace is the parent of {@code Raw}, or
 * else the whole prefix.
 */
final class WorkspaceResolver {
  private WorkspaceResolver() {}

  /** Returns each topic's directories. There are several if a workspace changed its prefix. */
  static Map<LakeCatalog.Topic, List<String>> groupByTopic(
      Storage storage, Set<String> topicDirectories) {
    Set<String> rawParents = new TreeSet<>();
    for (String directory : topicDirectories) {
      String prefix = getParent(storage.getLocation(directory));
      if (StoragePaths.getFileName(prefix).equalsIgnoreCase(LakePathCodec.DATA_DIRECTORY)) {
        rawParents.add(getParent(prefix));
      }
    }
    Map<String, String> workspaceLocations = new LinkedHashMap<>();
    for (String directory : topicDirectories) {
      String prefix = getParent(storage.getLocation(directory));
      if (!StoragePaths.getFileName(prefix).equals(LakePathCodec.INDEX_DIRECTORY)) {
        workspaceLocations.put(directory, resolveWorkspaceLocation(prefix, rawParents));
      }
    }
    Map<String, String> names =
        resolveWorkspaceNames(
            Set.copyOf(workspaceLocations.values()), storage.getLocation(""), rawParents);
    Map<LakeCatalog.Topic, List<String>> topics = new LinkedHashMap<>();
    workspaceLocations.forEach(
        (directory, workspaceLocation) -> {
          String name =
              StoragePaths.getFileName(storage.getLocation(directory))
                  .substring(LakePathCodec.TOPIC_PREFIX.length());
          LakeCatalog.Topic topic =
              new LakeCatalog.Topic(names.getOrDefault(workspaceLocation, workspaceLocation), name);
          topics.computeIfAbsent(topic, t -> new ArrayList<>()).add(directory);
        });
    return topics;
  }

  private static String resolveWorkspaceLocation(String prefix, Set<String> rawParents) {
    return rawParents.contains(getParent(prefix)) ? getParent(prefix) : prefix;
  }

  /**
   * Uses the directory's name if it is a unique parent of {@code Raw}, or else its relative path.
   */
  private static Map<String, String> resolveWorkspaceNames(
      Collection<String> workspaceLocations, String root, Set<String> rawParents) {
    Map<String, Integer> nameCounts = new HashMap<>();
    workspaceLocations.forEach(
        workspaceLocation ->
            nameCounts.merge(StoragePaths.getFileName(workspaceLocation), 1, Integer::sum));
    String base = root.endsWith("/") ? root : root + "/";
    Map<String, String> names = new HashMap<>();
    for (String workspaceLocation : workspaceLocations) {
      String directoryName = StoragePaths.getFileName(workspaceLocation);
      boolean unambiguous =
          rawParents.contains(workspaceLocation) && nameCounts.getOrDefault(directoryName, 0) == 1;
      names.put(
          workspaceLocation,
          unambiguous || !workspaceLocation.startsWith(base)
              ? directoryName
              : workspaceLocation.substring(base.length()));
    }
    return names;
  }
}
