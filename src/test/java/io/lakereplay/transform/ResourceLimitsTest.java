package io.lakereplay.transform;

import static io.lakereplay.config.RuleSpec.RegexEngine.ONIGURUMA;
import static io.lakereplay.config.RuleSpec.RegexEngine.PCRE2;
import static io.lakereplay.config.RuleSpec.RegexEngine.POSIX;
import static io.lakereplay.transform.Rules.createFunction;
import static io.lakereplay.transform.Rules.createSearchReplace;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakereplay.config.RuleSpec;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ResourceLimitsTest {
  private static final String NUMBERS = "[" + "1,".repeat(3000) + "1]";

  /** The rules run concurrently, because each takes the whole timeout. */
  @Test
  void testTimeoutIsRuleErrorAndNextRecordSucceeds() throws Exception {
    List<RuleSpec> rules =
        List.of(
            createSearchReplace(PCRE2, "s", "^(a|aa)+$", ""),
            createSearchReplace(ONIGURUMA, "s", "^(a|\\w)*\\1$", ""),
            createSearchReplace(POSIX, "s", "((a|aa)+)(b)\\3|(a|aa)+$", ""),
            createFunction("test(.s, \"^(.*a){40}$\")"),
            createFunction("split(.s, \"(.*a){40}$\")"),
            createFunction("def f(n) if ($n > 0) f($n - 1) + f($n - 1) else 1  f(size(.s))"));
    ExecutorService executor = Executors.newCachedThreadPool();
    try {
      for (Future<String> error :
          executor.invokeAll(rules.stream().map(ResourceLimitsTest::createTimeoutTask).toList())) {
        assertThat(error.get()).contains("ran for more than 2 s");
      }
    } finally {
      executor.shutdown();
    }
  }

  private static Callable<String> createTimeoutTask(RuleSpec rule) {
    return () -> {
      DryRunEvaluator evaluator = Rules.createEvaluator(rule);
      String error =
          evaluator.apply(Rules.createRecord("{\"s\":\"" + "a".repeat(80) + "!\"}")).error();
      assertThat(evaluator.apply(Rules.createRecord("{\"s\":\"aa\"}")).error()).isNull();
      return error == null ? "no error from " + rule : error;
    };
  }

  @Test
  void testInfiniteRecursionIsRuleError() {
    assertThat(Rules.getRuleError("{}", createFunction("def f(x) f($x)  f(.)")))
        .contains("recurses too deeply");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\"x\" * 2000000000",
        "def f(s) f($s + $s)  f(\"x\")",
        "def f(a) f([$a, $a])  f(\"x\" * 1000)",
        "def f(a) f($a + $a)  f(.)",
        "let big = \"x\" * 1000000  [for (.) $big[1:]]",
        "join(., \"x\" * 1000000)",
        "replace(\"x\" * 1000000, \"x\", \"x\" * 1000000)"
      })
  void testOversizedResultIsRuleError(String jslt) {
    assertThat(Rules.getRuleError(NUMBERS, createFunction(jslt)))
        .containsAnyOf("128 MiB", "more than 2 s");
  }

  @Test
  void testLongTextDoesNotTimeOut() {
    String text = "ab ".repeat(30_000);
    assertThat(Rules.applyRules(text, createSearchReplace(PCRE2, "value", "^(a|b| )*$", "ok")))
        .isEqualTo("ok");
    assertThat(
            Rules.applyRules(text + "!", createSearchReplace(POSIX, "value", "^([a-z]+ ?)+$", "")))
        .endsWith("!");
  }
}
