package io.lakereplay.cli;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.lakereplay.archive.catalog.LakeCatalog;
import io.lakereplay.archive.catalog.NameListFormatter;
import io.lakereplay.archive.catalog.TopicIndex;
import io.lakereplay.client.definition.JobConfigSource;
import io.lakereplay.config.RawJobConfig;
import io.lakereplay.config.ScanConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "ls",
    description = "List a lake's topics, or one topic's partitions, keys, time range and density.",
    footer = {
      "  lake-replay ls --lake ./lake",
      "  lake-replay ls --lake s3://archive/lake orders --json",
      "  lake-replay ls --job job.yaml"
    })
final class LsCommand implements Callable<Integer> {
  private static final int PROGRESS_INTERVAL_FILES = 5000;

  @Parameters(paramLabel = "TOPIC", arity = "0..1", description = "The topic to describe.")
  private @Nullable String topic;

  @Option(names = "--topic", hidden = true)
  private @Nullable String topicFlag;

  @Option(
      names = "--lake",
      paramLabel = "URI",
      order = 1,
      description = "The lake: a directory, a file, or a URI such as s3://bucket/lake.")
  private @Nullable String lake;

  @Option(
      names = "--workspace",
      paramLabel = "NAME",
      order = 2,
      description = "Required if several workspaces hold the topic.")
  private @Nullable String workspace;

  @Option(
      names = "--keys",
      paramLabel = "N",
      order = 3,
      description = "How many keys to show (default: 20; --json has all).")
  private int maxKeyCount = 20;

  @Option(
      names = "--job",
      paramLabel = "FILE",
      order = 4,
      description = "Take the lake, its settings and the topic from this job file.")
  private @Nullable Path jobFile;

  @Mixin private CommonOptions options = new CommonOptions();

  private record TopicEntry(
      @JsonProperty("workspace") String workspace, @JsonProperty("topic") String topic) {}

  private record TopicListing(
      @JsonProperty("lake") String lake, @JsonProperty("topics") List<TopicEntry> topics) {}

  @Override
  public Integer call() throws IOException {
    Map<String, String> settings = new LinkedHashMap<>(options.getOverrides());
    JobOptions.putIfNotNull(settings, "lake", lake);
    JobOptions.putIfNotNull(settings, "sourceWorkspaceId", workspace);
    JobOptions.putIfNotNull(settings, "sourceTopic", topic == null ? topicFlag : topic);
    JobConfigSource configSource = JobConfigSource.ofFile(jobFile, null, settings);
    RawJobConfig rawConfig = configSource.read();
    String location = rawConfig.toLake(System.getenv());
    CommonOptions.initializeFileSystems(configSource);
    try (ProgressBar bar = new ProgressBar()) {
      LakeCatalog catalog =
          LakeCatalog.open(
              location, rawConfig.toSourceFormat(), listedCount -> showProgress(bar, listedCount));
      if (rawConfig.getSourceTopic() == null) {
        bar.close();
        printTopics(location, catalog);
      } else {
        ScanConfig scanConfig = rawConfig.toScanConfig(System.getenv());
        TopicIndex index = catalog.getTopicIndex(scanConfig.workspace(), scanConfig.topic());
        bar.close();
        TopicReport.of(location, index).print(options.json, maxKeyCount);
      }
    }
    return 0;
  }

  private static void showProgress(ProgressBar bar, long listedCount) {
    if (listedCount % PROGRESS_INTERVAL_FILES == 0) {
      bar.onStep("listed " + UnitFormatter.formatCount(listedCount, "file"));
    }
  }

  private void printTopics(String location, LakeCatalog catalog) throws IOException {
    List<TopicEntry> topics =
        catalog.listTopics().stream()
            .filter(entry -> workspace == null || entry.workspace().equals(workspace))
            .map(entry -> new TopicEntry(entry.workspace(), entry.name()))
            .toList();
    if (options.json) {
      ConsoleOutput.printJson(new TopicListing(location, topics));
      return;
    }
    List<List<String>> rows = new ArrayList<>(List.of(List.of("WORKSPACE", "TOPIC")));
    for (TopicEntry entry : topics) {
      String workspaceName =
          entry.workspace().isEmpty() ? "-" : NameListFormatter.toPrintable(entry.workspace());
      rows.add(List.of(workspaceName, NameListFormatter.toPrintable(entry.topic())));
    }
    ConsoleOutput.printTable("", rows);
  }
}
