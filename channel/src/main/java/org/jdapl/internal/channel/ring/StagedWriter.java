package org.jdapl.internal.channel.ring;

import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.jdapl.internal.channel.wait.WakeUpRequest;
import org.jspecify.annotations.Nullable;

/**
 * Builds records in a local copy of the peer's ring, and sends them by RDMA writes with immediate data. Each write ends
 * where a record ends, and its completion tells the peer that those records are whole. The immediate data is this side's
 * credit for the opposite ring, in units of 8 bytes and modulo 2^32, so an answer returns credit at no cost.
 *
 * <p>Only a few writes are under way at a time. The records that are staged meanwhile go out as one write.
 */
public final class StagedWriter extends RecordWriter {
    public static final int MAX_WRITES = 4;

    private static final int CREDIT_SHIFT = 3;

    /** What a staged writer also needs from its connection. */
    public interface Listener extends RecordWriter.Listener {
        /** Posts a write from an offset of the copy to the same offset of the ring. Returns false if the connection has ended. */
        boolean postWrite(int offset, int length, int immediateData);

        /** Takes the events that are there. It is called with no lock held. */
        void pollEvents();
    }

    private final RingRegion own;
    private final Listener connection;

    /** The position up to which writes have been posted. */
    private long posted;

    /** The position after the header of a wrap that has not been posted, or 0. Credit keeps a second wrap from coming. */
    private long unpostedWrapEnd;

    private int writes;
    private boolean creditDue;
    private @Nullable CompletableFuture<Void> drained;
    private volatile boolean backlogged;
    private volatile long statedCredit;

    /** Stages records in a buffer of the ring's size. The reader of this side reports its progress in its own region. */
    public StagedWriter(ByteBuffer staging, int capacity, RingRegion own, int maxMessage, Listener connection) {
        super(staging, capacity, staging.capacity(), maxMessage, connection);
        this.own = own;
        this.connection = connection;
    }

    @Override
    public @Nullable WakeUpRequest creditRequest() {
        return null;
    }

    /** Counts the messages in the copy that lie beyond the credit. A message counts if its last record does. */
    @Override
    public long unconfirmed() {
        return call(() -> {
            long count = 0;
            long at = Math.min(Math.max(credit(), statedCredit), position);
            boolean inFragments = false;
            while (at < position && offsetOf(at) + Records.HEADER_BYTES <= bytes.capacity()) {
                long header = bytes.getLong(offsetOf(at));
                int type = Records.type(header);
                boolean endsFragments = inFragments && type != Records.FRAGMENT && type != Records.WRAP;
                count += (type == Records.WHOLE ? 1 : 0) + (endsFragments && type != Records.CANCEL ? 1 : 0);
                inFragments = type == Records.FRAGMENT || (inFragments && !endsFragments);
                at = type == Records.WRAP ? lapStart(at) + capacity : Records.next(at, Records.length(header));
            }
            return Math.min(messages, count + (inFragments ? 1 : 0));
        });
    }

    /** Takes the immediate data of the peer's write, and tells whether it has brought credit. One thread at a time calls this. */
    public boolean creditArrived(int immediateData) {
        long known = statedCredit;
        long gain = (long) (immediateData - (int) (known >>> CREDIT_SHIFT)) << CREDIT_SHIFT;
        if (gain > 0) {
            statedCredit = known + gain;
        }
        return gain > 0;
    }

    /** Sends this side's credit, in a write of no bytes if no records are waiting. */
    public void returnCredit() {
        lock();
        try {
            creditDue = true;
            flush();
        } finally {
            unlock();
        }
    }

    public void writeCompleted() {
        CompletableFuture<Void> done;
        lock();
        try {
            writes--;
            flush();
            done = writes == 0 && !backlogged ? drained : null;
            drained = done == null ? drained : null;
        } finally {
            unlock();
        }
        if (done != null) {
            done.complete(null);
        }
    }

    /** Returns a future that completes once all records, and all requests that were posted before this call, have arrived. */
    public CompletableFuture<Void> drain() {
        return call(() -> {
            CompletableFuture<Void> done = drained == null ? new CompletableFuture<>() : drained;
            drained = done;
            // A completion speaks for all earlier requests, so there must be one to come.
            creditDue = true;
            flush();
            return done;
        });
    }

    @Override
    long statedCredit() {
        return statedCredit;
    }

    @Override
    long creditBound() {
        return posted;
    }

    @Override
    void published() {
        flush();
    }

    @Override
    void wrapped(long end) {
        unpostedWrapEnd = end;
    }

    /** A sender that never waits must take the completions and the credit that let its records out. */
    @Override
    void afterWrite(boolean written) {
        if (backlogged || !written) {
            connection.pollEvents();
        }
    }

    private void flush() {
        while ((posted < position || creditDue) && writes < MAX_WRITES) {
            boolean wraps = unpostedWrapEnd != 0;
            long end = wraps ? unpostedWrapEnd : position;
            if (!connection.postWrite(
                    offsetOf(posted), (int) (end - posted), (int) (own.readPosition() >>> CREDIT_SHIFT))) {
                break;
            }
            creditDue = false;
            posted = wraps ? lapStart(posted) + capacity : end;
            writes++;
            unpostedWrapEnd = 0;
        }
        boolean left = posted < position || creditDue;
        if (backlogged != left) {
            backlogged = left;
        }
    }
}
