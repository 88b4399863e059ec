package io.lakereplay.transform.json;

import io.lakereplay.transform.common.RuleEvaluationException;
import io.lakereplay.transform.common.Utf8;

/**
 * Skips over strict JSON in valid UTF-8, and validates every byte. Each method takes the index at
 * which a token starts and returns the index after it, or throws a {@link RuleEvaluationException}.
 *
 * <p>Jackson's parser is not used here for two reasons. Merely skipping through a small message
 * with it costs more than a whole pass with four edits does here (see {@code skipWithJackson} in
 * {@code RulesBenchmark}). And it accepts overlong UTF-8, in which a name can evade a masking rule
 * and still be read by a consumer. A property test compares this scanner with Jackson.
 */
public final class JsonScanner {
  /** Equal to Jackson's limit, so that consumers can parse the output. */
  public static final int MAX_DEPTH = 1000;

  private static final long ONES = 0x0101010101010101L;

  private JsonScanner() {}

  /** Validates a whole document. */
  public static void validateDocument(byte[] json) {
    expectEnd(json, skipValue(json, skipWhitespace(json, 0), 0));
  }

  public static boolean isValid(byte[] json) {
    try {
      validateDocument(json);
      return true;
    } catch (RuleEvaluationException e) {
      return false;
    }
  }

  /** Fails unless only whitespace remains. */
  public static void expectEnd(byte[] json, int i) {
    int end = skipWhitespace(json, i);
    if (end != json.length) {
      throw createSyntaxError(json, end);
    }
  }

  /** The byte at {@code i}, or past the end 0, which is invalid everywhere. */
  public static int getByte(byte[] json, int i) {
    return i < json.length ? json[i] : 0;
  }

  public static int skipWhitespace(byte[] json, int start) {
    int i = start;
    int c;
    while ((c = getByte(json, i)) <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t')) {
      i++;
    }
    return i;
  }

  /** Skips a value that is nested in {@code depth} objects and arrays. */
  public static int skipValue(byte[] json, int i, int depth) {
    int c = getByte(json, i);
    if (c == '"') {
      return skipRestOfString(json, i + 1);
    }
    return switch (c) {
      case '{' -> skipObject(json, i, depth);
      case '[' -> skipArray(json, i, depth);
      case 't' -> skipLiteral(json, i, "true");
      case 'f' -> skipLiteral(json, i, "false");
      case 'n' -> skipLiteral(json, i, "null");
      default -> skipNumber(json, i);
    };
  }

  /** Enters the object or array at {@code i}, and returns its first item or its closing bracket. */
  public static int enterContainer(byte[] json, int i, int depth) {
    if (depth >= MAX_DEPTH) {
      throw createDepthError();
    }
    return skipWhitespace(json, i + 1);
  }

  /** Skips from an item's end to the next item or, if there is none, to {@code closingBracket}. */
  public static int skipSeparator(byte[] json, int itemEnd, char closingBracket) {
    int i = skipWhitespace(json, itemEnd);
    int c = getByte(json, i);
    if (c == ',') {
      i = skipWhitespace(json, i + 1);
      if (getByte(json, i) != closingBracket) {
        return i;
      }
    } else if (c == closingBracket) {
      return i;
    }
    throw createSyntaxError(json, i);
  }

  /** Skips a member's name. */
  public static int skipName(byte[] json, int i) {
    return skipRestOfString(json, expectByte(json, i, '"'));
  }

  /** Skips from the end of a member's name to its value. */
  public static int skipColon(byte[] json, int nameEnd) {
    return skipWhitespace(json, expectByte(json, skipWhitespace(json, nameEnd), ':'));
  }

  public static int expectByte(byte[] json, int i, char expected) {
    if (getByte(json, i) != expected) {
      throw createSyntaxError(json, i);
    }
    return i + 1;
  }

