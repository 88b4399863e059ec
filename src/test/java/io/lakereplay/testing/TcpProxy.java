package io.lakereplay.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** A proxy between two loopback ports that injects latency and disconnects. */
public final class TcpProxy implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 512, InetAddress.getLoopbackAddress());
  private final ExecutorService threads =
      Executors.newCachedThreadPool(TcpProxy::createDaemonThread);
  private final AtomicInteger requestCount = new AtomicInteger();
  private final AtomicInteger remainingDisconnects = new AtomicInteger();
  private final AtomicInteger disconnectCount = new AtomicInteger();
  private final AtomicReference<Stall> stall = new AtomicReference<>();
  private final int targetPort;
  private volatile Duration latency = Duration.ZERO;
  private volatile long disconnectAfterBytes;

  private record Stall(String text, Duration duration) {}

  public TcpProxy(int targetPort) throws IOException {
    this.targetPort = targetPort;
    threads.execute(this::acceptConnections);
  }

  public int getPort() {
    return listener.getLocalPort();
  }

  /** Delays each request. A request is what a client sends until the server responds. */
  public void addLatency(Duration perRequest) {
    latency = perRequest;
  }

  /** Disconnects the next {@code times} responses that exceed {@code bytes}. */
  public void truncateResponses(long bytes, int times) {
    disconnectAfterBytes = bytes;
    remainingDisconnects.set(times);
  }

  /** Delays the next request whose first bytes contain {@code text}. */
  public void stallOnce(String text, Duration time) {
    stall.set(new Stall(text, time));
  }

  public int getRequestCount() {
    return requestCount.get();
  }

  public int getDisconnectCount() {
    return disconnectCount.get();
  }

  private void acceptConnections() {
    try {
      while (true) {
        Socket client = listener.accept();
        threads.execute(() -> forwardResponses(client));
      }
    } catch (IOException closed) {
      threads.shutdownNow();
    }
  }

  private void forwardResponses(Socket client) {
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), targetPort)) {
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      AtomicBoolean requestInProgress = new AtomicBoolean();
      threads.execute(() -> forwardRequests(client, server, requestInProgress));
      InputStream responses = server.getInputStream();
      byte[] buffer = new byte[16 << 10];
      long responseBytes = 0;
      for (int count; (count = responses.read(buffer)) >= 0; ) {
        responseBytes = (requestInProgress.getAndSet(false) ? 0 : responseBytes) + count;
        if (responseBytes > disconnectAfterBytes
            && remainingDisconnects.getAndUpdate(n -> Math.max(0, n - 1)) > 0) {
          client
              .getOutputStream()
              .write(buffer, 0, (int) Math.max(0, count - (responseBytes - disconnectAfterBytes)));
          disconnectCount.incrementAndGet();
          return;
        }
        client.getOutputStream().write(buffer, 0, count);
      }
    } catch (IOException closed) {
      // One side has closed, and closing the other propagates that.
    }
  }

  private void forwardRequests(Socket client, Socket server, AtomicBoolean requestInProgress) {
    try (server) {
      InputStream requestStream = client.getInputStream();
      byte[] buffer = new byte[16 << 10];
      for (int count; (count = requestStream.read(buffer)) >= 0; ) {
        if (!requestInProgress.getAndSet(true)) {
          requestCount.incrementAndGet();
          Thread.sleep(latency.toMillis());
          Stall pendingStall = stall.get();
          if (pendingStall != null
              && new String(buffer, 0, count, ISO_8859_1).contains(pendingStall.text())
              && stall.compareAndSet(pendingStall, null)) {
            Thread.sleep(pendingStall.duration().toMillis());
          }
        }
        server.getOutputStream().write(buffer, 0, count);
      }
    } catch (IOException | InterruptedException closed) {
      // One side has closed, and closing the other propagates that.
    }
  }

  private static Thread createDaemonThread(Runnable task) {
    Thread thread = new Thread(task, "tcp-proxy");
    thread.setDaemon(true);
    return thread;
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
