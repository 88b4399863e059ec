package io.lakereplay.archive.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class IoExecutorTest {
  @Test
  void testFailureIsThrownAfterRunningRequestsFinish() {
    CompletableFuture<Boolean> started = new CompletableFuture<>();
    AtomicBoolean finished = new AtomicBoolean();

    assertThatThrownBy(
            () ->
                IoExecutor.mapWithMaxConcurrency(
                    List.of("failing", "slow"),
                    item -> {
                      if (item.equals("failing") && started.join()) {
                        throw new IOException("broken");
                      }
                      started.complete(true);
                      finished.set(
                          new CompletableFuture<Boolean>()
                              .completeOnTimeout(true, 200, TimeUnit.MILLISECONDS)
                              .join());
                      return item;
                    }))
        .hasMessage("broken");
    assertThat(finished).isTrue();
  }
}
