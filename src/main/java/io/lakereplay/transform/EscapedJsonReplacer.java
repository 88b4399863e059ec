package io.lakereplay.transform;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakereplay.transform.common.BoundedByteArrayBuilder;
import io.lakereplay.transform.common.RuleEvaluationException;
import io.lakereplay.transform.common.Substitution;
import io.lakereplay.transform.json.JsonStrings;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Applies a substitution to a JSON document that contains escapes.
 *
 * <p>It searches the decoded document, to find text that escapes hide, and the raw document, for
 * patterns that spell out an escape. Where matches overlap, the raw one applies only if it strictly
 * contains the decoded ones. A raw match that starts or ends within an escape is ignored.
 */
final class EscapedJsonReplacer {
  /** A Unicode or slash escape, at any depth of JSON within a JSON string. */
  private static final Pattern NESTED_ESCAPE =
      Pattern.compile("(?<!\\\\)\\\\++(?:u(\\p{XDigit}{4})|/)");

  private final byte[] json;
  private final BoundedByteArrayBuilder output = new BoundedByteArrayBuilder();
  private int remainingMatches;
  private int copiedUpTo;

  private EscapedJsonReplacer(byte[] json, int matchLimit) {
    this.json = json;
    remainingMatches = matchLimit;
  }

  /** Returns the valid document {@code json} with its matches replaced, or null if it has none. */
  static byte @Nullable [] replace(Substitution substitution, byte[] json) {
    int[] sourceIndexes = new int[json.length + 1];
    byte[] decoded = JsonStrings.decode(json, 0, json.length, sourceIndexes);
    rejectHiddenMatches(substitution, decoded);
    MatchList decodedMatches = new MatchList(json, sourceIndexes);
    MatchList rawMatches = new MatchList(json, null);
    substitution.findMatches(decoded, 0, decoded.length, decodedMatches);
    substitution.findMatches(json, 0, json.length, rawMatches);
    if (decodedMatches.size + rawMatches.size == 0) {
      return null;
    }
    BitSet characterBoundaries = new BitSet(json.length);
    Arrays.stream(sourceIndexes).forEach(characterBoundaries::set);
    return new EscapedJsonReplacer(json, substitution.getMatchLimit())
        .mergeMatches(decodedMatches, rawMatches, characterBoundaries);
  }

  /**
   * Fails if escapes that remain in {@code text} hide a match. They remain in JSON within a JSON
   * string, and in text that is not one JSON document. Whether they are escapes at all is uncertain
   * there, so no replacement is known to be right.
   */
  static void rejectHiddenMatches(Substitution substitution, byte[] text) {
    if (!JsonStrings.hasEscape(text, 0, text.length)) {
      return;
    }
    byte[] unescaped =
        NESTED_ESCAPE
            .matcher(new String(text, UTF_8))
            .replaceAll(
                escape ->
                    escape.group(1) == null
                        ? "/"
                        : Matcher.quoteReplacement(
                            String.valueOf((char) HexFormat.fromHexDigits(escape.group(1)))))
            .getBytes(UTF_8);
    if (unescaped.length < text.length
        && countMatches(substitution, unescaped) > countMatches(substitution, text)) {
      throw new RuleEvaluationException(
          "JSON escapes hide a match in JSON that is embedded in a string or in other text; unpack"
              + " it first with a function and from-json(), or overwrite the target with SET TO");
    }
  }

  private static int countMatches(Substitution substitution, byte[] text) {
    MatchList matches = new MatchList(text, null);
    substitution.findMatches(text, 0, text.length, matches);
    return matches.size;
  }

  private byte @Nullable [] mergeMatches(MatchList decoded, MatchList raw, BitSet boundaries) {
    int matchLimit = remainingMatches;
    int next = 0;
    for (int i = 0; i < raw.size; i++) {
      int start = raw.starts[i];
      int end = raw.ends[i];
      if (start == end || !boundaries.get(start) || !boundaries.get(end)) {
        continue;
      }
      while (next < decoded.size && decoded.starts[next] < start && decoded.ends[next] <= start) {
        writeMatch(decoded, next++);
      }
      int afterContained = next;
      while (afterContained < decoded.size && decoded.ends[afterContained] <= end) {
        afterContained++;
      }
      boolean coveredFromStart =
          next < decoded.size
              && (decoded.starts[next] < start
                  || (decoded.starts[next] == start && decoded.ends[next] == end));
      boolean overlappedAtEnd =
          afterContained < decoded.size && decoded.starts[afterContained] < end;
      if (!coveredFromStart && !overlappedAtEnd) {
        writeMatch(raw, i);
        next = afterContained;
      }
    }
    while (next < decoded.size) {
      writeMatch(decoded, next++);
    }
    output.append(json, copiedUpTo, json.length);
    return remainingMatches == matchLimit ? null : output.toArray();
  }

  private void writeMatch(MatchList matches, int index) {
    if (remainingMatches > 0) {
      remainingMatches--;
      output.append(json, copiedUpTo, matches.starts[index]);
      matches.writeReplacement(index, output);
      copiedUpTo = matches.ends[index];
    }
  }

  /** Matches as ranges of the raw document, with their rendered replacements. */
  private static final class MatchList implements Substitution.MatchListener {
    private final byte[] json;

    /** Maps indexes of the searched text to indexes in {@link #json}; null if they are equal. */
    private final int @Nullable [] sourceIndexes;

    private final BoundedByteArrayBuilder replacements = new BoundedByteArrayBuilder();
    private int[] starts = new int[8];
    private int[] ends = new int[8];
    private int[] replacementStarts = new int[8];
    private int size;
    private boolean escapeLiterals;

    MatchList(byte[] json, int @Nullable [] sourceIndexes) {
      this.json = json;
      this.sourceIndexes = sourceIndexes;
    }

    @Override
    public void startMatch(int from, int to) {
      if (size == starts.length) {
        starts = Arrays.copyOf(starts, 2 * size);
        ends = Arrays.copyOf(ends, 2 * size);
        replacementStarts = Arrays.copyOf(replacementStarts, 2 * size);
      }
      starts[size] = toSourceIndex(from);
      ends[size] = toSourceIndex(to);
      replacementStarts[size] = replacements.size();
      escapeLiterals = sourceIndexes != null && isEscapedStringContent(starts[size], ends[size]);
      size++;
    }

    @Override
    public void appendGroup(int from, int to) {
      replacements.append(json, toSourceIndex(from), toSourceIndex(to));
    }

    @Override
    public void appendLiteral(byte[] literal) {
      if (escapeLiterals) {
        JsonStrings.escape(literal, replacements);
      } else {
        replacements.append(literal);
      }
    }

    void writeReplacement(int index, BoundedByteArrayBuilder output) {
      int end = index + 1 < size ? replacementStarts[index + 1] : replacements.size();
      output.append(replacements, replacementStarts[index], end);
    }

    private int toSourceIndex(int index) {
      return sourceIndexes == null ? index : sourceIndexes[index];
    }

    /** Whether the range contains an escape and lies within one string. */
    private boolean isEscapedStringContent(int from, int to) {
      boolean hasEscape = false;
      for (int i = from; i < to; i += json[i] == '\\' ? 2 : 1) {
        if (json[i] == '"') {
          return false;
        }
        hasEscape |= json[i] == '\\';
      }
      return hasEscape;
    }
  }
}