  /** Skips unescaped ASCII within a string, eight bytes at a time. */
  public static int skipPlainText(byte[] json, int start) {
    int i = start;
    while (i <= json.length - 8) {
      long word = Utf8.readWord(json, i);
      // A byte's high bit is set for a quote, a backslash, a control or a non-ASCII byte.
      // Borrows affect only the bytes above the first of those.
      long stopBits =
          (((word ^ ('"' * ONES)) - ONES)
                  | ((word ^ ('\\' * ONES)) - ONES)
                  | (word - ' ' * ONES)
                  | word)
              & Utf8.HIGH_BITS;
      if (stopBits != 0) {
        return i + (Long.numberOfTrailingZeros(stopBits) >>> 3);
      }
      i += 8;
    }
    int c;
    while ((c = getByte(json, i)) >= ' ' && c != '"' && c != '\\') {
      i++;
    }
    return i;
  }

  /** Skips from within a string to after its closing quote. */
  public static int skipRestOfString(byte[] json, int start) {
    int i = skipPlainText(json, start);
    return getByte(json, i) == '"' ? i + 1 : skipRestOfComplexString(json, i);
  }

  public static RuleEvaluationException createDepthError() {
    return new RuleEvaluationException("the JSON is nested more than " + MAX_DEPTH + " deep");
  }

  private static int skipRestOfComplexString(byte[] json, int start) {
    int i = start;
    int c;
    while ((c = getByte(json, i)) != '"') {
      if (c >= ' ' && c != '\\') {
        i = skipPlainText(json, i);
        continue;
      }
      int end = c == '\\' ? skipEscape(json, i) : c < 0 ? Utf8.findSequenceEnd(json, i) : -1;
      if (end < 0) {
        throw createSyntaxError(json, i);
      }
      i = end;
    }
    return i + 1;
  }

  private static int skipEscape(byte[] json, int i) {
    int c = getByte(json, i + 1);
    if (c != 'u') {
      return JsonStrings.ESCAPE_LETTERS.indexOf(c) < 0 ? -1 : i + 2;
    }
    return JsonStrings.parseHex(json, i + 2) < 0 ? -1 : i + 6;
  }

  private static int skipObject(byte[] json, int start, int depth) {
    int i = enterContainer(json, start, depth);
    while (getByte(json, i) != '}') {
      i = skipSeparator(json, skipItem(json, skipColon(json, skipName(json, i)), depth + 1), '}');
    }
    return i + 1;
  }

  private static int skipArray(byte[] json, int start, int depth) {
    int i = enterContainer(json, start, depth);
    while (getByte(json, i) != ']') {
      i = skipSeparator(json, skipItem(json, i, depth + 1), ']');
    }
    return i + 1;
  }

  /** The same as {@link #skipValue}, but small enough to be inlined for strings. */
  public static int skipItem(byte[] json, int i, int depth) {
    return getByte(json, i) == '"' ? skipRestOfString(json, i + 1) : skipValue(json, i, depth);
  }

  private static int skipLiteral(byte[] json, int start, String literal) {
    for (int i = 1; i < literal.length(); i++) {
      expectByte(json, start + i, literal.charAt(i));
    }
    return start + literal.length();
  }

  private static int skipNumber(byte[] json, int start) {
    int i = getByte(json, start) == '-' ? start + 1 : start;
    i = getByte(json, i) == '0' ? i + 1 : skipDigits(json, i);
    if (getByte(json, i) == '.') {
      i = skipDigits(json, i + 1);
    }
    if ((getByte(json, i) | 0x20) == 'e') {
      int sign = getByte(json, i + 1);
      i = skipDigits(json, sign == '+' || sign == '-' ? i + 2 : i + 1);
    }
    return i;
  }

  private static int skipDigits(byte[] json, int start) {
    int i = start;
    while ((char) (getByte(json, i) - '0') <= 9) {
      i++;
    }
    if (i == start) {
      throw createSyntaxError(json, i);
    }
    return i;
  }

  private static RuleEvaluationException createSyntaxError(byte[] json, int i) {
    String detail;
    if (json.length == 0) {
      detail = "it is empty";
    } else if (i >= json.length) {
      detail = "it ends too early";
    } else if (json[0] == 0) {
      detail = "it starts with a zero byte, as Schema Registry framing does";
    } else if (json[0] == (byte) 0xef && getByte(json, 1) == (byte) 0xbb) {
      detail = "it starts with a byte order mark";
    } else {
      detail = "at byte " + (i + 1);
    }
    return new RuleEvaluationException("its input is not valid JSON (" + detail + ")");
  }
}
