package org.jdapl.internal.proxy.wire;

import java.lang.invoke.VarHandle;
import java.util.function.IntConsumer;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.Memfd;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.concurrent.Futex;
import org.jdapl.internal.common.concurrent.SharedBitSet;
import org.jdapl.internal.common.os.FileDescriptor;

/**
 * The memory through which a client and the proxy get each other's attention. It holds only hints. Each block has 1,024
 * bytes, with a futex at 0 and {@link SharedBitSet} at 128.
 *
 * <pre>
 * block 0          the proxy's mover, and the objects that have new posts
 * block 1          the client's progress thread, and the queues that need it
 * block 2 + queue  a thread that waits there, and the pairs that have new results
 *             +4   1 while the progress thread wants to hear of every result
 *             +8   1 after a solicited message
 * </pre>
 *
 * A sleeper sets its futex, fences, and looks at its marks. The other side sets a mark, which fences, and looks at the futex.
 */
public final class ProxyDoorbellPage {
    public static final int MAX_QUEUES = 8192;
    public static final int MOVER = -2;
    public static final int PROGRESS = -1;

    private static final long BLOCK_BYTES = 1024;
    private static final long BYTES = BLOCK_BYTES * (MAX_QUEUES - MOVER);
    private static final long WATCHED = 4;
    private static final long SOLICITED = 8;
    private static final long MARKS = 128;

    private static final int AWAKE = 0;
    private static final int ASLEEP = 1;

    /** A thread sleeps elsewhere, and the progress thread stands in for it. */
    private static final int AWAY = 2;

    private final Mapping mapping;
    private final long base;

    public ProxyDoorbellPage(FileDescriptor file) {
        mapping = Memfd.map(file, BYTES, true);
        base = mapping.address();
    }

    public static FileDescriptor createFile() {
        return Memfd.createWritable("board", BYTES);
    }

    /** For a client: says that a pair or a pool has new posts. */
    public void announcePosts(int id) {
        SharedBitSet.set(at(MOVER) + MARKS, id);
        wake(MOVER);
    }

    /** For the proxy: says that a pair has new results. */
    public void announceResults(int queue, int pair) {
        SharedBitSet.set(at(queue) + MARKS, pair);
        if (!wake(queue)
                && (RawMemory.getIntAcquire(at(queue)) == AWAY || RawMemory.getIntAcquire(at(queue) + WATCHED) != 0)) {
            alert(queue);
        }
    }

    /** For the proxy: says that a solicited message is among the results so far. */
    public void announceSolicited(int queue, int pair) {
        RawMemory.putIntRelease(at(queue) + SOLICITED, 1);
        announceResults(queue, pair);
    }

    /** Has the progress thread look at a queue. */
    public void alert(int queue) {
        SharedBitSet.set(at(PROGRESS) + MARKS, queue);
        wake(PROGRESS);
    }

    public boolean hasMarks(int block) {
        return SharedBitSet.any(at(block) + MARKS);
    }

    public void takeMarks(int block, IntConsumer taker) {
        SharedBitSet.drain(at(block) + MARKS, taker);
    }

    private boolean isSolicited(int queue) {
        return RawMemory.getIntAcquire(at(queue) + SOLICITED) != 0;
    }

    public boolean takeSolicited(int queue) {
        return isSolicited(queue) && RawMemory.compareAndSetInt(at(queue) + SOLICITED, 1, 0);
    }

    /** For the proxy, after it has written a result: a client that starts to watch later will find that by itself. */
    public boolean isWatched(int queue) {
        VarHandle.fullFence();
        return RawMemory.getIntAcquire(at(queue) + WATCHED) != 0;
    }

    public void setWatched(int queue, boolean watched) {
        setAndFence(at(queue) + WATCHED, watched ? 1 : 0);
    }

    /** Comes before a last look at the marks, and then {@link #sleep}. */
    public void prepareSleep(int block) {
        setAndFence(at(block), ASLEEP);
    }

    /** Does the same for a thread that will sleep in a device. */
    public void prepareAbsence(int queue) {
        setAndFence(at(queue), AWAY);
    }

    public void sleep(int block, Futex futex, long nanos) {
        futex.await(at(block), ASLEEP, nanos);
        setAwake(block);
    }

    public void setAwake(int block) {
        RawMemory.putIntRelease(at(block), AWAKE);
    }

    /** Ends a sleep of this side's, whatever the other side has written. */
    public void rouse(int block) {
        setAndFence(at(block), AWAKE);
        Futex.wake(at(block));
    }

    public void unmap() {
        mapping.unmap();
    }

    private boolean wake(int block) {
        long futex = at(block);
        boolean asleep = RawMemory.getIntAcquire(futex) == ASLEEP && RawMemory.compareAndSetInt(futex, ASLEEP, AWAKE);
        if (asleep) {
            Futex.wake(futex);
        }
        return asleep;
    }

    private long at(int block) {
        return base + BLOCK_BYTES * (block - MOVER);
    }

    private static void setAndFence(long word, int value) {
        RawMemory.putIntRelease(word, value);
        VarHandle.fullFence();
    }
}
