package io.lakereplay.transform.regex;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakereplay.config.RuleSpec.RegexEngine;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The C libraries behind the five dialects, through Debian's lua5.3 and lua-rex-* packages. */
final class ReferenceEngine {
  private static final HexFormat HEX = HexFormat.of();

  record Case(String regex, boolean ignoreCase, int limit, String replacement, String text) {}

  private ReferenceEngine() {}

  static boolean isInstalled(RegexEngine engine) throws InterruptedException {
    try {
      return new ProcessBuilder("lua5.3", "-l", "rex_" + getModuleName(engine), "-e", "")
              .start()
              .waitFor()
          == 0;
    } catch (IOException e) {
      return false;
    }
  }

  /** The result of each case; empty if the engine rejects it. */
  static List<Optional<String>> runCases(RegexEngine engine, List<Case> cases, Path tempDirectory)
      throws IOException, URISyntaxException {
    Path script = Path.of(ReferenceEngine.class.getResource("/rules/gsub.lua").toURI());
    Path input =
        Files.write(
            tempDirectory.resolve("cases"),
            cases.stream().map(ReferenceEngine::formatCase).toList());
    Process lua =
        // glibc never returns from some regexes.
        new ProcessBuilder("timeout", "8", "lua5.3", script.toString(), getModuleName(engine))
            .redirectInput(input.toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    return lua.inputReader()
        .lines()
        .map(
            line ->
                Optional.of(line)
                    .filter(hex -> !hex.equals("!"))
                    .map(hex -> new String(HEX.parseHex(hex), UTF_8)))
        .toList();
  }

  private static String formatCase(Case testCase) {
    return String.join(
        " ",
        testCase.ignoreCase() ? "1" : "0",
        Integer.toString(testCase.limit()),
        HEX.formatHex(testCase.regex().getBytes(UTF_8)),
        HEX.formatHex(testCase.replacement().getBytes(UTF_8)),
        HEX.formatHex(testCase.text().getBytes(UTF_8)));
  }

  private static String getModuleName(RegexEngine engine) {
    return engine == RegexEngine.ONIGURUMA ? "onig" : engine.name().toLowerCase(Locale.ROOT);
  }
}
