package io.lakereplay.transform.jslt;

import static com.schibsted.spt.data.jslt.parser.JsltParserConstants.COLON;
import static com.schibsted.spt.data.jslt.parser.JsltParserConstants.COMMA;
import static com.schibsted.spt.data.jslt.parser.JsltParserConstants.DOT;
import static com.schibsted.spt.data.jslt.parser.JsltParserConstants.EOF;
import static com.schibsted.spt.data.jslt.parser.JsltParserConstants.FOR;
import static com.schibsted.spt.data.jslt.parser.JsltParserConstants.IDENT;
import static com.schibsted.spt.data.jslt.parser.JsltParserConstants.LPAREN;
import static com.schibsted.spt.data.jslt.parser.JsltParserConstants.PIDENT;
import static com.schibsted.spt.data.jslt.parser.JsltParserConstants.RPAREN;
import static com.schibsted.spt.data.jslt.parser.JsltParserConstants.STAR;
import static com.schibsted.spt.data.jslt.parser.JsltParserConstants.STRING;
import static com.schibsted.spt.data.jslt.parser.JsltParserConstants.VARIABLE;

import com.schibsted.spt.data.jslt.parser.JsltParser;
import com.schibsted.spt.data.jslt.parser.JsltParserTokenManager;
import com.schibsted.spt.data.jslt.parser.JsltParserTreeConstants;
import com.schibsted.spt.data.jslt.parser.ParseException;
import com.schibsted.spt.data.jslt.parser.SimpleCharStream;
import com.schibsted.spt.data.jslt.parser.SimpleNode;
import com.schibsted.spt.data.jslt.parser.Token;
import com.schibsted.spt.data.jslt.parser.TokenMgrError;
import io.lakereplay.transform.common.RuleSyntaxException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Inserts calls to the {@link JsltResourceLimiter} into the tokens of a JSLT expression.
 *
 * <p>JSLT has no limits and no hook for them. So everything that can loop or grow (a call, a loop's
 * body, a slice, a sum, an array or an object) is wrapped in {@code guard:check(...)}, and {@code a
 * * b}, which repeats strings, becomes {@code guard:times(a, b)}. The user's tokens keep their
 * positions, so errors report the right line and column.
 */
final class JsltInstrumenter {
  private static final Pattern LOCATION = Pattern.compile("line (\\d+), column (\\d+)");

  private final String text;
  private final SimpleNode root;
  private final IdentityHashMap<Token, List<String>> callsBefore = new IdentityHashMap<>();
  private final IdentityHashMap<Token, Integer> closingCountsAfter = new IdentityHashMap<>();
  private final IdentityHashMap<Token, Token> replacementTokens = new IdentityHashMap<>();
  private final Projection inputProjection = new Projection("");

  JsltInstrumenter(String text) {
    this.text = text;
    root = parse();
    visitNode(root);
  }

  /** The members of the input that the expression can read. */
  Projection getInputProjection() {
    return inputProjection;
  }

  /** A parser over the instrumented tokens. */
  JsltParser createInstrumentedParser() {
    List<Token> tokens = new ArrayList<>();
    for (Token token = root.jjtGetFirstToken(); token != null; token = token.next) {
      for (String call : callsBefore.getOrDefault(token, List.of())) {
        tokens.add(createToken(PIDENT, call, token));
        tokens.add(createToken(LPAREN, "(", token));
      }
      tokens.add(
          replacementTokens.getOrDefault(token, createToken(token.kind, token.image, token)));
      for (int i = 0; i < closingCountsAfter.getOrDefault(token, 0); i++) {
        tokens.add(createToken(RPAREN, ")", token));
      }
    }
    Iterator<Token> next = tokens.iterator();
    return new JsltParser(
        new JsltParserTokenManager(new SimpleCharStream(new StringReader(""))) {
          @Override
          public Token getNextToken() {
            return next.hasNext() ? next.next() : new Token(EOF);
          }
        });
  }

  /** An error at the first token whose text is {@code image}. */
  RuleSyntaxException createErrorAt(String image, String message) {
    Token token = root.jjtGetFirstToken();
    while (token.next != null && !token.image.equals(image)) {
      token = token.next;
    }
    return createErrorAt(token.beginLine, token.beginColumn, message);
  }

  /** An error at a one-based position, or without a position if {@code line} is below 1. */
  RuleSyntaxException createErrorAt(int line, int column, String message) {
    int lineStart = 0;
    for (int i = 1; i < line; i++) {
      lineStart = text.indexOf('\n', lineStart) + 1;
    }
    int index = line < 1 ? RuleSyntaxException.NO_INDEX : lineStart + Math.max(column, 1) - 1;
    return new RuleSyntaxException(text, index, message);
  }

