package io.lakereplay.transform.regex;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakereplay.transform.common.EvaluationTimeout;
import io.lakereplay.transform.common.RuleSyntaxException;
import org.jcodings.exception.JCodingsException;
import org.jcodings.specific.UTF8Encoding;
import org.joni.Matcher;
import org.joni.Option;
import org.joni.Regex;
import org.joni.Syntax;
import org.joni.WarnCallback;
import org.joni.exception.JOniException;

/**
 * Joni, which selects the first alternative that matches. It matches UTF-8 in place and backtracks
 * on the heap, whereas {@code java.util.regex} overflows the stack on long texts.
 */
final class BacktrackingEngine implements Engine {
  private final Regex regex;
  private final EvaluationTimeout timeout;

  BacktrackingEngine(String originalPattern, String normalizedPattern, EvaluationTimeout timeout) {
    regex = compile(originalPattern, normalizedPattern, Option.NONE);
    this.timeout = timeout;
  }

  static Regex compile(String originalPattern, String normalizedPattern, int options) {
    // (?a) restricts \w and \b to ASCII.
    byte[] bytes = ("(?a)" + normalizedPattern).getBytes(UTF_8);
    try {
      return new Regex(
          bytes, 0, bytes.length, options, UTF8Encoding.INSTANCE, Syntax.RUBY, WarnCallback.NONE);
    } catch (JOniException | JCodingsException e) {
      String message = String.valueOf(e.getMessage());
      String hint =
          message.contains("look-behind")
              ? " Each of its alternatives needs one fixed length; \\K drops a start of any length."
              : "";
      throw new RuleSyntaxException(
          originalPattern,
          RuleSyntaxException.NO_INDEX,
          "The regex cannot be compiled: " + message + "." + hint);
    }
  }

  /** Creates a matcher that {@code timeout} can interrupt. */
  static Matcher createMatcher(
      Regex regex, byte[] text, int from, int to, EvaluationTimeout timeout) {
    Matcher matcher = regex.matcher(text, from, to);
    timeout.setInterrupter(matcher::interrupt);
    return matcher;
  }

  /** Returns the result of a search or a match, or throws if it was interrupted. */
  static int checkNotInterrupted(int result) {
    if (result == Matcher.INTERRUPTED) {
      throw EvaluationTimeout.createTimeoutError();
    }
    return result;
  }

  @Override
  public Search startSearch(byte[] text, int from, int to) {
    Matcher matcher = createMatcher(regex, text, from, to, timeout);
    return new Search() {
      @Override
      public boolean find(int position) {
        return checkNotInterrupted(matcher.search(from + position, to, Option.NONE)) >= 0;
      }

      @Override
      public int getGroupStart(int group) {
        return group == 0 ? matcher.getBegin() : matcher.getRegion().getBeg(group);
      }

      @Override
      public int getGroupEnd(int group) {
        return group == 0 ? matcher.getEnd() : matcher.getRegion().getEnd(group);
      }
    };
  }
}
