package io.lakereplay.transform.jslt;

import static io.lakereplay.transform.json.JsonScanner.getByte;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.lakereplay.transform.json.JsonScanner;
import io.lakereplay.transform.json.JsonStrings;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** Builds JSLT's input with {@link JsonScanner}, so that all rules agree on what is valid JSON. */
final class TreeReader {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  /** Reading a longer integer takes quadratic time. */
  private static final int MAX_INTEGER_DIGITS = 1000;

  private final byte[] json;
  private int end;

  private TreeReader(byte[] json) {
    this.json = json;
  }

  /** Builds the members in {@code projection}, or all if it is null, and validates the rest. */
  static JsonNode readTree(byte[] json, @Nullable Projection projection) {
    TreeReader reader = new TreeReader(json);
    JsonNode tree = reader.readValue(JsonScanner.skipWhitespace(json, 0), 0, projection);
    JsonScanner.expectEnd(json, reader.end);
    return tree;
  }

  private JsonNode readValue(int start, int depth, @Nullable Projection projection) {
    int first = getByte(json, start);
    if (first == '{' || first == '[') {
      return first == '{' ? readObject(start, depth, projection) : readArray(start, depth);
    }
    end = JsonScanner.skipItem(json, start, depth);
    return switch (first) {
      case '"' -> NODES.textNode(JsonStrings.toString(json, start + 1, end - 1));
      case 't', 'f' -> NODES.booleanNode(first == 't');
      case 'n' -> NODES.nullNode();
      default -> parseNumber(new String(json, start, end - start, ISO_8859_1));
    };
  }

  private static JsonNode parseNumber(String text) {
    if (text.indexOf('.') >= 0
        || text.indexOf('e') >= 0
        || text.indexOf('E') >= 0
        || text.equals("-0")
        || text.length() > MAX_INTEGER_DIGITS) {
      return new ExactNumber(text);
    }
    if (text.length() > 18 && new BigInteger(text).bitLength() >= Long.SIZE) {
      return NODES.numberNode(new BigInteger(text));
    }
    return toIntegerNode(Long.parseLong(text));
  }

  /**
   * An int node if the value fits, because JSLT's contains() does not equate a long with its
   * literals.
   */
  static JsonNode toIntegerNode(long value) {
    return value == (int) value ? NODES.numberNode((int) value) : NODES.numberNode(value);
  }

  private JsonNode readObject(int start, int depth, @Nullable Projection projection) {
    ObjectNode object = NODES.objectNode();
    int i = JsonScanner.enterContainer(json, start, depth);
    while (getByte(json, i) != '}') {
      int nameEnd = JsonScanner.skipName(json, i);
      int value = JsonScanner.skipColon(json, nameEnd);
      Projection member;
      if (projection == null || projection.includesSubtree) {
        object.set(
            JsonStrings.toString(json, i + 1, nameEnd - 1), readValue(value, depth + 1, null));
      } else if ((member = projection.findMember(json, i + 1, nameEnd - 1)) != null) {
        object.set(member.name, readValue(value, depth + 1, member));
      } else {
        end = JsonScanner.skipItem(json, value, depth + 1);
      }
      i = JsonScanner.skipSeparator(json, end, '}');
    }
    end = i + 1;
    return object;
  }

  private JsonNode readArray(int start, int depth) {
    ArrayNode array = NODES.arrayNode();
    int i = JsonScanner.enterContainer(json, start, depth);
    while (getByte(json, i) != ']') {
      array.add(readValue(i, depth + 1, null));
      i = JsonScanner.skipSeparator(json, end, ']');
    }
    end = i + 1;
    return array;
  }
}
