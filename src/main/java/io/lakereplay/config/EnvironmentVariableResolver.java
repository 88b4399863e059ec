package io.lakereplay.config;

import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code ${VAR}} in a setting. A second dollar sign in front keeps it as text. */
record EnvironmentVariableResolver(Map<String, String> environment) {
  static final EnvironmentVariableResolver EMPTY = new EnvironmentVariableResolver(Map.of());

  private static final String NAME = "[A-Za-z_][A-Za-z0-9_]*+";
  private static final Pattern PLACEHOLDER =
      Pattern.compile("\\$\\$\\{|\\$\\{(?:(" + NAME + ")\\})?");
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{" + NAME + "\\}");

  /** Whether the text consists of variable references only. */
  static boolean hasOnlyReferences(String text) {
    return REFERENCE.matcher(text).replaceAll("").isBlank();
  }

  /** The setting's text with its variables expanded; null if it is unset. */
  @Nullable String expandVariables(ConfigValue setting) {
    String text = setting.getTextOrEmpty();
    return text == null
        ? null
        : PLACEHOLDER
            .matcher(text)
            .replaceAll(
                placeholder -> Matcher.quoteReplacement(resolvePlaceholder(placeholder, setting)));
  }

  private String resolvePlaceholder(MatchResult placeholder, ConfigValue setting) {
    if (placeholder.group().startsWith("$$")) {
      return "${";
    }
    String name = placeholder.group(1);
    if (name == null) {
      setting.reject("has a ${ that is not of the form ${NAME}; write $${ to keep it as text");
      return placeholder.group();
    }
    String value = environment.get(name);
    if (value == null || value.isEmpty()) {
      setting.reject(
          "needs the environment variable %s, which is %s"
              .formatted(name, value == null ? "not set" : "empty"));
      return placeholder.group();
    }
    return value;
  }

  @Override
  public String toString() {
    return "the environment";
  }
}
