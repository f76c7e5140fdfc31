package org.jdapl.internal.scif.shm;

import java.lang.invoke.VarHandle;
import java.util.function.IntConsumer;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.Memfd;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.concurrent.DoorbellBlock;
import org.jdapl.internal.common.concurrent.Futex;
import org.jdapl.internal.common.os.FileDescriptor;

/**
 * The shared memory through which peers wake up an adapter's threads. Every peer can write all of it, so its contents
 * are only hints.
 *
 * <p>The page is an array of {@link DoorbellBlock}s. The consumer of the first block is the progress thread, and its
 * sources are the completion queues that have been <em>marked</em> as needing it. Peers of the first release mark none.
 * Each further block belongs to one completion queue: its consumer is the application's thread that sleeps
 * on the queue, and its sources are the queue's channel ends.
 *
 * <p>A wake-up request names a completion queue and a channel end. The owner of the page stores the request in a
 * channel, and the peer takes it from there and passes it to {@link #ring}.
 */
public final class DoorbellPage {
    public static final int MAX_QUEUES = 8192;

    // States of the progress thread
    public static final int WAKE_UP_PENDING = 0;
    public static final int BUSY = 1;
    public static final int POLLING_PERIODICALLY = 2;
    public static final int ASLEEP = 3;

    private static final long BYTES = DoorbellBlock.BYTES * (1 + MAX_QUEUES);

    private static final long PRESENT = 1L << 62;
    private static final long URGENT = 1L << 61;

    private final Mapping mapping;
    private final long base;

    public DoorbellPage(FileDescriptor file) {
        this(Memfd.map(file, BYTES, true), 0);
    }

    DoorbellPage(Mapping mapping, long offset) {
        this.mapping = mapping;
        base = mapping.address() + offset;
    }

    public static FileDescriptor createFile() {
        return Memfd.createWritable("doorbell", BYTES);
    }

    /** Encodes a wake-up request. An urgent request wakes up the progress thread even between two periodic polls. */
    public static long wakeUpRequest(int queue, int end, boolean urgent) {
        return PRESENT | (urgent ? URGENT : 0) | ((long) queue << Integer.SIZE) | end;
    }

    /** Marks a channel end as pending, and wakes up the thread that should serve it. */
    public void ring(long request) {
        int queue = (int) (request >>> Integer.SIZE) & (MAX_QUEUES - 1);
        long block = block(queue);
        DoorbellBlock.setPending(block, (int) request);
        DoorbellBlock.setPending(base, queue);
        if (DoorbellBlock.wakeIfAsleep(block)) {
            return;
        }
        if ((request & URGENT) != 0 || DoorbellBlock.wantsAsyncProgress(block)) {
            wakeUpProgressThread();
        } else {
            wakeUpProgressThreadIfAsleep();
        }
    }

    /** Makes the progress thread poll the queues that need it now. */
    public void wakeUpProgressThread() {
        if (swapProgressState(WAKE_UP_PENDING) >= POLLING_PERIODICALLY) {
            Futex.wake(base);
        }
    }

    /** Makes sure that the progress thread polls a completion queue soon, and sees what the caller has stored. */
    public void startPeriodicPoll(int queue) {
        VarHandle.fullFence();
        DoorbellBlock.setPending(base, queue);
        wakeUpProgressThreadIfAsleep();
    }

    /** Clears the marks, and passes the index of each marked queue to the handler, modulo {@code SharedBitSet.COUNT}. */
    public void drainMarks(IntConsumer handler) {
        if (DoorbellBlock.hasPending(base)) {
            DoorbellBlock.drainPending(base, handler);
        }
    }

    private void wakeUpProgressThreadIfAsleep() {
        if (RawMemory.getIntAcquire(base) == ASLEEP) {
            wakeUpProgressThread();
        }
    }

    public int swapProgressState(int state) {
        int old;
        do {
            old = RawMemory.getIntAcquire(base);
        } while (!RawMemory.compareAndSetInt(base, old, state));
        return old;
    }

    public long progressFutex() {
        return base;
    }

    /** Returns the address of a completion queue's {@link DoorbellBlock}, which is also the address of its futex. */
    public long block(int index) {
        return base + DoorbellBlock.BYTES * (1 + index);
    }

    public static void setSleeping(long block, boolean sleeping) {
        DoorbellBlock.setState(block, sleeping ? DoorbellBlock.ASLEEP : DoorbellBlock.AWAKE);
    }

    public static boolean isSleeping(long block) {
        return DoorbellBlock.state(block) == DoorbellBlock.ASLEEP;
    }

    public void unmap() {
        mapping.unmap();
    }
}
