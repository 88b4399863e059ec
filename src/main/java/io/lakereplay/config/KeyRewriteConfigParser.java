package io.lakereplay.config;

import io.lakereplay.config.TransformConfig.KeyRewrite;
import io.lakereplay.config.YamlNode.Scalar;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Collects key rewrite pairs from {@code keyRewrite}, {@code environment} and the process. */
final class KeyRewriteConfigParser {
  private static final String MATCH = "matchPattern";
  private static final String REWRITE = "rewritePattern";
  static final List<String> PAIR_KEYS = List.of(MATCH, REWRITE);

  /** Shells cannot export a name with a hyphen, so an underscore is accepted too. */
  private static final Pattern STREAMX =
      Pattern.compile(
          "STREAMX_INBOXES_KEY[-_]REGEX[-_]REWRITE_PATTERNS_(.+)_(MATCH|REWRITE)[-_]PATTERN");

  private KeyRewriteConfigParser() {}

  static List<KeyRewrite> parseKeyRewrites(
      ConfigSection job, Map<String, String> processEnvironment, List<ConfigError> errors) {
    Map<String, Map<String, ConfigValue>> pairs = new TreeMap<>();
    ConfigSection byId = job.get(JobOption.KEY_REWRITE).toSection();
    for (String id : byId.getKeys()) {
      ConfigSection pair = byId.get(id).toSection().rejectUnknownKeys(PAIR_KEYS);
      pairs.put(id, new TreeMap<>(Map.of(MATCH, pair.get(MATCH), REWRITE, pair.get(REWRITE))));
    }
    ConfigSection environment = job.get(JobOption.ENVIRONMENT).toSection();
    for (String name : environment.getKeys()) {
      if (!addStreamxVariable(pairs, name, environment.get(name))) {
        environment
            .get(name)
            .reject(
                "is unknown; the only names here are"
                    + " STREAMX_INBOXES_KEY-REGEX-REWRITE_PATTERNS_<ID>_MATCH-PATTERN and"
                    + " ..._REWRITE-PATTERN");
      }
    }
    processEnvironment.forEach(
        (name, text) -> {
          if (name.startsWith("STREAMX_")) {
            Scalar value = new Scalar(text, false, false, 0);
            addStreamxVariable(
                pairs, name, new ConfigValue("the environment variable " + name, value, 0, errors));
          }
        });
    List<KeyRewrite> rewrites = new ArrayList<>();
    pairs.forEach((id, pair) -> addValidatedPair(id, pair, rewrites));
    return List.copyOf(rewrites);
  }

  private static boolean addStreamxVariable(
      Map<String, Map<String, ConfigValue>> pairs, String name, ConfigValue patternValue) {
    Matcher streamx = STREAMX.matcher(name);
    if (!streamx.matches()) {
      return false;
    }
    String part = streamx.group(2).toLowerCase(Locale.ROOT) + "Pattern";
    ConfigValue first =
        pairs
            .computeIfAbsent(streamx.group(1), id -> new TreeMap<>())
            .putIfAbsent(part, patternValue);
    if (first != null && !Objects.equals(first.getTextOrEmpty(), patternValue.getTextOrEmpty())) {
      first.reject("is also given, differently, by " + patternValue.name + "; keep one");
    }
    return true;
  }

  private static void addValidatedPair(
      String id, Map<String, ConfigValue> pair, List<KeyRewrite> rewrites) {
    ConfigValue match = pair.get(MATCH);
    ConfigValue rewrite = pair.get(REWRITE);
    if (match == null || rewrite == null) {
      String other = match == null ? "MATCH" : "REWRITE";
      pair.values()
          .forEach(
              patternValue ->
                  patternValue.reject("needs its ..._" + id + "_" + other + "-PATTERN"));
      return;
    }
    String pattern =
        match.rejectIfTruncated().requireValue("give the regex that keys must match").getText();
    String replacement = rewrite.rejectIfTruncated().getTextOrEmpty();
    if (replacement == null) {
      rewrite.requireValue("give the new key, or \"\" to delete the match");
    } else if (pattern != null) {
      rewrites.add(new KeyRewrite(id, pattern, replacement, match.line));
    }
  }
}
