package io.lakereplay.client.lifecycle;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Instant;

/**
 * The process that launched an attempt.
 *
 * @param startedAt its start time in epoch milliseconds, which detects a reused pid
 */
public record OwnerProcess(
    @JsonProperty(value = "host", required = true) String host,
    @JsonProperty("pid") long pid,
    @JsonProperty("since") long startedAt) {
  private static final long START_TIME_TOLERANCE_MILLIS = 5000;

  static OwnerProcess getCurrent() {
    ProcessHandle process = ProcessHandle.current();
    return new OwnerProcess(getLocalHostName(), process.pid(), getStartTime(process.info()));
  }

  boolean isOnLocalHost() {
    return host.equals(getLocalHostName());
  }

  /** Only valid on the local host. A zombie keeps its pid, but has no command. */
  boolean isAlive() {
    return ProcessHandle.of(pid)
        .map(ProcessHandle::info)
        .filter(info -> info.command().isPresent() || info.commandLine().isPresent())
        .filter(info -> Math.abs(getStartTime(info) - startedAt) < START_TIME_TOLERANCE_MILLIS)
        .isPresent();
  }

  private static long getStartTime(ProcessHandle.Info info) {
    return info.startInstant().map(Instant::toEpochMilli).orElse(0L);
  }

  private static String getLocalHostName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      return "localhost";
    }
  }
}
