package io.lakereplay.config;

import io.lakereplay.config.YamlNode.Entry;
import io.lakereplay.config.YamlNode.Mapping;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A mapping of settings in which no key is repeated. */
final class ConfigSection {
  private final String prefix;
  private final int line;
  private final List<ConfigError> errors;
  private final Map<String, Entry> entries = new LinkedHashMap<>();

  ConfigSection(String prefix, Mapping mapping, int line, List<ConfigError> errors) {
    this.prefix = prefix;
    this.line = line;
    this.errors = errors;
    for (Entry entry : mapping.entries()) {
      Entry first = entries.putIfAbsent(entry.key(), entry);
      if (first != null) {
        String firstLocation = first.line() > 0 ? ", first on line " + first.line() : "";
        addError(
            entry,
            prefix
                + ConfigErrorFormatter.formatKey(entry.key())
                + " is given twice"
                + firstLocation
                + "; keep one");
      }
    }
  }

  /** Adds an error for each key that is not in the list. */
  ConfigSection rejectUnknownKeys(List<String> knownKeys) {
    for (Entry entry : entries.values()) {
      if (!knownKeys.contains(entry.key())) {
        addError(entry, ConfigErrorFormatter.describeUnknownKey(prefix, entry.key(), knownKeys));
      }
    }
    return this;
  }

  Set<String> getKeys() {
    return entries.keySet();
  }

  ConfigValue get(ConfigOption<?> option) {
    return get(option.getKey());
  }

  ConfigValue get(String key) {
    Entry entry = entries.get(key);
    String name = prefix + ConfigErrorFormatter.formatKey(key);
    return entry == null
        ? new ConfigValue(name, null, line, errors)
        : new ConfigValue(name, entry.value(), entry.line(), errors);
  }

  private void addError(Entry entry, String message) {
    errors.add(new ConfigError(entry.line(), 0, message));
  }
}
