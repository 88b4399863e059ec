package io.lakereplay.transform.regex;

import io.lakereplay.config.RuleSpec.RegexEngine;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Small regexes and texts over a few letters, so that they often match in several ways. */
final class RandomRegex {
  private final Random random;
  private final boolean perlLike;

  RandomRegex(Random random, RegexEngine engine) {
    this.random = random;
    perlLike = engine == RegexEngine.PCRE2 || engine == RegexEngine.ONIGURUMA;
  }

  String generateRegex() {
    // glibc and TRE both have bugs with nested anchors, and glibc with back-references.
    return perlLike || random.nextInt(3) > 0
        ? generateAlternation(2)
        : pickOption("", "^", "\\b", "\\<")
            + "("
            + generateAlternation(1)
            + ")"
            + pickOption("", "$", "\\b", "\\>");
  }

  List<String> generateTexts() {
    return Stream.generate(
            () ->
                joinGenerated(
                    random.nextInt(9),
                    "",
                    () -> pickOption("a", "a", "b", "b", "c", "A", " ", "\n")))
        .limit(8)
        .toList();
  }

  private String generateAlternation(int depth) {
    return joinGenerated(
        1 + random.nextInt(5) / 3,
        "|",
        () -> joinGenerated(1 + random.nextInt(3), "", () -> generateTerm(depth)));
  }

  private String generateTerm(int depth) {
    int kind = random.nextInt(20);
    if (kind == 0 && perlLike) {
      return pickOption(
          "^", "$", "\\b", "\\B", "\\Z", "(?=a)", "(?!b)", "(?<=a)", "(?<!b)", "(?i)", "\\1");
    }
    String atom =
        kind < 6 && depth > 0
            ? (perlLike ? pickOption("(", "(", "(?:", "(?>") : "(")
                + generateAlternation(depth - 1)
                + ")"
            : pickOption("a", "a", "b", "b", "c", ".", "[ab]", "[aA]", "[^a]", "\\w", "\\s", "A");
    // glibc can loop forever on a quantified empty match.
    if (random.nextInt(5) < 3 || (!perlLike && "".matches(atom))) {
      return atom;
    }
    return atom
        + pickOption("*", "*", "+", "+", "?", "?", "{2}", "{1,2}", "{0,2}", "{2,}")
        + (perlLike ? pickOption("", "", "", "?", "+") : "");
  }

  private static String joinGenerated(int count, String separator, Supplier<String> generator) {
    return Stream.generate(generator).limit(count).collect(Collectors.joining(separator));
  }

  private String pickOption(String... options) {
    return options[random.nextInt(options.length)];
  }
}
