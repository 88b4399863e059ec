package io.lakereplay.cli;

import io.lakereplay.client.lifecycle.JobLauncher;
import io.lakereplay.client.lifecycle.JobLifecycleService;
import io.lakereplay.client.preflight.LaunchProgressListener;
import io.lakereplay.config.ErrorReport;
import io.lakereplay.config.SecretRedactor;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.lang3.SystemUtils;

/**
 * Turns Ctrl-C into a pause, and for an embedded replay SIGTERM and SIGHUP too. A shutdown hook
 * cannot do this, because Flink's hooks run concurrently and close the cluster during the
 * savepoint.
 */
final class PauseOnSignalHandler implements AutoCloseable {
  private final SignalHandlerRegistration registration;
  private final CountDownLatch submitted = new CountDownLatch(1);
  private final AtomicBoolean pausing = new AtomicBoolean();
  private final JobLifecycleService lifecycle;
  private final String name;
  private final LaunchProgressListener listener;

  PauseOnSignalHandler(
      JobLifecycleService lifecycle, JobLauncher launcher, LaunchProgressListener listener) {
    this.lifecycle = lifecycle;
    this.name = launcher.getName();
    this.listener = listener;
    boolean handlesTermination = launcher.isEmbedded() && SystemUtils.IS_OS_UNIX;
    registration =
        new SignalHandlerRegistration(
            handlesTermination ? List.of("INT", "TERM", "HUP") : List.of("INT"), this::pauseReplay);
  }

  /** The job is submitted, so it can be paused from now on. */
  void markSubmitted() {
    submitted.countDown();
  }

  /** Runs on a signal handler thread. */
  private void pauseReplay(String signal) {
    if (pausing.getAndSet(true)) {
      if (signal.equals("INT")) {
        System.exit(LakeReplayCli.EXIT_UNFINISHED);
      }
      return;
    }
    listener.onNote("\nPausing. Press Ctrl-C again to quit at once, without a savepoint.");
    try {
      submitted.await();
      lifecycle.pauseReplay(name);
    } catch (IOException | InterruptedException | RuntimeException e) {
      listener.onNote(ErrorReport.of(e, SecretRedactor.PATTERNS_ONLY).message());
      pausing.set(false);
    }
  }

  @Override
  public void close() {
    registration.close();
  }
}
