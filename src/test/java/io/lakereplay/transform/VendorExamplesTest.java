package io.lakereplay.transform;

import static io.lakereplay.testing.TestLake.toBytes;
import static io.lakereplay.transform.Rules.applyRules;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.config.RuleSpec;
import io.lakereplay.config.RuleSpec.RegexEngine;
import io.lakereplay.record.ArchivedRecord;
import io.lakereplay.record.RecordHeader;
import io.lakereplay.testing.TestLake;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The rules that Quix, Calyptia and Sequin document give the results that they document. Sequin's
 * functions and StreamX's example are in docs/rules.md, and Quix's errors in {@link TextRulesTest}.
 */
class VendorExamplesTest {

  @Test
  void testQuixNestedJson() {
    String before =
        """
        {
          "user": {
            "name": "John Doe",
            "email": "john@old-domain.com",
            "age": 30,
            "address": {"street": "123 Main St", "city": "Boston", "zip": "02101"},
            "isActive": true
          },
          "apiUrl": "https://api.old.com/v1"
        }""";
    assertThat(
            applyRules(
                before,
                "AT value.user.email REPLACE TEXT @old-domain.com WITH @new-domain.com",
                "AT value.apiUrl REPLACE TEXT old WITH new",
                "AT value.user.age REPLACE TEXT 30 WITH 35",
                "AT value.user.name SET TO \"Jane Smith\"",
                "AT value.user.isActive SET TO false",
                "REMOVE value.user.address"))
        .isEqualTo(
            """
            {
              "user": {
                "name": "Jane Smith",
                "email": "john@new-domain.com",
                "age": 35,
                "isActive": false
              },
              "apiUrl": "https://api.new.com/v1"
            }""");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " | ",
      textBlock =
          """
          AT value.user.email SET TO test@example.com    | {} | {"user":{"email":"test@example.com"}}
          AT value.user.verified SET TO true             | {} | {"user":{"verified":true}}
          AT value.config.timeout SET TO 5000            | {} | {"config":{"timeout":5000}}
          AT value.c SET TO {"enabled":true,"timeout":5} | {} | {"c":{"enabled":true,"timeout":5}}
          AT value SET TO "new message content"          | {} | new message content
          AT value."user name" SET TO "John Doe"         | {} | {"user name":"John Doe"}
          AT value.user\\.name SET TO test               | {} | {"user.name":"test"}
          AT value.m SET TO "Welcome!\\n\\nReady."       | {} | {"m":"Welcome!\\n\\nReady."}
          AT value.p SET TO "C:\\\\Users\\\\file.txt"    | {} | {"p":"C:\\\\Users\\\\file.txt"}
          AT value.count REPLACE TEXT 100 WITH 200       | {"count":100} | {"count":200}
          """)
  void testQuixSingleRules(String rule, String before, String after) {
    assertThat(applyRules(before, rule)).isEqualTo(after);
  }

  @Test
  void testQuixHeadersKeysAndOrder() {
    ArchivedRecord before =
        TestLake.createRecord(
            0,
            0,
            0,
            "device-1",
            "{\"email\":\"john@old.com\"}",
            new RecordHeader("x-api-version", toBytes("v1")),
            new RecordHeader("x-debug", toBytes("1")));
    DryRunEvaluator evaluator =
        Rules.createEvaluator(
            "AT header.x-api-version REPLACE TEXT v1 WITH v2",
            "AT header.content-type SET TO application/json",
            "REMOVE header.x-debug",
            "AT key REPLACE TEXT device WITH sensor",
            "AT value.email REPLACE TEXT @old.com WITH @new.com",
            "AT value.email REPLACE TEXT john WITH jane");

    assertThat(MessageJson.formatJson(evaluator.apply(before).after()))
        .isEqualTo(
            """
            {"key":"sensor-1","value":"{\\"email\\":\\"jane@new.com\\"}",\
            "headers":[["x-api-version","v2"],["content-type","application/json"]]}""");
  }

  @ParameterizedTest
  @EnumSource
  void testCalyptiaExamples(RegexEngine engine) {
    RuleSpec basic = Rules.createSearchReplace(engine, "action", "purchase", "checkout");
    assertThat(applyRules("{\"user_id\":3,\"action\":\"purchase\"}", basic))
        .isEqualTo("{\"user_id\":3,\"action\":\"checkout\"}");
    assertThat(applyRules("{\"action\":\"click\"}", basic)).isEqualTo("{\"action\":\"click\"}");

    String regex = "Sign-on detected from user '(.*)' to server (.*).";
    assertThat(
            applyRules(
                "{\"event\":\"Sign-on detected from user 'Alice' to server 83ad48.\"}",
                Rules.createSearchReplace(engine, "event", regex, "login: %1 at %2")))
        .isEqualTo("{\"event\":\"login: Alice at 83ad48\"}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " | ",
      textBlock =
          """
          record              | {"id": 123, "address": {"city": "Anytown"}}
          record.id           | 123
          record.address.city | "Anytown"
          changes[1]          | 2
          changes.id          | null
          record.id.more      | null
          """)
  void testSequinPaths(String path, String after) {
    String message =
        """
        {"record": {"more": 1}, "changes": [1, 2], "record": {"id": 123, "address": {"city": "Anytown"}}}""";
    assertThat(applyRules(message, new RuleSpec.Path(path, 0))).isEqualTo(after);
  }
}
