/** What all kinds of rules share: exceptions, the timeout, and byte-level text handling. */
package io.lakereplay.transform.common;
