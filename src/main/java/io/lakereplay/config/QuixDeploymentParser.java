package io.lakereplay.config;

import static java.util.stream.Collectors.joining;

import io.lakereplay.config.YamlNode.Mapping;
import io.lakereplay.config.YamlNode.Scalar;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Finds the replay in a Quix file, and converts its settings to those of a plain job file. */
final class QuixDeploymentParser {
  static final String KEY = "deployments";
  static final String APPLICATION = "DataLake.Replay";
  static final String CONFIGURATION = "configuration";
  static final List<String> FILE_KEYS = List.of(KEY, "metadata", "topics");
  static final List<String> DEPLOYMENT_KEYS =
      List.of(
          JobOption.NAME.getKey(),
          JobOption.RESOURCES.getKey(),
          CONFIGURATION,
          "application",
          "version",
          "deploymentType",
          "desiredStatus",
          "disabled",
          "description",
          "group",
          "state",
          "network",
          "publicAccess",
          "plugin");

  private QuixDeploymentParser() {}

  static Mapping extractSettings(
      Mapping file, String origin, @Nullable String requestedName, List<ConfigError> errors) {
    ConfigValue list =
        rejectUnknownKeys(new ConfigSection("", file, file.line(), errors), FILE_KEYS).get(KEY);
    List<Mapping> replays = new ArrayList<>();
    for (ConfigValue item : list.getItems()) {
      if (item.getNode() instanceof Mapping candidate
          && getText(candidate, "application").strip().equalsIgnoreCase(APPLICATION)) {
        replays.add(candidate);
      }
    }
    if (replays.isEmpty()) {
      throw new InvalidJobConfigException(
          origin, list.line, "no deployment has `application: " + APPLICATION + "`");
    }
    Mapping replay =
        replays.size() == 1
            ? replays.get(0)
            : selectDeployment(replays, requestedName, origin, list.line);
    ConfigSection deployment =
        rejectUnknownKeys(new ConfigSection("", replay, replay.line(), errors), DEPLOYMENT_KEYS);
    ConfigValue configuration = deployment.get(CONFIGURATION);
    Mapping settings = new Mapping(List.of(), configuration.line);
    if (configuration.getNode() instanceof Mapping mapping) {
      settings = new Mapping(mapping.entries(), configuration.line);
    } else if (configuration.isSet()) {
      configuration.reject("takes `name: value` lines, indented below it");
    }
    List<YamlNode.Entry> entries = new ArrayList<>();
    replay.entries().stream()
        .filter(
            entry ->
                entry.key().equals(JobOption.NAME.getKey())
                    || entry.key().equals(JobOption.RESOURCES.getKey()))
        .forEach(entries::add);
    entries.addAll(settings.entries());
    return new Mapping(List.copyOf(entries), settings.line());
  }

  /** A setting that is indented too little must not be ignored: it may be a masking rule. */
  private static ConfigSection rejectUnknownKeys(ConfigSection section, List<String> knownKeys) {
    List<String> allowed = new ArrayList<>(knownKeys);
    for (String key : section.getKeys()) {
      if (!knownKeys.contains(key) && JobOption.findOption(key) != null) {
        section.get(key).reject("belongs below the deployment's configuration:; indent it further");
        allowed.add(key);
      }
    }
    return section.rejectUnknownKeys(allowed);
  }

  private static Mapping selectDeployment(
      List<Mapping> replays, @Nullable String requestedName, String origin, int line) {
    List<Mapping> matches = replays.stream().filter(r -> getName(r).equals(requestedName)).toList();
    if (matches.isEmpty() && requestedName != null) {
      matches =
          replays.stream()
              .filter(r -> normalizeName(getName(r)).equals(normalizeName(requestedName)))
              .toList();
    }
    if (matches.size() == 1) {
      return matches.get(0);
    }
    String names =
        replays.stream()
            .map(r -> ConfigErrorFormatter.formatValue(getName(r)))
            .collect(joining(", "));
    String cause =
        requestedName == null
            ? "the file has " + replays.size() + " replays"
            : (matches.isEmpty() ? "no replay is named " : "several replays are named ")
                + ConfigErrorFormatter.formatValue(requestedName);
    throw new InvalidJobConfigException(origin, line, cause + "; select one with --name: " + names);
  }

  private static String normalizeName(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}]", "");
  }

  private static String getName(Mapping deployment) {
    return getText(deployment, JobOption.NAME.getKey());
  }

  private static String getText(Mapping deployment, String key) {
    return deployment.get(key) instanceof Scalar scalar ? scalar.text() : "";
  }
}
