package io.lakereplay.client.submit;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Waits for the futures of Flink's clients. */
final class FlinkFutures {
  static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(10);

  private FlinkFutures() {}

  static <T> T awaitResponse(Future<T> response) throws IOException {
    try {
      return response.get(REQUEST_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      throw new IOException(FailureCause.fromException(e).describe(), e.getCause());
    } catch (TimeoutException e) {
      throw new IOException("no response within " + REQUEST_TIMEOUT.toSeconds() + " s", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting for Flink");
    }
  }
}
