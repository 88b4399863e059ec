package io.lakereplay.fs;

import io.lakereplay.fs.Storage.Entry;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Runs the tasks of one recursive listing concurrently, until all complete or one fails. */
public final class ParallelDirectoryLister {
  public interface ListingTask {
    void run(ParallelDirectoryLister lister) throws IOException;
  }

  private final ExecutorService executor;
  private final Consumer<Entry> fileConsumer;
  private final AtomicInteger pendingTaskCount = new AtomicInteger();
  private final CompletableFuture<Boolean> completion = new CompletableFuture<>();

  private ParallelDirectoryLister(int threadCount, Consumer<Entry> fileConsumer) {
    this.executor =
        Executors.newFixedThreadPool(threadCount, ParallelDirectoryLister::createDaemonThread);
    this.fileConsumer = fileConsumer;
  }

  /** Lists recursively, with one request per directory. */
  public static void listByDirectory(
      Storage storage, String directory, int threadCount, Consumer<Entry> fileConsumer)
      throws IOException {
    runListing(threadCount, fileConsumer, lister -> lister.listRecursively(storage, directory));
  }

  public static void runListing(int threadCount, Consumer<Entry> fileConsumer, ListingTask rootTask)
      throws IOException {
    ParallelDirectoryLister lister = new ParallelDirectoryLister(threadCount, fileConsumer);
    try {
      lister.submitTask(rootTask);
      lister.completion.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The listing was interrupted");
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException cause) {
        throw cause;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } finally {
      lister.close();
    }
  }

  public void submitTask(ListingTask task) {
    pendingTaskCount.incrementAndGet();
    executor.execute(
        () -> {
          try {
            task.run(this);
            if (pendingTaskCount.decrementAndGet() == 0) {
              completion.complete(true);
            }
          } catch (Throwable cause) {
            completion.completeExceptionally(cause);
          }
        });
  }

  /** Passes the files among {@code entries} to the consumer. */
  public synchronized void emitFiles(List<Entry> entries) {
    for (Entry entry : entries) {
      if (!entry.directory() && !completion.isDone()) {
        fileConsumer.accept(entry);
      }
    }
  }

  private void listRecursively(Storage storage, String directory) throws IOException {
    List<Entry> entries = storage.listDirectory(directory);
    for (Entry entry : entries) {
      if (entry.directory()) {
        submitTask(lister -> listRecursively(storage, entry.path()));
      }
    }
    emitFiles(entries);
  }

  /** Synchronized, so that the consumer is not running after {@link #runListing} returns. */
  private synchronized void close() {
    completion.complete(false);
    executor.shutdownNow();
  }

  private static Thread createDaemonThread(Runnable runnable) {
    Thread thread = new Thread(runnable, "lake-listing");
    thread.setDaemon(true);
    return thread;
  }
}
