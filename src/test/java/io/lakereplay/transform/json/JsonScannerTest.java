package io.lakereplay.transform.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.lakereplay.transform.RandomJson;
import io.lakereplay.transform.common.Utf8;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class JsonScannerTest {
  private static final JsonFactory JACKSON = new JsonFactory();
  private static final byte[] SIGNIFICANT_BYTES =
      "\"\\,:{}[]0123-+.eEutfn /\t\f\0\37\177".getBytes(UTF_8);

  @Property(tries = 30_000, seed = "1")
  void testAgreesWithJacksonOnCorruptDocuments(@ForAll long seed) {
    Random random = new Random(seed);
    byte[] json = new RandomJson(random, true).generateDocument().getBytes(UTF_8);
    for (int i = random.nextInt(3); i > 0; i--) {
      json[random.nextInt(json.length)] =
          random.nextInt(4) == 0
              ? (byte) random.nextInt()
              : SIGNIFICANT_BYTES[random.nextInt(SIGNIFICANT_BYTES.length)];
    }
    assertAgrees(random.nextInt(10) == 0 ? Arrays.copyOf(json, random.nextInt(json.length)) : json);
  }

  @Example
  void testAgreesWithJacksonOnEveryShortNumber() {
    String alphabet = "01-+.eE ";
    for (int code = 0; code < 1 << 15; code++) {
      StringBuilder text = new StringBuilder();
      Integer.toOctalString(code)
          .chars()
          .forEach(digit -> text.append(alphabet.charAt(digit - '0')));
      assertAgrees(text.toString().getBytes(UTF_8));
    }
  }

  @Example
  void testAgreesWithJdkOnUtf8Boundaries() {
    int[] boundaryBytes = {
      0x41, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xc1, 0xc2, 0xe0, 0xed, 0xf0, 0xf4, 0xf5
    };
    for (int code = 0; code < 1 << 16; code++) {
      byte[] text = new byte[4];
      for (int i = 0; i < 4; i++) {
        text[i] = (byte) boundaryBytes[(code >> (4 * i)) & 15];
      }
      boolean valid = Arrays.equals(new String(text, UTF_8).getBytes(UTF_8), text);
      assertThat(Utf8.isValid(text)).isEqualTo(valid);
      assertThat(JsonScanner.isValid(JsonStrings.quote(text))).isEqualTo(valid);
    }
  }

  @Example
  void testAgreesWithJacksonAtMaximumDepth() {
    for (int depth = JsonScanner.MAX_DEPTH; depth <= JsonScanner.MAX_DEPTH + 1; depth++) {
      assertAgrees(("[".repeat(depth) + "]".repeat(depth)).getBytes(UTF_8));
    }
  }

  private static void assertAgrees(byte[] json) {
    assertThat(JsonScanner.isValid(json))
        .as(() -> new String(json, UTF_8))
        .isEqualTo(isValidToJackson(json));
  }

  private static boolean isValidToJackson(byte[] json) {
    try (JsonParser parser = JACKSON.createParser(decodeStrictly(json))) {
      return parser.nextToken() != null && parser.skipChildren().nextToken() == null;
    } catch (IOException e) {
      return false;
    }
  }

  private static String decodeStrictly(byte[] bytes) throws CharacterCodingException {
    return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
  }
}
