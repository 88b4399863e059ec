package io.lakereplay.transform.regex;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.lakereplay.common.ValidationException;
import io.lakereplay.config.RuleSpec;
import io.lakereplay.config.RuleSpec.RegexEngine;
import io.lakereplay.transform.DryRunEvaluator;
import io.lakereplay.transform.Rules;
import io.lakereplay.transform.regex.ReferenceEngine.Case;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every pattern that a dialect accepts must give the same result as its reference engine. */
class DialectsTest {
  private static final int RANDOM_REGEXES = Integer.getInteger("regexes", 600);
  private static final List<String> TEXTS =
      List.of(
          "",
          "aaab abc ABC abab aa",
          "integer in INT",
          "Ann.Lee+x@mail.example.com, bob@host.org",
          "10.0.12.255 2024-07 123 beef",
          "user 'Al' did \"a \\\" b\" (x (y)) a) a{x} a}",
          "a\nb\r\nc\n",
          "the the\tend\13\f\7\33 ]-w\\ _ a`a' &b [0]",
          "\n.*[(){|^$+?\\ .** a.",
          "éÉ жЖx 😀 Straße e\u0301 ٣\u00a0\u2028");

  @TempDir Path tempDirectory;

  private final List<Case> cases = new ArrayList<>();
  private final List<String> actualResults = new ArrayList<>();

  @ParameterizedTest
  @EnumSource
  void testAgreesWithReferenceOnEachConstruct(RegexEngine engine) throws Exception {
    char letter = engine == RegexEngine.POSIX ? 'X' : engine.name().charAt(0);
    List<String> rejected = new ArrayList<>();
    for (String line : IOUtils.resourceToString("/rules/regexes.txt", UTF_8).split("\n", 0)) {
      String[] parts = line.split(" ", 2);
      if (!parts[0].equals("#")
          && parts[0].indexOf(Character.toLowerCase(letter)) < 0
          && !(addCases(engine, parts[1], false, TEXTS) && addCases(engine, parts[1], true, TEXTS))
          && parts[0].indexOf(letter) >= 0) {
        rejected.add(parts[1]);
      }
    }
    assertAgreement(engine, i -> false, runReferenceEngine(engine));
    assertThat(rejected).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void testAgreesWithReferenceOnRandomRegexes(RegexEngine engine) throws Exception {
    RandomRegex random =
        new RandomRegex(new Random(List.of(RegexEngine.values()).indexOf(engine)), engine);
    int accepted = 0;
    for (int i = 0; i < RANDOM_REGEXES; i++) {
      accepted +=
          addCases(engine, random.generateRegex(), i % 4 == 0, random.generateTexts()) ? 1 : 0;
    }
    List<Optional<String>> expectedResults = runReferenceEngine(engine);
    // Oniguruma rejects some quantified anchors. TRE 0.8 misses the leftmost or the longest
    // match of a few ambiguous regexes, so for TRE glibc's result is accepted too.
    List<Optional<String>> glibc =
        engine == RegexEngine.TRE ? runReferenceEngine(RegexEngine.POSIX) : expectedResults;
    assertAgreement(
        engine,
        i ->
            (engine == RegexEngine.ONIGURUMA && expectedResults.get(i).isEmpty())
                || glibc.get(i).equals(Optional.of(actualResults.get(i))),
        expectedResults);
    assertThat(
            IntStream.range(0, actualResults.size())
                .filter(i -> !expectedResults.get(i).equals(Optional.of(actualResults.get(i))))
                .count())
        .as("known differences")
        .isLessThan(actualResults.size() / 200);
    assertThat(accepted).isGreaterThan(RANDOM_REGEXES / 2);
  }

  /** Applies the regex as a rule, with as many groups in the replacement as it allows. */
  private boolean addCases(
      RegexEngine engine, String regex, boolean ignoreCase, List<String> texts) {
    boolean posix = engine != RegexEngine.PCRE2 && engine != RegexEngine.ONIGURUMA;
    // For these engines lrexlib hides the text before each later search from the anchors.
    int limit = posix && regex.matches(".*(\\\\[bB<>`]|\\^).*") ? 1 : 1000;
    for (String replacement : List.of("<%0|%1|%2|%3>", "<%0|%1|%2>", "<%0|%1>", "<%0>")) {
      DryRunEvaluator evaluator;
      try {
        evaluator =
            Rules.createEvaluator(
                new RuleSpec.SearchReplace(
                    "value", regex, replacement, !ignoreCase, limit, engine, false, null, 0));
      } catch (ValidationException e) {
        continue;
      }
      for (String text : texts) {
        DryRunEvaluator.Outcome outcome = evaluator.apply(Rules.createRecord(text));
        String result =
            outcome.after() == null ? outcome.error() : Rules.toText(outcome.after().value());
        if (isComparable(engine, posix, regex, text, result)) {
          cases.add(new Case(regex, ignoreCase, limit, replacement, text));
          actualResults.add(result);
        }
      }
      return true;
    }
    return false;
  }

  private static boolean isComparable(
      RegexEngine engine, boolean posix, String regex, String text, String result) {
    if (engine == RegexEngine.TRE && result.contains("in several ways")) {
      return false;
    }
    if (text.chars().allMatch(c -> c < 128)) {
      return true;
    }
    // lrexlib steps one byte after an empty match, into the middle of a character. And in a UTF-8
    // locale the C library's classes reach beyond ASCII.
    return !result.matches("(?s).*<[|>].*")
        && !regex.equals("(.*)")
        // Oniguruma folds the long s of a negated class to a plain one.
        && !(engine == RegexEngine.ONIGURUMA && regex.matches(".*\\[(:\\^|\\^\\\\[Wx]).*"))
        && !(posix && regex.matches(".*(\\[:|\\\\[wWsSbBdD<>]|[a-z]-[a-z]).*"));
  }

  private List<Optional<String>> runReferenceEngine(RegexEngine engine) throws Exception {
    assumeTrue(
        System.getenv("CI") != null || ReferenceEngine.isInstalled(engine),
        "needs lua5.3 and the lua-rex-* packages");
    List<Optional<String>> expectedResults = ReferenceEngine.runCases(engine, cases, tempDirectory);
    assertThat(expectedResults.size()).isEqualTo(cases.size());
    return expectedResults;
  }

  private void assertAgreement(
      RegexEngine engine, IntPredicate isKnownDifference, List<Optional<String>> expectedResults) {
    Map<String, String> differences = new LinkedHashMap<>();
    for (int i = 0; i < cases.size(); i++) {
      Case testCase = cases.get(i);
      if (!expectedResults.get(i).equals(Optional.of(actualResults.get(i)))
          && !isKnownDifference.test(i)) {
        differences.putIfAbsent(
            testCase.regex(),
            "%s%s on \"%s\": expected \"%s\", actual \"%s\""
                .formatted(
                    testCase.regex(),
                    testCase.ignoreCase() ? " (any case)" : "",
                    testCase.text(),
                    expectedResults.get(i).orElse("an error"),
                    actualResults.get(i))
                .replace("\n", "\\n"));
      }
    }
    List<String> shortest =
        differences.values().stream()
            .sorted(Comparator.comparing(String::length))
            .limit(22)
            .toList();
    assertThat(differences.size()).as("%s%n%s%n", engine, String.join("\n", shortest)).isZero();
  }
}
