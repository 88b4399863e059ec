package io.lakereplay.transform.json;

/**
 * Iterates over the members of an object or the elements of an array in a valid JSON document. Any
 * other value has no children. It allocates, so it is for diagnostics and not for every record.
 */
public final class JsonChildIterator {
  private final byte[] json;
  private final char closingBracket;
  private int position;
  private int nameStart;
  private int nameEnd;
  private int index = -1;

  /** {@code start} is the index of a value's first byte. */
  public JsonChildIterator(byte[] json, int start) {
    this.json = json;
    closingBracket = json[start] == '{' ? '}' : json[start] == '[' ? ']' : 0;
    position = start;
  }

  public boolean isObject() {
    return closingBracket == '}';
  }

  /** Moves to the next child. After it has returned false, it must not be called again. */
  public boolean advance() {
    if (closingBracket == 0) {
      return false;
    }
    position =
        index++ < 0
            ? JsonScanner.enterContainer(json, position, 0)
            : JsonScanner.skipSeparator(
                json, JsonScanner.skipItem(json, position, 0), closingBracket);
    if (json[position] == closingBracket) {
      return false;
    }
    if (isObject()) {
      nameStart = position;
      nameEnd = JsonScanner.skipName(json, position);
      position = JsonScanner.skipColon(json, nameEnd);
    }
    return true;
  }

  /** The decoded name of the current member. */
  public String getName() {
    return JsonStrings.toString(json, nameStart + 1, nameEnd - 1);
  }

  /** The index of the current child among its siblings. */
  public int getIndex() {
    return index;
  }

  /** The index of the first byte of the current child's value. */
  public int getValueStart() {
    return position;
  }
}
