package io.lakereplay.archive.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.InterruptedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class LargeRecordPermitTest {

  /** Flink loads each job's classes separately. */
  @Test
  void testPermitExcludesOtherClassLoadersAndIsInterruptible() throws Exception {
    URL[] classPath = {LargeRecordPermit.class.getProtectionDomain().getCodeSource().getLocation()};
    try (URLClassLoader otherJob = new URLClassLoader(classPath, null)) {
      Class<?> otherPermit = otherJob.loadClass(LargeRecordPermit.class.getName());
      FutureTask<Boolean> interrupted = createAcquisition(otherPermit);
      FutureTask<Boolean> waiting = createAcquisition(otherPermit);
      LargeRecordPermit.acquire();
      try {
        LargeRecordPermit.acquire();
        LargeRecordPermit.release();
        startAndAwaitBlocked(interrupted).interrupt();
        assertThatThrownBy(interrupted::get).hasRootCauseInstanceOf(InterruptedIOException.class);
        startAndAwaitBlocked(waiting);
        assertThat(waiting).isNotDone();
      } finally {
        LargeRecordPermit.release();
      }
      assertThat(waiting.get(60, TimeUnit.SECONDS)).isTrue();
    }
  }

  private static FutureTask<Boolean> createAcquisition(Class<?> permitClass) {
    return new FutureTask<>(
        () -> {
          permitClass.getMethod("acquire").invoke(null);
          permitClass.getMethod("release").invoke(null);
          return true;
        });
  }

  private static Thread startAndAwaitBlocked(Runnable task) {
    Thread thread = new Thread(task);
    thread.start();
    await().until(() -> thread.getState() == Thread.State.WAITING);
    return thread;
  }
}
