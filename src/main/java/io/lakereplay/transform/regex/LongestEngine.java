package io.lakereplay.transform.regex;

import static io.lakereplay.transform.regex.BacktrackingEngine.checkNotInterrupted;
import static io.lakereplay.transform.regex.BacktrackingEngine.compile;
import static io.lakereplay.transform.regex.BacktrackingEngine.createMatcher;

import io.lakereplay.transform.common.EvaluationTimeout;
import org.joni.Matcher;
import org.joni.Option;
import org.joni.Regex;

/**
 * Leftmost-longest matches on Joni, for the patterns that RE2/J cannot run, such as those with a
 * back-reference. It gives no groups, since Joni's option for the longest match loses them.
 */
final class LongestEngine implements Engine {
  private final Regex firstMatchRegex;
  private final Regex longestMatchRegex;
  private final EvaluationTimeout timeout;

  LongestEngine(String originalPattern, String normalizedPattern, EvaluationTimeout timeout) {
    firstMatchRegex = compile(originalPattern, normalizedPattern, Option.NONE);
    // Joni needs its stack for this option, but sets it up only for such things as a look-ahead.
    longestMatchRegex = compile(originalPattern, "(?=)" + normalizedPattern, Option.FIND_LONGEST);
    this.timeout = timeout;
  }

  @Override
  public Search startSearch(byte[] text, int from, int to) {
    return new Search() {
      private int start;
      private int end;

      @Override
      public boolean find(int position) {
        Matcher startMatcher = createMatcher(firstMatchRegex, text, from, to, timeout);
        start = checkNotInterrupted(startMatcher.search(from + position, to, Option.NONE));
        if (start >= 0) {
          Matcher lengthMatcher = createMatcher(longestMatchRegex, text, from, to, timeout);
          end = start + checkNotInterrupted(lengthMatcher.match(from + start, to, Option.NONE));
        }
        return start >= 0;
      }

      @Override
      public int getGroupStart(int group) {
        return start;
      }

      @Override
      public int getGroupEnd(int group) {
        return end;
      }
    };
  }
}
