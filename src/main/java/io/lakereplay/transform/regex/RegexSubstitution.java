package io.lakereplay.transform.regex;

import io.lakereplay.config.RuleSpec;
import io.lakereplay.config.TransformConfig;
import io.lakereplay.transform.common.EvaluationTimeout;
import io.lakereplay.transform.common.RuleEvaluationException;
import io.lakereplay.transform.common.RuleSyntaxException;
import io.lakereplay.transform.common.Substitution;
import io.lakereplay.transform.common.Utf8;
import java.util.BitSet;

/** Replaces the matches of a regex. The factories throw a {@link RuleSyntaxException}. */
public final class RegexSubstitution implements Substitution {
  private final Engine engine;
  private final ReplacementTemplate template;
  private final int matchLimit;
  private final EvaluationTimeout timeout;

  private RegexSubstitution(
      Engine engine, ReplacementTemplate template, int matchLimit, EvaluationTimeout timeout) {
    this.engine = engine;
    this.template = template;
    this.matchLimit = matchLimit;
    this.timeout = timeout;
  }

  public static Substitution of(RuleSpec.SearchReplace rule, EvaluationTimeout timeout) {
    ReplacementTemplate template = ReplacementTemplate.parsePercentSyntax(rule.replacement());
    Dialect dialect = createDialect(rule, template.getReferencedGroups());
    Engine engine = dialect.compile(timeout);
    if (dialect.groupCount == 0) {
      template.mapFirstGroupToWholeMatch();
    }
    template.checkGroups(dialect.groupCount);
    int limit = rule.submax() == null ? Integer.MAX_VALUE : rule.submax();
    return new RegexSubstitution(engine, template, limit, timeout);
  }

  public static Substitution of(TransformConfig.KeyRewrite pair, EvaluationTimeout timeout) {
    LinearEngine engine = LinearEngine.compileRe2Syntax(pair.matchPattern());
    ReplacementTemplate template =
        ReplacementTemplate.parseDollarSyntax(
            pair.rewritePattern(),
            engine.getPattern().groupCount(),
            engine.getPattern().namedGroups());
    return new RegexSubstitution(engine, template, 1, timeout);
  }

  private static Dialect createDialect(RuleSpec.SearchReplace rule, BitSet referencedGroups) {
    boolean ignoreCase = !rule.matchCase();
    return switch (rule.engine()) {
      case PCRE2 -> new PcreDialect(rule.regex(), ignoreCase, referencedGroups);
      case ONIGURUMA -> new OnigurumaDialect(rule.regex(), ignoreCase, referencedGroups);
      case POSIX, GNU, TRE ->
          new ExtendedDialect(rule.engine(), rule.regex(), ignoreCase, referencedGroups);
    };
  }

  @Override
  public int getMatchLimit() {
    return matchLimit;
  }

  @Override
  public boolean findMatches(byte[] text, int from, int to, MatchListener listener) {
    Engine.Search search = engine.startSearch(text, from, to);
    int length = to - from;
    int matchCount = 0;
    int previousEnd = 0;
    int position = 0;
    while (matchCount < matchLimit && position <= length && search.find(position)) {
      timeout.throwIfExpired();
      int start = search.getGroupStart(0);
      int end = search.getGroupEnd(0);
      if (start < previousEnd || end < start) {
        throw new RuleEvaluationException("its \\K moves the start of a match out of order");
      }
      // An empty match at the end of the previous match is ignored.
      if (matchCount == 0 || end > previousEnd) {
        listener.startMatch(from + start, from + end);
        template.writeReplacement(search, from, listener);
        previousEnd = end;
        matchCount++;
      }
      position =
          end > position
              ? end
              : position + (position < length ? Utf8.getSequenceLength(text[from + position]) : 1);
    }
    timeout.throwIfExpired();
    return matchCount > 0;
  }
}
