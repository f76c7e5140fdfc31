package org.jdapl.internal.proxy.wire;

import java.lang.invoke.VarHandle;
import java.util.function.IntConsumer;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.Memfd;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.concurrent.DoorbellBlock;
import org.jdapl.internal.common.concurrent.Futex;
import org.jdapl.internal.common.os.FileDescriptor;

/**
 * The shared memory through which a client and the proxy wake each other up. It is an array of {@link DoorbellBlock}s,
 * and holds only hints.
 *
 * <pre>
 * block    consumer                          pending sources
 * 0        the proxy's forwarding agent      the QPs and SRQs that have new posts
 * 1        the client's progress agent       the CQs that need progress
 * 2 + cq   a thread that waits on that CQ    the QPs that have new completions
 * </pre>
 *
 * <p>The spare word of a CQ's block is 1 after a solicited message. The methods name a doorbell by a CQ's index,
 * {@link #FORWARDER} or {@link #PROGRESS}.
 */
public final class ProxyDoorbellPage {
    public static final int MAX_CQS = 8192;
    public static final int FORWARDER = -2;
    public static final int PROGRESS = -1;

    private static final long BYTES = DoorbellBlock.BYTES * (MAX_CQS - FORWARDER);
    private static final long SOLICITED = DoorbellBlock.SPARE_WORD;

    /** A third state of a CQ's consumer: it sleeps in the local device, so the progress agent is woken up instead. */
    private static final int ASLEEP_IN_DEVICE = 2;

    private final Mapping mapping;
    private final long base;

    public ProxyDoorbellPage(FileDescriptor file) {
        mapping = Memfd.map(file, BYTES, true);
        base = mapping.address();
    }

    public static FileDescriptor createFile() {
        return Memfd.createWritable("proxy-doorbells", BYTES);
    }

    /** Tells the forwarding agent that a QP or an SRQ has new posts. */
    public void announcePosts(int id) {
        ring(block(FORWARDER), id);
    }

    /** Tells the client that a QP has new completions. */
    public void announceResults(int cq, int qp) {
        long block = block(cq);
        if (!ring(block, qp)
                && (DoorbellBlock.state(block) == ASLEEP_IN_DEVICE || DoorbellBlock.wantsAsyncProgress(block))) {
            wakeProgressAgent(cq);
        }
    }

    /** Tells the client that the completions so far include a solicited message. */
    public void announceSolicited(int cq, int qp) {
        RawMemory.putIntRelease(block(cq) + SOLICITED, 1);
        announceResults(cq, qp);
    }

    /** Makes the client's progress agent poll a CQ. */
    public void wakeProgressAgent(int cq) {
        ring(block(PROGRESS), cq);
    }

    public boolean hasPending(int doorbell) {
        return DoorbellBlock.hasPending(block(doorbell));
    }

    /**
     * Clears the pending sources, and passes the bit of each to the handler. A {@link DoorbellIndex} finds the sources.
     */
    public void drainPending(int doorbell, IntConsumer handler) {
        DoorbellBlock.drainPending(block(doorbell), handler);
    }

    /** Clears the flag for a solicited message, and tells whether it was set. */
    public boolean takeSolicited(int cq) {
        long flag = block(cq) + SOLICITED;
        return RawMemory.getIntAcquire(flag) != 0 && RawMemory.compareAndSetInt(flag, 1, 0);
    }

    /**
     * Tells the proxy, after it has written a completion, whether the client wants a wake-up for each one. This and
     * {@link #requestAsyncProgress} both fence, by Dekker's pattern, so a client that asks too late sees the completion
     * itself.
     */
    public boolean wantsAsyncProgress(int cq) {
        VarHandle.fullFence();
        return DoorbellBlock.wantsAsyncProgress(block(cq));
    }

    public void requestAsyncProgress(int cq, boolean wanted) {
        DoorbellBlock.requestAsyncProgress(block(cq), wanted);
        VarHandle.fullFence();
    }

    /** Announces a sleep. The caller then checks {@link #hasPending} once more before it calls {@link #sleep}. */
    public void prepareSleep(int doorbell) {
        DoorbellBlock.setState(block(doorbell), DoorbellBlock.ASLEEP);
    }

    /** Announces a sleep in the local device, in MSS mode. The caller then checks {@link #hasPending} once more. */
    public void prepareDeviceSleep(int cq) {
        DoorbellBlock.setState(block(cq), ASLEEP_IN_DEVICE);
    }

    public void sleep(int doorbell, Futex futex, long nanos) {
        futex.await(block(doorbell), DoorbellBlock.ASLEEP, nanos);
        setAwake(doorbell);
    }

    public void setAwake(int doorbell) {
        DoorbellBlock.setAwake(block(doorbell));
    }

    /** Wakes up a consumer in this process, whatever state the other process has written. */
    public void wakeUp(int doorbell) {
        DoorbellBlock.setState(block(doorbell), DoorbellBlock.AWAKE);
        Futex.wake(block(doorbell));
    }

    public void unmap() {
        mapping.unmap();
    }

    /** Marks a source as pending, and tells whether that woke up the consumer. */
    private static boolean ring(long block, int source) {
        DoorbellBlock.setPending(block, source);
        return DoorbellBlock.wakeIfAsleep(block);
    }

    private long block(int doorbell) {
        return base + DoorbellBlock.BYTES * (doorbell - FORWARDER);
    }
}
