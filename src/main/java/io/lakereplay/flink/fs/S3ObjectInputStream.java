package io.lakereplay.flink.fs;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.input.ProxyInputStream;

/** The response body of one GET request. Any premature end throws an {@link IOException}. */
final class S3ObjectInputStream extends ProxyInputStream {
  private final Closeable abortAction;
  private long remainingBytes;

  S3ObjectInputStream(InputStream content, long length, Closeable abortAction) {
    super(content);
    this.remainingBytes = length;
    this.abortAction = abortAction;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    try {
      return super.read(buffer, offset, length);
    } catch (RuntimeException e) {
      throw new IOException(e.toString());
    }
  }

  @Override
  protected void afterRead(int count) throws IOException {
    if (count < 0 && remainingBytes > 0) {
      throw new EOFException(
          "the response ended " + remainingBytes + " bytes before its Content-Length");
    }
    remainingBytes -= Math.max(count, 0);
  }

  @Override
  public void close() throws IOException {
    // A connection can be reused only if its response body was read completely.
    (remainingBytes > 0 ? abortAction : in).close();
  }
}
