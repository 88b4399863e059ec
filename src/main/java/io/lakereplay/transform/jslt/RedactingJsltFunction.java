package io.lakereplay.transform.jslt;

import com.fasterxml.jackson.databind.JsonNode;
import com.schibsted.spt.data.jslt.impl.AbstractFunction;
import com.schibsted.spt.data.jslt.impl.RegexpFunction;
import io.lakereplay.transform.common.RuleEvaluationException;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;

/** A JSLT function whose errors name only the argument types. JSLT's own errors quote the data. */
class RedactingJsltFunction extends AbstractFunction {
  private final Body body;

  interface Body {
    JsonNode call(JsonNode[] arguments);
  }

  RedactingJsltFunction(String name, int minArguments, int maxArguments, Body body) {
    super(name, minArguments, maxArguments);
    this.body = body;
  }

  @Override
  public JsonNode call(JsonNode input, JsonNode[] arguments) {
    try {
      return body.call(arguments);
    } catch (RuleEvaluationException e) {
      throw e;
    } catch (RuntimeException e) {
      String types =
          Arrays.stream(arguments)
              .map(node -> node.getNodeType().name().toLowerCase(Locale.ROOT))
              .collect(Collectors.joining(", "));
      throw new RuleEvaluationException(
          (getName().equals("*") ? "*" : getName() + "()")
              + " does not accept these arguments ("
              + types
              + ")");
    }
  }

  /**
   * A function whose second argument is a regex, which JSLT validates at compile time if it is a
   * literal.
   */
  static final class WithRegex extends RedactingJsltFunction implements RegexpFunction {
    WithRegex(String name, int arguments, Body body) {
      super(name, arguments, arguments, body);
    }

    @Override
    public int regexpArgumentNumber() {
      return 1;
    }
  }
}
