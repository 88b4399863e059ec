package io.lakereplay.archive.format;

import io.lakereplay.fs.Storage;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.StampedLock;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;

/** Runs storage requests concurrently on shared thread pools. */
public final class IoExecutor {
  /** The maximum number of concurrent requests to remote storage. */
  public static final int MAX_CONCURRENT_REQUESTS = 64;

  private static final int MAX_QUEUED_REQUESTS = 4 * MAX_CONCURRENT_REQUESTS;

  private static final ExecutorService REMOTE_EXECUTOR = createExecutor(MAX_CONCURRENT_REQUESTS);
  private static final ExecutorService LOCAL_EXECUTOR =
      createExecutor(Runtime.getRuntime().availableProcessors());

  /** Processes one item. It must not wait for other requests. */
  public interface Request<T, R> {
    R run(T item) throws IOException;
  }

  private IoExecutor() {}

  /** Idle threads terminate, so that they do not pin a finished job's class loader. */
  private static ExecutorService createExecutor(int threadCount) {
    ThreadPoolExecutor executor =
        new ThreadPoolExecutor(
            threadCount,
            threadCount,
            2,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            new BasicThreadFactory.Builder().namingPattern("lake-request-%d").daemon(true).build());
    executor.allowCoreThreadTimeOut(true);
    return executor;
  }

  public static <R> Future<R> submitRequest(Storage storage, Callable<R> request) {
    return (storage.isRemote() ? REMOTE_EXECUTOR : LOCAL_EXECUTOR).submit(request);
  }

  /** Returns the result for each item, in the order of {@code items}. */
  public static <T, R> List<R> mapInParallel(Storage storage, List<T> items, Request<T, R> request)
      throws IOException {
    return mapInParallel(storage.isRemote() ? REMOTE_EXECUTOR : LOCAL_EXECUTOR, items, request);
  }

  /** Uses the remote pool on any storage, for requests that block, such as a synced write. */
  public static <T, R> List<R> mapWithMaxConcurrency(List<T> items, Request<T, R> request)
      throws IOException {
    return mapInParallel(REMOTE_EXECUTOR, items, request);
  }

  private static <T, R> List<R> mapInParallel(
      ExecutorService executor, List<T> items, Request<T, R> request) throws IOException {
    Queue<Future<R>> pendingResults = new ArrayDeque<>();
    List<R> results = new ArrayList<>(items.size());
    StampedLock inFlightLock = new StampedLock();
    try {
      for (T item : items) {
        if (pendingResults.size() == MAX_QUEUED_REQUESTS) {
          results.add(awaitResult(pendingResults.remove()));
        }
        pendingResults.add(executor.submit(() -> runUnlessAborted(request, item, inFlightLock)));
      }
      while (!pendingResults.isEmpty()) {
        results.add(awaitResult(pendingResults.remove()));
      }
      return results;
    } finally {
      pendingResults.forEach(future -> future.cancel(false));
      // Wait for running requests: a write must not complete after its caller has failed.
      var unused = inFlightLock.writeLock();
    }
  }

  private static <T, R> R runUnlessAborted(Request<T, R> request, T item, StampedLock inFlightLock)
      throws IOException {
    long stamp = inFlightLock.tryReadLock();
    if (stamp == 0) {
      throw new InterruptedIOException();
    }
    try {
      return request.run(item);
    } finally {
      inFlightLock.unlockRead(stamp);
    }
  }

  public static <R> R awaitResult(Future<R> future) throws IOException {
    try {
      return future.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException cause) {
        throw cause;
      }
      if (e.getCause() instanceof RuntimeException cause) {
        throw cause;
      }
      throw new IllegalStateException(e);
    }
  }
}
