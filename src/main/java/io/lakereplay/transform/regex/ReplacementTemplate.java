package io.lakereplay.transform.regex;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakereplay.transform.common.RuleSyntaxException;
import io.lakereplay.transform.common.Substitution;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/** The replacement of a match: literals, with a group reference between each two. */
final class ReplacementTemplate {
  private final String source;
  private final List<byte[]> literals = new ArrayList<>();
  private final List<Reference> references = new ArrayList<>();
  private final StringBuilder currentLiteral = new StringBuilder();

  private record Reference(int group, int index) {}

  private ReplacementTemplate(String source) {
    this.source = source;
  }

  /** The replacement of a {@code searchReplace}: {@code %0} to {@code %9} and {@code %%}. */
  static ReplacementTemplate parsePercentSyntax(String source) {
    ReplacementTemplate template = new ReplacementTemplate(source);
    int i = 0;
    while (i < source.length()) {
      char c = source.charAt(i++);
      char next = i < source.length() ? source.charAt(i) : 0;
      if (c != '%') {
        template.currentLiteral.append(c);
      } else if (next == '%') {
        template.currentLiteral.append(source.charAt(i++));
      } else if (isDigit(next)) {
        template.addReference(next - '0', i++ - 1);
      } else {
        throw new RuleSyntaxException(
            source,
            i - 1,
            "In a replacement, write %% for a percent sign and %0 to %9 for groups.");
      }
    }
    template.finishLiteral();
    return template;
  }

  /** The rewrite pattern of a {@code keyRewrite}, as RE2/J reads it. */
  static ReplacementTemplate parseDollarSyntax(
      String source, int groupCount, Map<String, Integer> names) {
    ReplacementTemplate template = new ReplacementTemplate(source);
    int i = 0;
    while (i < source.length()) {
      int start = i;
      char c = source.charAt(i++);
      char next = i < source.length() ? source.charAt(i) : 0;
      if (c == '\\' && next != 0 && !isDigit(next)) {
        template.currentLiteral.append(source.charAt(i++));
      } else if (c == '$' && isDigit(next)) {
        // Use the longest digit prefix that is a group number: with one group, $10 is $1 and a 0.
        int group = source.charAt(i++) - '0';
        while (i < source.length()
            && isDigit(source.charAt(i))
            && group * 10 + source.charAt(i) - '0' <= groupCount) {
          group = group * 10 + source.charAt(i++) - '0';
        }
        template.addReference(group, start);
      } else if (c == '$' && next == '{' && source.indexOf('}', i) > 0) {
        String name = source.substring(i + 1, source.indexOf('}', i));
        Integer group = name.matches("[0-9]{1,5}") ? Integer.valueOf(name) : names.get(name);
        if (group == null) {
          throw new RuleSyntaxException(
              source, start, "The match pattern has no group (?P<" + name + ">...).");
        }
        template.addReference(group, start);
        i += name.length() + 2;
      } else if (c == '$' || c == '\\') {
        throw new RuleSyntaxException(
            source,
            start,
            "In a rewrite pattern, write $1 or ${name} for a group, \\$ for a dollar sign and \\\\ for"
                + " a backslash.");
      } else {
        template.currentLiteral.append(c);
      }
    }
    template.finishLiteral();
    template.checkGroups(groupCount);
    return template;
  }

  BitSet getReferencedGroups() {
    BitSet referenced = new BitSet();
    references.stream()
        .mapToInt(Reference::group)
        .filter(group -> group > 0)
        .forEach(referenced::set);
    return referenced;
  }

  /** Makes group 1 refer to the whole match, as it does if the regex has no groups. */
  void mapFirstGroupToWholeMatch() {
    references.replaceAll(
        reference -> reference.group() == 1 ? new Reference(0, reference.index()) : reference);
  }

  void checkGroups(int groupCount) {
    for (Reference reference : references) {
      if (reference.group() > groupCount) {
        throw new RuleSyntaxException(
            source,
            reference.index(),
            "There is no group %d: the regex captures %d. Put ( ) around the part to capture."
                .formatted(reference.group(), groupCount));
      }
    }
  }

  /** Writes the replacement for the last match of a text that starts at {@code base}. */
  void writeReplacement(Engine.Search match, int base, Substitution.MatchListener listener) {
    for (int i = 0; i < references.size(); i++) {
      listener.appendLiteral(literals.get(i));
      int group = references.get(i).group();
      int start = match.getGroupStart(group);
      if (start >= 0 && start < match.getGroupEnd(group)) {
        listener.appendGroup(base + start, base + match.getGroupEnd(group));
      }
    }
    listener.appendLiteral(literals.get(references.size()));
  }

  private void addReference(int group, int index) {
    finishLiteral();
    references.add(new Reference(group, index));
  }

  private void finishLiteral() {
    literals.add(currentLiteral.toString().getBytes(UTF_8));
    currentLiteral.setLength(0);
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }
}
