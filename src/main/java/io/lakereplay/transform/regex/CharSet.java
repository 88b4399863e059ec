package io.lakereplay.transform.regex;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.BitSet;
import java.util.Map;
import java.util.stream.IntStream;
import org.jcodings.IntHolder;
import org.jcodings.exception.JCodingsException;
import org.jcodings.specific.UTF8Encoding;
import org.jspecify.annotations.Nullable;

/** A mutable set of code points, which is formatted as explicit ranges. */
final class CharSet {
  private static final int CODE_POINT_COUNT = Character.MAX_CODE_POINT + 1;

  /** Inclusive ranges, as pairs of characters. All are ASCII, as in the C locale. */
  private static final Map<String, String> POSIX_CLASSES =
      Map.ofEntries(
          Map.entry("alnum", "09AZaz"),
          Map.entry("alpha", "AZaz"),
          Map.entry("ascii", "\0\177"),
          Map.entry("blank", "\t\t  "),
          Map.entry("cntrl", "\0\37\177\177"),
          Map.entry("digit", "09"),
          Map.entry("graph", "!~"),
          Map.entry("lower", "az"),
          Map.entry("print", " ~"),
          Map.entry("punct", "!/:@[`{~"),
          Map.entry("space", "\t\r  "),
          Map.entry("upper", "AZ"),
          Map.entry("word", "09AZ__az"),
          Map.entry("xdigit", "09AFaf"));

  private final BitSet members = new BitSet();

  static CharSet of(int codePoint) {
    return ofRanges(codePoint, codePoint);
  }

  /** Creates a set from inclusive ranges, as pairs of code points. */
  static CharSet ofRanges(int... bounds) {
    CharSet set = new CharSet();
    for (int i = 0; i < bounds.length; i += 2) {
      set.members.set(bounds[i], bounds[i + 1] + 1);
    }
    return set;
  }

  static boolean isClassName(String name) {
    return POSIX_CLASSES.containsKey(name);
  }

  /** A POSIX class such as {@code digit}. */
  static CharSet ofPosixClass(String name) {
    return ofRanges(POSIX_CLASSES.getOrDefault(name, "").chars().toArray());
  }

  /** A Unicode category, script or property, or null if there is none of that name. */
  static @Nullable CharSet ofProperty(String name) {
    // Joni's tables throw other exceptions for other characters.
    if (!name.matches("[A-Za-z][\\w -]{0,50}")) {
      return null;
    }
    byte[] bytes = name.getBytes(UTF_8);
    try {
      int type = UTF8Encoding.INSTANCE.propertyNameToCType(bytes, 0, bytes.length);
      int[] table = UTF8Encoding.INSTANCE.ctypeCodeRange(type, new IntHolder());
      return ofRanges(IntStream.of(table).skip(1).toArray());
    } catch (JCodingsException e) {
      return null;
    }
  }

  CharSet add(CharSet other) {
    members.or(other.members);
    return this;
  }

  CharSet retain(CharSet other) {
    members.and(other.members);
    return this;
  }

  CharSet negateIf(boolean negate) {
    if (negate) {
      members.flip(0, CODE_POINT_COUNT);
    }
    return this;
  }

  /** Adds the other cases of each member. One character never folds to two, as ß would to ss. */
  CharSet foldCaseIf(boolean fold) {
    if (fold) {
      int[] letters =
          members.length() <= 128 ? CasedLetters.ASCII_FOLDABLE_LETTERS : CasedLetters.All.LETTERS;
      BitSet folded = new BitSet();
      IntStream.of(letters).filter(members::get).forEach(c -> folded.set(CasedLetters.foldCase(c)));
      IntStream.of(letters).filter(c -> folded.get(CasedLetters.foldCase(c))).forEach(members::set);
    }
    return this;
  }

  /** Folds case, but adds no ASCII character for a non-ASCII member. */
  CharSet foldCaseWithoutCrossingAscii() {
    CharSet nonAscii = ofPosixClass("ascii").negateIf(true);
    CharSet ascii = ofPosixClass("ascii").retain(this).foldCaseIf(true);
    return retain(nonAscii).foldCaseIf(true).retain(nonAscii).add(ascii);
  }

  /** In the syntax that Joni and RE2/J share. */
  @Override
  public String toString() {
    BitSet set = (BitSet) members.clone();
    set.clear(Character.MIN_SURROGATE, Character.MAX_SURROGATE + 1);
    if (set.isEmpty()) {
      return "[^" + escapeCodePoint(0) + "-" + escapeCodePoint(CODE_POINT_COUNT - 1) + "]";
    }
    if (set.cardinality() == 1) {
      return escapeCodePoint(set.nextSetBit(0));
    }
    StringBuilder text = new StringBuilder("[");
    for (int first = set.nextSetBit(0); first >= 0; ) {
      int end = set.nextClearBit(first);
      text.append(escapeCodePoint(first))
          .append(end - first > 1 ? "-" + escapeCodePoint(end - 1) : "");
      first = set.nextSetBit(end);
    }
    return text.append(']').toString();
  }

  private static String escapeCodePoint(int codePoint) {
    return "\\x{" + Integer.toHexString(codePoint) + "}";
  }

  /** The letters that have another case. */
  private static final class CasedLetters {
    /** Includes the long s and the Kelvin sign. */
    static final int[] ASCII_FOLDABLE_LETTERS =
        IntStream.concat(IntStream.rangeClosed('A', 'z'), IntStream.of(0x17f, 0x212a)).toArray();

    /** The Turkish dotted and dotless i do not fold to i in other locales. */
    static int foldCase(int c) {
      return c == 0x130 || c == 0x131 ? c : Character.toLowerCase(Character.toUpperCase(c));
    }

    /** Initialized only when a pattern needs it. */
    static final class All {
      static final int[] LETTERS =
          IntStream.range(0, 0x20000)
              .filter(c -> foldCase(c) != c)
              .flatMap(c -> IntStream.of(c, foldCase(c)))
              .toArray();
    }
  }
}
