package io.lakereplay.transform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakereplay.config.InvalidJobConfigException;
import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.record.RecordHeader;
import io.lakereplay.testing.TestLake;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Runs {@code cases.jsonl} from job settings to {@code preview --json}. Its regex results are those
 * of the real engines through lrexlib; the others are model-labelled.
 */
class CasesTest {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  @TestFactory
  Stream<DynamicTest> testCases() throws IOException {
    return JSON
        .readerFor(JsonNode.class)
        .<JsonNode>readValues(getClass().getResource("/rules/cases.jsonl"))
        .readAll()
        .stream()
        .map(testCase -> dynamicTest(testCase.get("name").asText(), () -> runCase(testCase)));
  }

  private static void runCase(JsonNode testCase) throws IOException {
    String job = testCase.get("job").toString();
    String expectedOutcome = testCase.path("expect").asText();
    if (expectedOutcome.equals("compile-error")) {
      assertThatThrownBy(() -> Rules.parseConfig(job))
          .isInstanceOf(InvalidJobConfigException.class);
      return;
    }
    JsonNode line =
        JSON.readTree(
            Rules.createEvaluator(Rules.parseConfig(job))
                .apply(toRecord(testCase.get("in")))
                .toJson());
    assertThat(line.get("before")).isEqualTo(testCase.get("in"));
    assertThat(line.has("error"))
        .as(line.toString())
        .isEqualTo(expectedOutcome.equals("rule-error"));
    JsonNode after = line.get("after");
    if (!expectedOutcome.isEmpty()) {
      assertThat(after.isNull()).isTrue();
    } else if (testCase.get("compare").asText().equals("bytes")) {
      assertThat(after).isEqualTo(testCase.get("out"));
    } else {
      assertThat(JSON.readTree(after.get("value").asText()))
          .isEqualTo(JSON.readTree(testCase.at("/out/value").asText()));
    }
  }

  private static ArchivedRecord toRecord(JsonNode json) {
    List<RecordHeader> headers = new ArrayList<>();
    json.get("headers")
        .forEach(h -> headers.add(new RecordHeader(h.get(0).asText(), toBytes(h.get(1)))));
    return new ArchivedRecord(
        0, 0, 1, toBytes(json.get("key")), toBytes(json.get("value")), headers);
  }

  private static byte[] toBytes(JsonNode json) {
    return json.isObject()
        ? Base64.getDecoder().decode(json.get("base64").asText())
        : TestLake.toBytes(json.textValue());
  }
}