  private SimpleNode parse() {
    try {
      return new JsltParser(new StringReader(text)) {
        SimpleNode tree() throws ParseException {
          Start();
          return (SimpleNode) jjtree.rootNode();
        }
      }.tree();
    } catch (ParseException e) {
      Token token = e.currentToken.next;
      if (token.kind == EOF) {
        throw new RuleSyntaxException(
            text, text.stripTrailing().length(), "The JSLT ends too early.");
      }
      if (e.currentToken.kind == PIDENT) {
        token = e.currentToken;
        throw createErrorAt(
            token.beginLine, token.beginColumn, "JSLT needs spaces around this colon: [0 : 2].");
      }
      String hint = token.image.equals("=") ? " To compare, write ==." : "";
      throw createErrorAt(
          token.beginLine,
          token.beginColumn,
          "JSLT does not allow " + token.image + " here." + hint);
    } catch (TokenMgrError e) {
      Matcher location = LOCATION.matcher(String.valueOf(e.getMessage()));
      boolean hasLocation = location.find();
      throw createErrorAt(
          hasLocation ? Integer.parseInt(location.group(1)) : 0,
          hasLocation ? Integer.parseInt(location.group(2)) : 0,
          "This is not JSLT. Strings take double quotes; the logical words are and, or and not().");
    }
  }

  /** Visits in pre-order, which is the order in which calls open before one token. */
  private void visitNode(SimpleNode node) {
    Token first = node.jjtGetFirstToken();
    switch (node.getId()) {
      case JsltParserTreeConstants.JJTIMPORT ->
          throw createErrorAt(first.beginLine, first.beginColumn, "A rule cannot import. Use def.");
      case JsltParserTreeConstants.JJTMATCHER -> inputProjection.includesSubtree = true;
      case JsltParserTreeConstants.JJTCHAINABLE -> visitChain(node);
      case JsltParserTreeConstants.JJTMULTIPLICATIVEEXPR -> visitProduct(node);
      case JsltParserTreeConstants.JJTADDITIVEEXPR ->
          wrapInCheckIf(node.jjtGetNumChildren() > 1, node);
      case JsltParserTreeConstants.JJTARRAY,
              JsltParserTreeConstants.JJTOBJECT,
              JsltParserTreeConstants.JJTOBJECTCOMPREHENSION ->
          wrapInCheckIf(containsToken(node, DOT, VARIABLE, LPAREN, STAR), node);
      default -> {}
    }
    boolean isLoop =
        (node.getId() == JsltParserTreeConstants.JJTARRAY
                || node.getId() == JsltParserTreeConstants.JJTOBJECTCOMPREHENSION)
            && first.next.kind == FOR;
    for (int i = 0; i < node.jjtGetNumChildren(); i++) {
      SimpleNode child = getChild(node, i);
      wrapInCheckIf(isLoop && child.getId() == JsltParserTreeConstants.JJTEXPR, child);
      visitNode(child);
    }
  }

  private void visitChain(SimpleNode node) {
    Token token = node.jjtGetFirstToken();
    Token end = node.jjtGetLastToken().next;
    // Within a loop or after a pipe, a dot refers to part of a subtree that another chain has
    // already projected. Treating it as the input only adds members.
    if (token.kind == DOT) {
      Projection projection = inputProjection;
      for (; !token.equals(end) && token.kind == DOT; token = token.next.next) {
        Token name = token.next;
        if (name.kind == IDENT) {
          projection = projection.addMember(name.image);
        } else if (name.kind == STRING && !name.image.contains("\\")) {
          projection = projection.addMember(name.image.substring(1, name.image.length() - 1));
        } else {
          break;
        }
      }
      projection.includesSubtree = true;
    }
    wrapInCheckIf(containsToken(node, LPAREN, COLON), node);
  }

  private void visitProduct(SimpleNode node) {
    for (int i = 1; i < node.jjtGetNumChildren(); i += 2) {
      Token operator = getChild(node, i).jjtGetFirstToken();
      if (operator.kind == STAR) {
        replacementTokens.put(operator, createToken(COMMA, ",", operator));
        wrapInCall(
            JsltResourceLimiter.TIMES,
            node.jjtGetFirstToken(),
            getChild(node, i + 1).jjtGetLastToken());
      }
    }
  }

  private void wrapInCheckIf(boolean condition, SimpleNode node) {
    if (condition) {
      wrapInCall(JsltResourceLimiter.CHECK, node.jjtGetFirstToken(), node.jjtGetLastToken());
    }
  }

  private void wrapInCall(String function, Token first, Token last) {
    callsBefore
        .computeIfAbsent(first, t -> new ArrayList<>())
        .add(JsltResourceLimiter.MODULE + ":" + function);
    closingCountsAfter.merge(last, 1, Integer::sum);
  }

  private static boolean containsToken(SimpleNode node, int... kinds) {
    Token end = node.jjtGetLastToken().next;
    for (Token token = node.jjtGetFirstToken(); !token.equals(end); token = token.next) {
      for (int kind : kinds) {
        if (token.kind == kind) {
          return true;
        }
      }
    }
    return false;
  }

  private static SimpleNode getChild(SimpleNode node, int index) {
    return (SimpleNode) node.jjtGetChild(index);
  }

  private static Token createToken(int kind, String image, Token location) {
    Token token = new Token(kind, image);
    token.beginLine = location.beginLine;
    token.beginColumn = location.beginColumn;
    return token;
  }
}
