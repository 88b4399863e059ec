package io.lakereplay.transform.regex;

import static io.lakereplay.transform.regex.BacktrackingEngine.checkNotInterrupted;
import static io.lakereplay.transform.regex.BacktrackingEngine.compile;
import static io.lakereplay.transform.regex.BacktrackingEngine.createMatcher;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakereplay.transform.common.EvaluationTimeout;
import io.lakereplay.transform.common.RuleEvaluationException;
import io.lakereplay.transform.common.Utf8;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.joni.Matcher;
import org.joni.Option;
import org.joni.Regex;

/**
 * Adds the groups to leftmost-longest matches, by matching the same span again with Joni. RE2/J 1.7
 * is unsuitable: it reports groups of failed paths, as for {@code (a){0,2}\b}.
 */
final class CaptureGroupResolver implements Engine {
  private final Engine spanEngine;
  private final List<PatternVariant> variants;
  private final BitSet requestedGroups;
  private final EvaluationTimeout timeout;

  /** A pattern whose group 1 is named g1, and so on. */
  private record PatternVariant(
      Regex anchoredAtEnd, Regex anchoredBeforeLastCharacter, int[] groupNumbers) {}

  /**
   * @param patterns variants that match the same texts, and must agree on {@code requestedGroups}
   */
  CaptureGroupResolver(
      Engine spanEngine,
      String originalPattern,
      List<String> patterns,
      BitSet requestedGroups,
      EvaluationTimeout timeout) {
    this.spanEngine = spanEngine;
    this.requestedGroups = requestedGroups;
    this.timeout = timeout;
    variants =
        patterns.stream()
            .distinct()
            .map(pattern -> compileVariant(originalPattern, pattern))
            .toList();
  }

  private PatternVariant compileVariant(String originalPattern, String pattern) {
    Regex anchoredAtEnd = compile(originalPattern, pattern + "\\z", Option.NONE);
    int[] groupNumbers = new int[anchoredAtEnd.numberOfCaptures() + 1];
    anchoredAtEnd
        .namedBackrefIterator()
        .forEachRemaining(
            name -> {
              String digits =
                  new String(name.name, name.nameP + 1, name.nameEnd - name.nameP - 1, UTF_8);
              groupNumbers[Integer.parseInt(digits)] = name.getBackRefs()[0];
            });
    return new PatternVariant(
        anchoredAtEnd,
        compile(originalPattern, pattern + "(?=(?m:.)\\z)", Option.NONE),
        groupNumbers);
  }

  @Override
  public Search startSearch(byte[] text, int from, int to) {
    Search span = spanEngine.startSearch(text, from, to);
    return new Search() {
      private int[] bounds = {};

      @Override
      public boolean find(int position) {
        boolean found = span.find(position);
        for (int i = 0; found && i < variants.size(); i++) {
          int[] captured = captureGroups(variants.get(i), text, from, to, span);
          if (i > 0 && !Arrays.equals(captured, bounds)) {
            throw new RuleEvaluationException(
                "its match can be split into groups in several ways, and engines differ on which"
                    + " they take; write alternatives that cannot match the same text");
          }
          bounds = captured;
        }
        return found;
      }

      @Override
      public int getGroupStart(int group) {
        return group == 0 ? span.getGroupStart(0) : bounds[2 * group];
      }

      @Override
      public int getGroupEnd(int group) {
        return group == 0 ? span.getGroupEnd(0) : bounds[2 * group + 1];
      }
    };
  }

  /** The start and the end of each requested group; 0 and 0 for one that is empty or unmatched. */
  private int[] captureGroups(PatternVariant variant, byte[] text, int from, int to, Search span) {
    int end = from + span.getGroupEnd(0);
    // Anchors inspect the character after the match, so the region includes it.
    int regionEnd = end == to ? to : end + Utf8.getSequenceLength(text[end]);
    Regex regex = end == to ? variant.anchoredAtEnd() : variant.anchoredBeforeLastCharacter();
    Matcher matcher = createMatcher(regex, text, from, regionEnd, timeout);
    if (checkNotInterrupted(matcher.match(from + span.getGroupStart(0), regionEnd, Option.NONE))
        < 0) {
      throw new RuleEvaluationException("the groups of its match cannot be determined");
    }
    int[] bounds = new int[2 * variant.groupNumbers().length];
    for (int group = requestedGroups.nextSetBit(1);
        group > 0;
        group = requestedGroups.nextSetBit(group + 1)) {
      int number = variant.groupNumbers()[group];
      if (matcher.getRegion().getBeg(number) < matcher.getRegion().getEnd(number)) {
        bounds[2 * group] = matcher.getRegion().getBeg(number);
        bounds[2 * group + 1] = matcher.getRegion().getEnd(number);
      }
    }
    return bounds;
  }
}
