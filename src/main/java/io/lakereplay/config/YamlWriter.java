package io.lakereplay.config;

import io.lakereplay.config.YamlNode.Mapping;
import io.lakereplay.config.YamlNode.Scalar;
import io.lakereplay.config.YamlNode.Sequence;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.emitter.Emitter;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.serializer.Serializer;

/** {@link YamlNode}s to text that {@link YamlReader} reads back as the same values. */
final class YamlWriter {
  private YamlWriter() {}

  static String write(YamlNode value) {
    DumperOptions options = new DumperOptions();
    options.setSplitLines(false);
    options.setIndicatorIndent(2);
    options.setIndentWithIndicator(true);
    StringWriter text = new StringWriter();
    Serializer serializer =
        new Serializer(
            new Emitter(text, options), YamlReader.createUntypedResolver(), options, null);
    try {
      serializer.open();
      serializer.serialize(toNode(value));
      serializer.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static Node toNode(YamlNode value) {
    if (value instanceof Scalar scalar) {
      return scalar.isNull()
          ? toScalarNode("null", true)
          : toScalarNode(
              scalar.text(),
              scalar.plain() || scalar.text().matches("(?!(?i:null)$)[A-Za-z][\\w./ -]*+"));
    }
    if (value instanceof Sequence sequence) {
      return new SequenceNode(
          Tag.SEQ, sequence.items().stream().map(YamlWriter::toNode).toList(), FlowStyle.BLOCK);
    }
    return new MappingNode(
        Tag.MAP,
        ((Mapping) value)
            .entries().stream()
                .map(entry -> new NodeTuple(toScalarNode(entry.key(), true), toNode(entry.value())))
                .toList(),
        FlowStyle.BLOCK);
  }

  /** The emitter itself adds quotes where the requested style cannot hold the text. */
  private static Node toScalarNode(String text, boolean plain) {
    if (text.contains("\n") && !text.endsWith("\n\n") && text.matches("[!-~][ -~\\n]*+")) {
      return new ScalarNode(Tag.STR, text, null, null, ScalarStyle.LITERAL);
    }
    boolean needsEscapes =
        text.chars().anyMatch(c -> Character.isISOControl(c) || c == 0x2028 || c == 0x2029);
    ScalarStyle quoteStyle = needsEscapes ? ScalarStyle.DOUBLE_QUOTED : ScalarStyle.SINGLE_QUOTED;
    return new ScalarNode(
        Tag.STR, text, null, null, plain && !needsEscapes ? ScalarStyle.PLAIN : quoteStyle);
  }
}
