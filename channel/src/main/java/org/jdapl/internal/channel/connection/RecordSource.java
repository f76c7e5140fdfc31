package org.jdapl.internal.channel.connection;

import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import org.jdapl.internal.channel.endpoint.Failure;
import org.jdapl.internal.channel.ring.RecordReader;
import org.jdapl.internal.channel.ring.Records;
import org.jdapl.internal.channel.wait.Progress;
import org.jdapl.internal.common.concurrent.PollThrottle;
import org.jspecify.annotations.Nullable;

/** What reading messages and reading a byte stream share: finding the next valid record of a connection, or its end. */
public abstract class RecordSource {
    private static final int RECORDS_PER_EVENT_POLL = 64;

    private final Connection connection;
    private final RecordReader ring;
    private final int maxPayload;

    /** Null if records show without events. */
    private final @Nullable Progress progress;

    private final PollThrottle throttle = new PollThrottle();

    /** The count of records when the ring was last found empty, or the events were last taken. */
    private long recordsAtDrain;

    private boolean backingOff;

    private volatile @Nullable Failure outcome;

    protected RecordSource(Connection connection, Progress progress) {
        this.connection = connection;
        this.progress = connection.recordRequest() == null ? progress : null;
        ring = connection.reader();
        maxPayload = Records.maxPayload(connection.ringSize());
    }

    public final Connection connection() {
        return connection;
    }

    /** Returns why nothing more will be read, or null. */
    public final @Nullable Failure outcome() {
        return outcome;
    }

    /** Tells whether a read would find a record, or the end. */
    public boolean isReady() {
        return ring.hasRecord() || connection.failure() != null || outcome != null || ring.hasUnreadCompletions();
    }

    /** Like {@link #isReady}, but it takes the events that may report records, and paces the reader of a fast stream. */
    public final boolean pollReady() {
        if (backingOff) {
            backOff();
        }
        boolean ready = isReady();
        if (progress == null) {
            if (!ready) {
                drained();
            }
            return ready;
        }
        // Only taking events posts receives again, so a reader with a backlog must not neglect them.
        if (!ready || ring.messages() - recordsAtDrain >= RECORDS_PER_EVENT_POLL) {
            recordsAtDrain = ring.messages();
            progress.poll();
        }
        return ready || isReady();
    }

    /** Records that the ring has been found empty. Threads may race here, which changes only the pace. */
    public final void drained() {
        long records = ring.messages();
        if (progress == null && (records != recordsAtDrain || throttle.isStreaming())) {
            throttle.drained((int) Math.min(Integer.MAX_VALUE / 8, records - recordsAtDrain));
            recordsAtDrain = records;
            backingOff = throttle.isStreaming();
        }
    }

    /**
     * Returns the header of the next record, which lies inside the ring and is neither a wrap nor the end. Returns 0 if there is
     * none, and sets the {@link #outcome} if there never will be. The caller has entered the ring.
     */
    protected final long nextRecord() {
        for (boolean wrapped = false; outcome == null; wrapped = true) {
            // Whatever arrived before the connection ended is visible after this read.
            Failure ended = ring.isClosed() ? Failure.CLOSED : connection.failure();
            long header = Failure.CLOSED.equals(ended) ? 0 : ring.peek();
            int type = Records.type(header);
            int length = Records.length(header);
            if (header == 0) {
                noRecord(ended);
                break;
            } else if (length > maxPayload || !ring.holds(length)) {
                violated(
                        "it sent a record of " + length + " bytes, which is too long for its place in the ring buffer");
            } else if (type == Records.END) {
                peerEnded();
            } else if (type != Records.WRAP) {
                return header;
            } else if (wrapped) {
                violated("it wrapped around the ring buffer twice with no record in between");
            } else {
                ring.wrap();
            }
        }
        return 0;
    }

    /** Copies a part of the next record, as {@link RecordReader#copy} does, and throws if the ring was freed meanwhile. */
    protected final void copy(int length, int from, ByteBuffer target, int index, int count)
            throws ClosedChannelException {
        ring.copy(length, from, target, index, count);
        VarHandle.acquireFence();
        if (connection.isFreed()) {
            finish(Failure.CLOSED);
            throw new ClosedChannelException();
        }
    }

    /** Called at the record that ends the direction. It must {@link #finish}. */
    protected abstract void peerEnded();

    protected final void finish(Failure cause) {
        outcome = cause;
    }

    protected final void violated(String reason) {
        finish(connection.violation(reason));
    }

    /** The wait is inside the call, so that no call misses a record that had been sent before it. */
    private void backOff() {
        while (throttle.isBackingOff()) {
            Thread.onSpinWait();
        }
        backingOff = false;
    }

    private void noRecord(@Nullable Failure ended) {
        if (Failure.CLOSED.equals(ended) || connection.isFreed()) {
            finish(Failure.CLOSED);
        } else if (ring.isGarbled()) {
            violated("it wrote bytes into the ring buffer that are not a valid record");
        } else if (ended != null && ended.kind() == Failure.Kind.PEER_CLOSED && !connection.isPeerExiting()) {
            violated("it closed the channel, but its end record was not found in the ring buffer");
        } else if (ended != null) {
            finish(ended);
        }
    }
}
