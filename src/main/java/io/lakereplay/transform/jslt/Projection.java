package io.lakereplay.transform.jslt;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakereplay.transform.json.JsonStrings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The members of a value that an expression can read. The others need not be built. */
final class Projection {
  final String name;

  /** Whether the whole subtree can be read. */
  boolean includesSubtree;

  private final byte[] nameBytes;
  private final List<Projection> members = new ArrayList<>();

  Projection(String name) {
    this.name = name;
    nameBytes = name.getBytes(UTF_8);
  }

  boolean isEmpty() {
    return !includesSubtree && members.isEmpty();
  }

  /** Returns the member of this name, and adds it if it is absent. */
  Projection addMember(String member) {
    for (Projection existing : members) {
      if (existing.name.equals(member)) {
        return existing;
      }
    }
    Projection added = new Projection(member);
    members.add(added);
    return added;
  }

  /**
   * The member whose raw JSON name is between {@code from} and {@code to}, or null if it is not
   * read.
   */
  @Nullable Projection findMember(byte[] json, int from, int to) {
    if (JsonStrings.hasEscape(json, from, to)) {
      byte[] text = JsonStrings.decode(json, from, to);
      return findDecodedMember(text, 0, text.length);
    }
    return findDecodedMember(json, from, to);
  }

  private @Nullable Projection findDecodedMember(byte[] text, int from, int to) {
    for (int i = 0; i < members.size(); i++) {
      byte[] expected = members.get(i).nameBytes;
      if (expected.length == to - from
          && Arrays.equals(expected, 0, expected.length, text, from, to)) {
        return members.get(i);
      }
    }
    return null;
  }
}
