package io.lakereplay.transform.regex;

import static io.lakereplay.transform.Rules.createSearchReplace;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.config.ConfigError;
import io.lakereplay.config.RuleSpec;
import io.lakereplay.config.RuleSpec.RegexEngine;
import io.lakereplay.config.TransformConfig;
import io.lakereplay.transform.Rules;
import io.lakereplay.transform.TransformationChain;
import io.lakereplay.transform.common.Utf8;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SearchReplaceTest {

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ; ",
      quoteCharacter = '`',
      textBlock =
          """
          n            ; 4      ; 5     ; {"n":42}                   ; {"n":52}
          n            ; 4      ; x     ; {"n":42}                   ; {"n":"x2"}
          n            ; ^      ; 0     ; {"n":42}                   ; {"n":"042"}
          n            ; true   ; yes   ; {"n":true}                 ; {"n":"yes"}
          n            ; .*     ; x     ; {"n":null,"m":"a"}         ; {"n":null,"m":"a"}
          a.b          ; x      ; y     ; {"a.b":"x","a":{"b":"x"}}  ; {"a.b":"y","a":{"b":"x"}}
          value.a[*].b ; x      ; "\\$  ; {"a":[{"b":"x"}]}          ; {"a":[{"b":"\\"\\\\$"}]}
          s            ; (.)/   ; %1%1  ; {"s":"\\u00e9\\/\\t"}      ; {"s":"\\u00e9\\u00e9\\t"}
          s            ; x*     ; -     ; {"s":"é😀"}                ; {"s":"-é-😀-"}
          s            ; ^.     ; -     ; {"s":"ab","t":"ab"}        ; {"s":"-b","t":"ab"}
          value        ; \\ba   ; -     ; aa a                       ; -a -
          """)
  void testReplacesInEveryDialect(
      String key, String regex, String replacement, String before, String after) {
    for (RegexEngine engine : RegexEngine.values()) {
      assertThat(Rules.applyRules(before, createSearchReplace(engine, key, regex, replacement)))
          .as("%s", engine)
          .isEqualTo(after);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ; ",
      textBlock =
          """
          POSIX     ; a\\d+     ; x    ; 2 ; [0-9]
          GNU       ; a+?       ; x    ; 3 ; lazy
          POSIX     ; (?:a)     ; x    ; 1 ; PCRE2
          POSIX     ; a$\\s     ; x    ; 3 ; GNU
          PCRE2     ; a(b       ; x    ; 2 ; never closed
          PCRE2     ; (?<=a+)b  ; x    ; 0 ; fixed length
          PCRE2     ; (a*)*     ; %1   ; 5 ; Capture around
          PCRE2     ; a         ; 100% ; 4 ; %%
          PCRE2     ; a         ; a%2  ; 2 ; no group 2
          ONIGURUMA ; (?s).     ; x    ; 1 ; flag s
          ONIGURUMA ; (?<a>.)(.) ; %2  ; 1 ; captures 1
          """)
  void testRejectsUnsupportedSyntax(
      RegexEngine engine, String regex, String replacement, int column, String hint) {
    ConfigError error = Rules.getCompileError(createSearchReplace(engine, "s", regex, replacement));
    assertThat(error.message()).contains(hint);
    assertThat(error.column()).isEqualTo(column);
  }

  @Test
  void testLongAlternationCompilesAndOversizedRegexIsRejected() {
    String words = IntStream.range(1000, 4000).mapToObj(n -> "w" + n).collect(joining("|"));
    assertThat(
            Rules.applyRules(
                "a w3999", createSearchReplace(RegexEngine.PCRE2, "value", words, "x")))
        .isEqualTo("a x");
    assertThat(
            Rules.getCompileError(
                    createSearchReplace(RegexEngine.PCRE2, "s", "\\pL".repeat(5000), ""))
                .message())
        .contains("too large");
  }

  @Test
  void testWildcardPathWithoutRootIsRejected() {
    assertThat(
            Rules.getCompileError(createSearchReplace(RegexEngine.PCRE2, "cards[*].no", "1", "x"))
                .message())
        .contains("value.cards[*]");
  }

  @Test
  void testAmbiguousTreGroupsAreRuleError() {
    assertThat(
            Rules.getRuleError(
                "abc", createSearchReplace(RegexEngine.TRE, "value", "(a|ab)(.*)", "%1")))
        .contains("several ways");
  }

  @ParameterizedTest
  @EnumSource
  void testRandomRegexIsRejectedOrProducesValidUtf8(RegexEngine engine) {
    List<String> parts =
        List.of(
            ("a é 😀 . ( ( ) ) [ ] ^ $ \\ | * + ? { } {2} 1 , - : < > = ! (? (?<n> (?: (?<= (?i) \\1 \\k"
                    + " \\g \\p \\x \\Q \\E \\K \\b \\G \\X \\R \\< && [: :] % ' # (?R) (?x)")
                .split(" ", 0));
    Random random = new Random(engine.name().hashCode());
    for (int i = 0; i < Integer.getInteger("regexes", 600) * 5; i++) {
      StringBuilder regex = new StringBuilder();
      random.ints(1 + random.nextInt(7), 0, parts.size()).forEach(p -> regex.append(parts.get(p)));
      RuleSpec rule =
          createSearchReplace(engine, "value", regex.toString(), i % 2 == 0 ? "%0" : "<%1>");
      try {
        if (TransformationChain.findCompileErrors(
                Rules.createConfig(TransformConfig.OnError.PASS, rule))
            .isEmpty()) {
          byte[] after =
              Rules.createEvaluator(Rules.createConfig(TransformConfig.OnError.PASS, rule))
                  .apply(Rules.createRecord("aéa😀 1-\n"))
                  .after()
                  .value();
          assertThat(Utf8.isValid(after)).isTrue();
        }
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError(regex.toString(), e);
      }
    }
  }
}
