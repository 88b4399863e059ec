package io.lakereplay.config;

import static java.util.stream.Collectors.joining;

import io.lakereplay.config.YamlNode.Entry;
import io.lakereplay.config.YamlNode.Mapping;
import io.lakereplay.config.YamlNode.Scalar;
import io.lakereplay.config.YamlNode.Sequence;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/**
 * Text to {@link YamlNode}s. SnakeYAML's exceptions quote the line, which may hold a secret, so
 * none of them is propagated, not even as a cause.
 */
final class YamlReader {
  static final int MAX_CHARACTERS = 3 << 20;
  private static final int MAX_DEPTH = 32;
  private static final int MAX_VALUES = 1_000_000;

  /** The part of a SnakeYAML message that quotes the input. */
  private static final Pattern QUOTED_INPUT =
      Pattern.compile(
          "(?s)(,? but (found|got).*|\\. \\(Do not use.*|(?<=undefined alias|escape character|tag handle|allowed:).*"
              + "|(?<=found character|unexpected character found) .*?\\)?(?= that cannot|$))");

  /** Text copied from a web page has these, and YAML parses them as letters. */
  private static final Pattern NON_ASCII_SPACE = Pattern.compile("[\\p{Zs}\\p{Cf}&&[^ ]]");

  private final String origin;
  private final boolean hasLineNumbers;
  private final String text;
  private final int[] codePoints;
  private int valueCount;
  private long characterCount;

  private YamlReader(String text, String origin, boolean hasLineNumbers) {
    this.origin = origin;
    this.hasLineNumbers = hasLineNumbers;
    this.text = text;
    this.codePoints = text.codePoints().toArray();
  }

  static YamlNode parseDocument(String text, String origin) {
    if (text.length() > MAX_CHARACTERS) {
      throw new InvalidJobConfigException(origin, 1, "a job file may be at most 3 MiB long");
    }
    String normalized = text.replace("\r\n", "\n").replace('\r', '\n');
    String withoutBom = normalized.startsWith("\uFEFF") ? normalized.substring(1) : normalized;
    return new YamlReader(RuleQuotingPreprocessor.quoteRules(withoutBom), origin, true).parseText();
  }

  /** A value from outside the file, which has no lines. */
  static YamlNode parseFragment(String text, String key) {
    return new YamlReader(text, key, false).parseText();
  }

  /** Gives every scalar the same type, so that {@code 007} and {@code no} stay text. */
  static Resolver createUntypedResolver() {
    return new Resolver() {
      @Override
      protected void addImplicitResolvers() {}
    };
  }

  private YamlNode parseText() {
    LoaderOptions options = new LoaderOptions();
    options.setNestingDepthLimit(MAX_DEPTH);
    options.setCodePointLimit(Integer.MAX_VALUE);
    options.setMaxAliasesForCollections(Integer.MAX_VALUE);
    StreamReader reader = new StreamReader(text);
    try {
      Composer composer =
          new Composer(new ParserImpl(reader, options), createUntypedResolver(), options);
      YamlNode result = new Mapping(List.of(), 1);
      boolean found = false;
      while (composer.checkNode()) {
        YamlNode document = convertNode(composer.getNode(), 0);
        if (document.isUnset()) {
          continue;
        }
        if (found) {
          throw createError(
              document.line(), "a second YAML document starts here; keep one to a file");
        }
        result = document;
        found = true;
      }
      return result;
    } catch (MarkedYAMLException e) {
      throw createSyntaxError(e);
    } catch (ReaderException e) {
      int index = Math.max(0, text.indexOf(e.getCodePoint()));
      throw createError(
          (int) text.chars().limit(index).filter(c -> c == '\n').count() + 1,
          "YAML does not allow the character U+%04X; remove it, and save the file as UTF-8"
              .formatted(e.getCodePoint()));
    } catch (YAMLException e) {
      throw createDepthError(reader.getLine() + 1);
    } catch (IllegalArgumentException e) {
      throw createError(reader.getLine() + 1, "not valid YAML: an escape names no character");
    }
  }

  private InvalidJobConfigException createSyntaxError(MarkedYAMLException e) {
    String description = String.valueOf(e.getProblem());
    String context = String.valueOf(e.getContext());
    // An unclosed quote, or a key without a colon, is detected only on a later line.
    boolean isDetectedLater = context.contains("quoted scalar") || context.contains("simple key");
    Mark mark =
        isDetectedLater && e.getContextMark() != null ? e.getContextMark() : e.getProblemMark();
    String advice;
    Matcher nonAsciiSpace = NON_ASCII_SPACE.matcher(getLineAndPredecessor(mark.getLine()));
    if (nonAsciiSpace.find()) {
      advice =
          "Replace the invisible character U+%04X, here or on the line before, with a plain space."
              .formatted(nonAsciiSpace.group().codePointAt(0));
    } else if (description.contains("'`'")) {
      advice =
          "Remove the ``` lines of Markdown, or put a value that starts with ` in single quotes.";
    } else if (description.contains("TAB")) {
      advice = "Use spaces in place of tabs.";
    } else if (description.contains("escape")) {
      advice = "Use single quotes around text with backslashes.";
    } else if (context.contains("quoted scalar")) {
      advice = "Close the quote that opens here.";
    } else if (context.contains("simple key")) {
      advice = "Write a setting as `name: value`, with a space after the colon.";
    } else {
      advice =
          "Check the indentation and the line before. A whole rule or value needs single quotes"
              + " around it if it holds `: ` or ` #`, or starts with a symbol.";
    }
    return createError(
        mark.getLine() + 1,
        "not valid YAML at column %d: %s. %s"
            .formatted(
                mark.getColumn() + 1, QUOTED_INPUT.matcher(description).replaceAll(""), advice));
  }

