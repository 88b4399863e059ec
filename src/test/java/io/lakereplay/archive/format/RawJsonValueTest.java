package io.lakereplay.archive.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RawJsonValueTest {
  private static final ObjectMapper MAPPER = new ObjectMapper();
  private static final int[] CODE_POINTS = "ab \"\\/\n\t\r\b\f\0u{}é€💀".codePoints().toArray();

  /** The documents span several of Jackson's input buffers. */
  @Property(tries = 40, seed = "1", shrinking = ShrinkingMode.OFF)
  void testValuesMatchJacksonTree(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    ObjectNode tree = MAPPER.createObjectNode();
    for (int i = 0; i < 300; i++) {
      tree.set(generateString(random), generateNode(random, 2));
    }
    ObjectWriter writer =
        random.nextBoolean() ? MAPPER.writer() : MAPPER.writerWithDefaultPrettyPrinter();
    if (random.nextBoolean()) {
      writer = writer.with(JsonWriteFeature.ESCAPE_NON_ASCII);
    }

    assertMatches(RawJsonValue.parse(writer.writeValueAsString(tree).getBytes(UTF_8)), tree);
  }

  @Test
  void testInvalidUtf8IsPreserved() {
    RawJsonValue value = RawJsonValue.parse("\"ÿ\\nþ\\/\"".getBytes(ISO_8859_1));

    assertThat(value.toBytes()).containsExactly(0xff, '\n', 0xfe, '/');
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "\"a",
        "\"a\\",
        "\"\\x\"",
        "[\"\\u12\"]",
        "{\"a\":\"\t\"}",
        "{\"a\":\"b}",
        "1 2"
      })
  void testInvalidJsonIsRejected(String json) {
    assertThat(RawJsonValue.parse(json.getBytes(UTF_8))).isNull();
  }

  private static void assertMatches(RawJsonValue actual, JsonNode expected) throws IOException {
    assertThat(MAPPER.readTree(actual.toJson())).isEqualTo(expected);
    if (actual.getMembers() instanceof Map<?, ?> fields) {
      assertThat(fields).hasSize(expected.size());
      for (Map.Entry<String, JsonNode> field : expected.properties()) {
        assertMatches((RawJsonValue) fields.get(field.getKey()), field.getValue());
      }
    } else if (actual.getMembers() instanceof List<?> elements) {
      assertThat(elements).hasSize(expected.size());
      for (int i = 0; i < expected.size(); i++) {
        assertMatches((RawJsonValue) elements.get(i), expected.get(i));
      }
    } else {
      assertThat(new String(actual.toBytes(), UTF_8)).isEqualTo(expected.asText());
    }
  }

  private static JsonNode generateNode(Random random, int maxDepth) {
    JsonNodeFactory nodes = JsonNodeFactory.instance;
    return switch (random.nextInt(maxDepth == 0 ? 4 : 6)) {
      case 0 -> nodes.textNode(generateString(random));
      case 1 -> nodes.numberNode(random.nextInt());
      case 2 -> nodes.booleanNode(random.nextBoolean());
      case 3 -> nodes.nullNode();
      case 4 -> nodes.objectNode().set(generateString(random), generateNode(random, maxDepth - 1));
      default -> {
        ArrayNode array = nodes.arrayNode();
        for (int i = random.nextInt(4); i > 0; i--) {
          array.add(generateNode(random, maxDepth - 1));
        }
        yield array;
      }
    };
  }

  private static String generateString(Random random) {
    StringBuilder text = new StringBuilder();
    random
        .ints(random.nextInt(30), 0, CODE_POINTS.length)
        .forEach(index -> text.appendCodePoint(CODE_POINTS[index]));
    return text.toString();
  }
}
