package io.lakereplay.fs;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.FileSystemException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Retries a request until {@link #RETRY_TIMEOUT}. Flink's restart strategy handles longer outages.
 */
public final class RetryExecutor {
  private static final Logger LOG = LoggerFactory.getLogger(RetryExecutor.class);
  private static final Duration RETRY_TIMEOUT = Duration.ofSeconds(6);

  public interface Request<T> {
    T send() throws IOException;
  }

  private RetryExecutor() {}

  /** A {@link FileSystemException} is a permanent error, and is not retried. */
  public static <T> T executeWithRetry(String location, Request<T> request) throws IOException {
    long startNanos = System.nanoTime();
    for (int attempt = 0; ; attempt++) {
      try {
        return request.send();
      } catch (IOException e) {
        if (e instanceof FileSystemException
            || Thread.currentThread().isInterrupted()
            || System.nanoTime() - startNanos > RETRY_TIMEOUT.toNanos()) {
          throw e;
        }
        LOG.info("Retrying {} after: {}", location, e.getMessage());
        sleepWithBackoff(attempt);
      }
    }
  }

  private static void sleepWithBackoff(int attempt) throws InterruptedIOException {
    try {
      Thread.sleep(ThreadLocalRandom.current().nextLong(20L << Math.min(attempt, 6)));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted during the retry backoff");
    }
  }
}
