/**
 * Regex substitution in five dialects, on two libraries. A pattern is never passed to a library as
 * written, because engines interpret the same text differently. Its dialect's parser normalizes it
 * to a few unambiguous constructs, and rejects what it cannot normalize.
 */
package io.lakereplay.transform.regex;
