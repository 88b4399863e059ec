package io.lakereplay.client.lifecycle;

import io.lakereplay.config.ErrorReport;
import io.lakereplay.config.SecretRedactor;
import io.lakereplay.fs.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.apache.log4j.Layout;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.RollingFileAppender;
import org.apache.log4j.spi.LoggingEvent;

/**
 * Writes this process's log, redacted, to a replay's state directory. Object stores cannot append,
 * so for them the log is kept on the local disk and uploaded at the end.
 */
final class RedactingLogAppender implements AutoCloseable {
  private static final long MAX_FILE_BYTES = 64L << 20;

  private final Storage stateStorage;
  private final String logPath;
  private final Path localFile;
  private final FlushableAppender appender = new FlushableAppender();
  private final ScheduledExecutorService flusher =
      Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("log-flush"));

  RedactingLogAppender(JobMetadataStore metadataStore, String name, SecretRedactor redactor)
      throws IOException {
    stateStorage = metadataStore.getStorage();
    logPath = metadataStore.getLogPath(name);
    localFile =
        stateStorage.isRemote()
            ? Files.createTempFile("lake-replay", ".log")
            : Path.of(stateStorage.getLocation(logPath));
    Files.createDirectories(localFile.getParent());
    appender.setLayout(new RedactingLayout(redactor));
    appender.setEncoding("UTF-8");
    appender.setMaximumFileSize(MAX_FILE_BYTES);
    // Buffered, because a line is logged for each of possibly millions of files.
    appender.setFile(localFile.toString(), true, true, 64 << 10);
    var unused = flusher.scheduleWithFixedDelay(appender::flush, 1, 1, TimeUnit.SECONDS);
    Logger.getRootLogger().addAppender(appender);
    Logger.getRootLogger().setLevel(Level.INFO);
    Logger.getLogger("org.apache.kafka").setLevel(Level.WARN);
    // Flink's committer registers a gauge again at every checkpoint, which logs a warning.
    Logger.getLogger("org.apache.flink.metrics.MetricGroup").setLevel(Level.ERROR);
  }

  @Override
  public void close() throws IOException {
    flusher.shutdownNow();
    Logger.getRootLogger().setLevel(Level.OFF);
    Logger.getLogger("org.apache.kafka").setLevel(null);
    Logger.getRootLogger().removeAppender(appender);
    appender.close();
    if (stateStorage.isRemote()) {
      stateStorage.writeFile(logPath, out -> Files.copy(localFile, out));
      Files.delete(localFile);
    }
  }

  private static final class FlushableAppender extends RollingFileAppender {
    synchronized void flush() {
      if (qw != null) {
        qw.flush();
      }
    }
  }

  private static final class RedactingLayout extends Layout {
    private final SecretRedactor redactor;

    RedactingLayout(SecretRedactor redactor) {
      this.redactor = redactor;
    }

    @Override
    public String format(LoggingEvent event) {
      String logger = event.getLoggerName();
      StringBuilder line = new StringBuilder(160);
      line.append(Instant.ofEpochMilli(event.getTimeStamp())).append(' ');
      line.append(event.getLevel()).append(' ');
      line.append(logger, logger.lastIndexOf('.') + 1, logger.length()).append(": ");
      line.append(event.getRenderedMessage()).append('\n');
      if (event.getThrowableInformation() != null) {
        ErrorReport report =
            ErrorReport.of(event.getThrowableInformation().getThrowable(), redactor);
        line.append(report.code()).append(": ").append(report.message()).append('\n');
        line.append(String.join("\n", event.getThrowableStrRep())).append('\n');
      }
      return redactor.redact(line.toString());
    }

    @Override
    public boolean ignoresThrowable() {
      return false;
    }

    @Override
    public void activateOptions() {}
  }
}