  private String getLineAndPredecessor(int index) {
    return text.lines().limit(index + 1L).skip(Math.max(0, index - 1)).collect(joining("\n"));
  }

  private YamlNode convertNode(Node node, int depth) {
    int line = hasLineNumbers ? node.getStartMark().getLine() + 1 : 0;
    if (depth > MAX_DEPTH) {
      throw createDepthError(line);
    }
    if (++valueCount > MAX_VALUES || characterCount > 4L * MAX_CHARACTERS) {
      throw createError(
          line, "with its aliases expanded, the file is over 1,000,000 values or 12 MiB");
    }
    if (node instanceof ScalarNode scalar) {
      return convertScalar(scalar, line);
    }
    if (node instanceof SequenceNode sequence) {
      return new Sequence(
          sequence.getValue().stream().map(item -> convertNode(item, depth + 1)).toList(), line);
    }
    return convertMapping((MappingNode) node, depth, line);
  }

  private Scalar convertScalar(ScalarNode node, int line) {
    String value = node.getValue();
    characterCount += value.length();
    boolean isQuotedByPreprocessor = node.getTag().getValue().equals(RuleQuotingPreprocessor.TAG);
    boolean tagged =
        !isQuotedByPreprocessor && getCodePointAt(node.getStartMark().getIndex()) == '!';
    if (tagged && !node.getTag().startsWith(Tag.PREFIX)) {
      throw createError(
          line, "YAML reads a value that starts with ! as a tag; put it in single quotes");
    }
    if (node.getAnchor() != null && !text.contains("*" + node.getAnchor())) {
      throw createError(
          line, "YAML drops a word that starts with &; put the value in single quotes");
    }
    boolean plain =
        isQuotedByPreprocessor || (node.isPlain() && !(tagged && node.getTag().equals(Tag.STR)));
    String comment = plain ? getTrailingCommentStart(node) : "";
    boolean possiblyTruncated =
        !comment.isEmpty() && RuleQuotingPreprocessor.mayContinueIntoComment(value, comment);
    return new Scalar(value, plain, possiblyTruncated, line);
  }

  /** The first two characters of the comment on the node's last line, if there is one. */
  private String getTrailingCommentStart(Node node) {
    int index = node.getEndMark().getIndex();
    while (getCodePointAt(index) == ' ' || getCodePointAt(index) == '\t') {
      index++;
    }
    return getCodePointAt(index) == '#' ? "#" + Character.toString(getCodePointAt(index + 1)) : "";
  }

  private int getCodePointAt(int index) {
    return index < codePoints.length ? codePoints[index] : '\n';
  }

  private Mapping convertMapping(MappingNode node, int depth, int line) {
    List<Entry> entries = new ArrayList<>();
    List<YamlNode> merged = new ArrayList<>();
    for (NodeTuple tuple : node.getValue()) {
      YamlNode key = convertNode(tuple.getKeyNode(), depth + 1);
      YamlNode value = convertNode(tuple.getValueNode(), depth + 1);
      if (key instanceof Scalar name && name.plain() && name.text().equals("<<")) {
        merged.addAll(value instanceof Sequence sequence ? sequence.items() : List.of(value));
      } else {
        entries.add(new Entry(key instanceof Scalar name ? name.text() : "?", value, key.line()));
      }
    }
    Set<String> existingKeys = new HashSet<>();
    for (YamlNode source : merged) {
      if (!(source instanceof Mapping defaults)) {
        throw createError(source.line(), "`<<` merges mappings only");
      }
      entries
          .subList(existingKeys.size(), entries.size())
          .forEach(entry -> existingKeys.add(entry.key()));
      defaults.entries().stream()
          .filter(e -> !existingKeys.contains(e.key()))
          .forEach(entries::add);
    }
    return new Mapping(List.copyOf(entries), line);
  }

  private InvalidJobConfigException createDepthError(int line) {
    return createError(line, "values may be nested at most " + MAX_DEPTH + " deep");
  }

  private InvalidJobConfigException createError(int line, String message) {
    return hasLineNumbers
        ? new InvalidJobConfigException(origin, line, message)
        : new InvalidJobConfigException(origin, 0, origin + ": " + message);
  }
}
