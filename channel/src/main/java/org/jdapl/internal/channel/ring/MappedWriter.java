package org.jdapl.internal.channel.ring;

import java.lang.ref.Reference;
import org.jdapl.internal.channel.wait.WakeUpRequest;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.os.NotInlined;
import org.jspecify.annotations.Nullable;

/** Copies records straight into a ring that is mapped here. It also frees the ring's pages when the ring rests. */
@SuppressWarnings("ReachabilityFenceUsage") // No access to the memory follows an exception.
public final class MappedWriter extends RecordWriter {
    /** Pages are freed under the lock, in steps that take a fraction of a millisecond. */
    private static final int TRIM_STEP = 1 << 20;

    /** What a mapped writer also needs from its connection. */
    public interface Listener extends RecordWriter.Listener {
        /** Rings the doorbells that {@link WakeUpRequest#take} has returned, so that the peer looks at its ring. */
        void ringDoorbells(int kinds);

        /** Asks for calls of {@link #trim}, until that returns false. */
        void requestTrim();
    }

    private final RingRegion own;
    private final RingRegion peers;
    private final WakeUpRequest recordRequest;
    private final WakeUpRequest creditRequest;
    private final Listener connection;
    private final @Nullable WindowGrowth growth;
    private final long pageSize = Mapping.pageSize();

    private long wakeUps;
    private long skipped;
    private boolean trimRequested;
    private boolean resting;

    /** The position at which the ring last held no pages but that of the next header. */
    private long trimmedAt;

    /** Only the thread that trims uses this. */
    private long positionAtLastTrim = -1;

    /** Writes into the ring of the peer's region, and finds the peer's answers in this side's own. With no growth, the window is fixed. */
    public MappedWriter(
            RingRegion own,
            RingRegion peers,
            int ringSize,
            int maxMessage,
            @Nullable WindowGrowth growth,
            Listener connection) {
        super(peers.ring(), peers.capacity(), ringSize, maxMessage, connection);
        this.own = own;
        this.peers = peers;
        this.growth = growth;
        this.connection = connection;
        recordRequest = own.recordRequest();
        creditRequest = peers.creditRequest();
    }

    @Override
    public WakeUpRequest creditRequest() {
        return creditRequest;
    }

    @Override
    public long unconfirmed() {
        return call(() -> messages - Math.max(0, Math.min(messages, own.messagesTaken())));
    }

    public long wakeUps() {
        return wakeUps;
    }

    /** Frees the ring's pages if nothing has been written since the last call and all has been read. Tells whether pages remain. */
    public boolean trim() {
        long seen = position;
        boolean rested = seen == positionAtLastTrim && own.readPosition() == seen;
        positionAtLastTrim = seen;
        if (isStopped() || !rested) {
            return !isStopped();
        }
        for (int from = 0; from < capacity; from += TRIM_STEP) {
            int start = from;
            if (!call(() -> discardIfRestingAt(seen, start))) {
                return true;
            }
        }
        return false;
    }

    /** Gives back what the ring has taken of its network's allowance. The writer has stopped. */
    public void close() {
        run(this::resetGrowth);
    }

    @Override
    long statedCredit() {
        return own.credit();
    }

    @Override
    long creditBound() {
        return position;
    }

    @Override
    void published() {
        if (recordRequest.published()) {
            SlowPaths.wakeUpReader(this);
        }
    }

    @Override
    long roomFound(long end) {
        if (!trimRequested) {
            // A channel that stays within one page has nothing to free, and needs no timer.
            long pageEnd = trimmedAt + pageSize - ((address + offsetOf(trimmedAt)) & (pageSize - 1));
            if (end < pageEnd) {
                return pageEnd - Records.HEADER_BYTES;
            }
            trimRequested = true;
            connection.requestTrim();
        }
        if (growth == null) {
            return Long.MAX_VALUE;
        }
        long untilNextLook = growth.look(position - skipped, messages);
        window = growth.isLarge() ? WindowGrowth.LARGEST : ringSize;
        return position + untilNextLook;
    }

    @Override
    void resuming() {
        if (resting) {
            resting = false;
            peers.clearResting();
        }
    }

    @Override
    void wrapped(long end) {
        skipped += position - end;
    }

    private void resetGrowth() {
        if (growth != null) {
            growth.reset();
        }
        window = ringSize;
    }

    private boolean discardIfRestingAt(long restingAt, int start) {
        if (position != restingAt || isStopped() || isOwned()) {
            return false;
        }
        resting = true;
        limit = -1;
        peers.setResting(position);
        // The ring does not start on a page, so each step includes the page in which it ends. A region has its pages to
        // itself.
        Mapping.discardPages(address + start, Math.min(TRIM_STEP, capacity - start) + pageSize - 1);
        Reference.reachabilityFence(bytes);
        if (start + TRIM_STEP >= capacity) {
            resetGrowth();
            trimmedAt = position;
            trimRequested = false;
        }
        return true;
    }

    /** See {@link NotInlined}. */
    @SuppressWarnings("serial")
    private static final class SlowPaths extends NotInlined {
        static void wakeUpReader(MappedWriter writer) {
            writer.wakeUps++;
            writer.connection.ringDoorbells(writer.recordRequest.take());
        }
    }
}
