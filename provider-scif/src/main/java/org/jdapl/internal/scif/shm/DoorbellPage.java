package org.jdapl.internal.scif.shm;

import java.lang.invoke.VarHandle;
import java.util.function.IntConsumer;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.Memfd;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.concurrent.DoorbellBlock;
import org.jdapl.internal.common.concurrent.Futex;
import org.jdapl.internal.common.concurrent.SharedBitSet;
import org.jdapl.internal.common.os.FileDescriptor;

/**
 * The memory through which peers get an adapter's attention. Every peer can write all of it, so it holds only hints.
 *
 * <pre>
 * 0                        state of the progress thread (a futex)
 * 1024 * (1 + queue):  +0  1 while an application thread sleeps on the queue (a futex)
 *                      +4  1 while the progress thread wants to hear of the queue at once
 *                    +128  the lanes that have been rung, as {@link SharedBitSet}
 * </pre>
 *
 * A token names a queue and a lane. Their owner leaves it in a channel, and the peer takes it and rings.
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
        return Memfd.createWritable("bell", BYTES);
    }

    /** Returns a token. An urgent one wakes the progress thread even between two ticks. */
    public static long wakeUpRequest(int queue, int end, boolean urgent) {
        return PRESENT | (urgent ? URGENT : 0) | ((long) queue << Integer.SIZE) | end;
    }

    /** Marks a lane, and wakes the thread that should see to it. */
    public void ring(long token) {
        long queue = block((int) (token >>> Integer.SIZE) & (MAX_QUEUES - 1));
        DoorbellBlock.setPending(queue, (int) token);
        if (wakeSleeper(queue)) {
            return;
        }
        if ((token & URGENT) != 0 || DoorbellBlock.wantsAsyncProgress(queue)) {
            wakeUpProgressThread();
        } else {
            startPeriodicPoll();
        }
    }

    /** Has the progress thread look at every queue now. */
    public void wakeUpProgressThread() {
        if (swapProgressState(WAKE_UP_PENDING) >= POLLING_PERIODICALLY) {
            Futex.wake(base);
        }
    }

    /** Has the progress thread look at every queue soon, and see what the caller has stored. */
    public void startPeriodicPoll() {
        VarHandle.fullFence();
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

    /** Returns the address of a queue's part, which is also that of its futex. */
    public long block(int index) {
        return base + DoorbellBlock.BYTES * (1 + index);
    }

    public static void setSleeping(long queue, boolean sleeping) {
        DoorbellBlock.setState(queue, sleeping ? DoorbellBlock.ASLEEP : DoorbellBlock.AWAKE);
    }

    public static boolean isSleeping(long queue) {
        return DoorbellBlock.state(queue) == DoorbellBlock.ASLEEP;
    }

    static boolean wakeSleeper(long queue) {
        return DoorbellBlock.wakeIfAsleep(queue);
    }

    public static void setWatched(long queue, boolean watched) {
        DoorbellBlock.requestAsyncProgress(queue, watched);
    }

    public static boolean wasRung(long queue) {
        return DoorbellBlock.hasPending(queue);
    }

    /** Clears the marks of the lanes that have been rung, and hands over each. */
    public static void takeRung(long queue, IntConsumer taker) {
        DoorbellBlock.drainPending(queue, taker);
    }

    public void unmap() {
        mapping.unmap();
    }
}
