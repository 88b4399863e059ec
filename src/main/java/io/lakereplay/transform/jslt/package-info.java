/**
 * {@code function} and {@code filter}: JSLT with resource limits, exact numbers and redacted
 * errors.
 */
package io.lakereplay.transform.jslt;
