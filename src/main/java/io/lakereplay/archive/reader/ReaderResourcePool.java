package io.lakereplay.archive.reader;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The heap and the open streams that a group of {@link PartitionReader}s shares. The pools of all
 * slots of a process add up to a quarter of the heap for readers, an eighth for decompressors and a
 * sixteenth for prefetch queues. Thread-safe.
 */
public final class ReaderResourcePool {
  private static final int LOCAL_STREAMS_PER_PROCESS = 256;
  private static final int REMOTE_STREAMS_PER_PROCESS = 24;
  private static final long MAX_PREFETCH_BYTES = 16 << 20;

  /** Smaller records are never deferred, however many readers there are. */
  static final long MIN_DEFERRED_BYTES = 64 << 10;

  private static final ReaderResourcePool PROCESS_POOL = forSubtask(1);

  private final long capacityBytes;
  private final Semaphore localStreamPermits;
  private final Semaphore remoteStreamPermits;
  private final AtomicLong freeDecompressorBytes;
  private final AtomicInteger readerCount = new AtomicInteger();

  ReaderResourcePool(long capacityBytes, int localStreamCount, int remoteStreamCount) {
    this.capacityBytes = capacityBytes;
    localStreamPermits = new Semaphore(localStreamCount);
    remoteStreamPermits = new Semaphore(remoteStreamCount);
    freeDecompressorBytes = new AtomicLong(capacityBytes / 2);
  }

  /**
   * Creates the pool of one source subtask.
   *
   * @param slotsInProcess the TaskManager's slot count, whichever jobs occupy the slots
   */
  public static ReaderResourcePool forSubtask(int slotsInProcess) {
    if (slotsInProcess < 1) {
      throw new IllegalArgumentException("slotsInProcess must be positive: " + slotsInProcess);
    }
    return new ReaderResourcePool(
        Runtime.getRuntime().maxMemory() / 4 / slotsInProcess,
        Math.max(1, LOCAL_STREAMS_PER_PROCESS / slotsInProcess),
        Math.max(1, REMOTE_STREAMS_PER_PROCESS / slotsInProcess));
  }

  /** Returns the pool that all readers outside a Flink task share: plan, preview and verify. */
  public static ReaderResourcePool forProcess() {
    return PROCESS_POOL;
  }

  /** Returns the heap that the caller may fill with records that the readers have returned. */
  public long getPrefetchBytes() {
    return Math.min(MAX_PREFETCH_BYTES, capacityBytes / 4);
  }

  void registerReader() {
    readerCount.incrementAndGet();
  }

  void unregisterReader() {
    readerCount.decrementAndGet();
  }

  /** Returns the heap that one reader may hold, given the readers that are open now. */
  long getReaderShareBytes() {
    return capacityBytes / Math.max(1, readerCount.get());
  }

  /**
   * Returns the heap size above which a record is deferred. Up to three records of a reader are in
   * memory at once: one that was read ahead, one in the caller's queue, and one being processed.
   */
  long getDeferralThresholdBytes() {
    return Math.max(MIN_DEFERRED_BYTES, Math.min(getReaderShareBytes() / 3, capacityBytes / 8));
  }

  /** Returns the permits to keep a stream open between two reads. */
  Semaphore getStreamPermits(boolean remote) {
    return remote ? remoteStreamPermits : localStreamPermits;
  }

  /** Reserves heap for a decompressor that exceeds its reader's share, if enough is free. */
  boolean tryReserveDecompressorBytes(long bytes) {
    return freeDecompressorBytes.getAndUpdate(free -> free < bytes ? free : free - bytes) >= bytes;
  }

  void releaseDecompressorBytes(long bytes) {
    freeDecompressorBytes.addAndGet(bytes);
  }
}
