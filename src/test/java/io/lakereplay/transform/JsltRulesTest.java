package io.lakereplay.transform;

import static io.lakereplay.transform.Rules.applyRules;
import static io.lakereplay.transform.Rules.createFilter;
import static io.lakereplay.transform.Rules.createFunction;
import static org.assertj.core.api.Assertions.assertThat;

import com.schibsted.spt.data.jslt.Parser;
import io.lakereplay.config.ConfigError;
import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.record.RecordHeader;
import io.lakereplay.testing.TestLake;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsltRulesTest {
  private static final String VALUE =
      """
      {"n": 7, "p": 1.5, "s": "Ab,c\\u00e9,,", "a b": 1, "list": [3, 1, 2], "none": null,
       "o": {"x": 1, "y": {"z": 2, "w": []}}}""";

  @ParameterizedTest
  @ValueSource(
      strings = {
        ".",
        ".\"a b\" + .\"\\u006e\"",
        "1 + .n * 2 / 7 * 3 - 4 * (.p + 1)",
        "\"-\" * 3 + .s[1 : 3]",
        "{\"o\": {\"y\": {\"z\": 0, * : .}, * : .}, * - s, list : .}",
        "{\"a\": .none, \"b\": .o.y.w, \"c\": [.none]}",
        "[.o.y.z, .o.\"x\", .list.x, .s.x, .o.y.w[0].x, size(.o.y)]",
        "[.o.x, .o | .y.z, [for (.o) .value.z]]",
        "let all = .  {\"n\": $all.n}",
        "let twice = .n * 2  [for (.list) let d = . + $twice  $d if (. > 1)]",
        "{for (.o) uppercase(.key) : .value if (.key != \"x\")}",
        "def fact(n) if ($n < 2) 1 else $n * fact($n - 1)  fact(.n) // a comment",
        ".o | [.x, .y.z] | .[0]",
        "if (.n > 1 and not(.none)) .list[-1] else [1, 2,]",
        "fallback(.none, .missing, get-key(.o, \"x\"))",
        "[split(.s, \",\"), split(.none, \",\"), join(.list, \"-\"), lowercase(.s)]",
        "[test(.s, \"b,\"), test(.none, \"\"), replace(.s, \"[a-z]\", \"$0\"), replace(.n, \"1\", \"\")]",
        "[parse-time(\"2024-07\", \"yyyy-MM\"), parse-time(.s, \"yyyy\", 0), parse-time(.none, \"y\")]",
        "[format-time(.p, \"HH:mm:ss.SSS\", \"Asia/Tokyo\"), format-time(.none, \"y\")]",
        "capture(.s, \"(?<u>[A-Z])(?<a>x)?\")",
        "[string(.o), string(.none), to-json(.s), from-json(\"[1]\"), from-json(\"{\", 0)]",
        "[contains(.n, [7]), contains(.p, [1.5]), mod(.n, 4), uuid(1, 2), sum(.list)]"
      })
  void testResultEqualsUninstrumentedJslt(String jslt) {
    assertThat(applyRules(VALUE, createFunction(jslt)))
        .isEqualTo(Parser.compileString(jslt).apply(TreeModel.parseJson(VALUE)).toString());
  }

  @Test
  void testCopiedNumbersAndStringsStayExact() {
    String value =
        "[3.60,1E3,-0,1e400,9007199254740993,123456789012345678901234567890,\"\\ud800😀\\u0000\"]";
    assertThat(applyRules(value, createFunction("."))).isEqualTo(value);
    assertThat(applyRules(value, createFunction("from-json(to-json(.[0 : 6]))")))
        .isEqualTo(value.substring(0, value.indexOf(",\"")) + "]");
  }

  @Test
  void testVariablesReflectEarlierRules() {
    ArchivedRecord record =
        TestLake.createRecord(
            3,
            7,
            9,
            "k",
            "{}",
            new RecordHeader("h", null),
            new RecordHeader("b", new byte[] {(byte) 0xff}));
    DryRunEvaluator evaluator =
        Rules.createEvaluator(
            "AT key SET TO q",
            createFunction("[$key, $headers, $topic, $partition, $offset, $timestamp]"));
    assertThat(Rules.toText(evaluator.apply(record).after().value()))
        .isEqualTo("[\"q\",{\"h\":null,\"b\":{\"base64\":\"/w==\"}},\"orders\",3,7,9]");
  }

  @Test
  void testTimeFunctionsIgnoreLocaleAndCurrentDate() {
    String jslt = "format-time(parse-time(., \"d MMM yy\"), \"EEE d MMMM yyyy\")";
    Locale before = Locale.getDefault(Locale.Category.FORMAT);
    Locale.setDefault(Locale.Category.FORMAT, Locale.FRANCE);
    try {
      assertThat(applyRules("\"1 Dec 44\"", createFunction(jslt)))
          .isEqualTo("\"Fri 1 December 1944\"");
    } finally {
      Locale.setDefault(Locale.Category.FORMAT, before);
    }
  }

  @Test
  void testFilterParsesValueOnlyIfItReadsIt() {
    assertThat(applyRules("not JSON", createFilter("$key == \"k\" and $headers.x == null")))
        .isEqualTo("not JSON");
    assertThat(Rules.getRuleError("{\"a\":1,\"b\":?}", createFilter(".a == 1")))
        .contains("not valid JSON");
  }

  @Test
  void testRandomAndNowAreDeterministicPerRecord() {
    String jslt = "[now(), random(), uuid(), uuid()]";
    String first = applyRules("{}", createFunction(jslt));
    DryRunEvaluator evaluator = Rules.createEvaluator(createFunction(jslt));

    String other =
        Rules.toText(evaluator.apply(TestLake.createRecord(3, 8, 0, "k", "{}")).after().value());

    assertThat(Rules.toText(evaluator.apply(Rules.createRecord("{}")).after().value()))
        .isEqualTo(first);
    assertThat(TreeModel.parseJson(first)).doesNotHaveDuplicates();
    assertThat(TreeModel.parseJson(first).get(0).asLong()).isEqualTo(Rules.RUN_START / 1000);
    assertThat(other).doesNotContain(TreeModel.parseJson(first).get(2).asText());
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " | ",
      quoteCharacter = '`',
      textBlock =
          """
          number(.s)                 | number() does not accept these arguments (string)
          .s - 1                     | not a number (line 1, column 1
          .o * 2                     | * does not accept these arguments (object, number)
          .s < 1                     | compares
          [for (.s) .]               | loops over
          {for (.o) [.value] : 1}    | not a string
          {.s : 1, .s : 2}           | same key twice
          .s[99]                     | past the end
          from-json(.s)              | not valid JSON
          parse-time(.s, "yyyy")     | parse-time()
          test("x", .s + "(")        | test()
          error(.s)                  | error(...)
          error("no id")             | error("no id")
          size(.s) / 0               | divides by 0
          size(.s) / 0.0             | cannot represent
          """)
  void testErrorNamesCauseWithoutData(String jslt, String cause) {
    assertThat(
            Rules.getRuleError(
                "{\"s\":\"PRIVATE\",\"o\":{\"k\":\"PRIVATE\"}}", createFunction(jslt)))
        .contains(cause)
        .doesNotContain("PRIVATE");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " | ",
      quoteCharacter = '`',
      textBlock =
          """
          .a[0:2]                   | 4 | spaces
          .a = 1                    | 4 | write ==
          .a == 'x'                 | 7 | double quotes
          {"a": .a                  | 9 | ends too early
          .a + $keys                | 6 | $key,
          .a + nope(.b)             | 6 | No such function
          import "/etc/x" as x  1   | 1 | cannot import
          test(.a, "(")             | 0 | regular expression
          1 / 0                     | 0 | zero
          """)
  void testSyntaxErrorReportsColumn(String jslt, int column, String hint) {
    ConfigError error = Rules.getCompileError(createFunction(jslt));
    assertThat(error.message()).contains(hint);
    assertThat(error.column()).isEqualTo(column);
  }
}
