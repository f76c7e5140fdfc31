package org.jdapl.internal.scif.queue;

import java.lang.invoke.VarHandle;
import java.util.concurrent.Executor;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.concurrent.PollThrottle;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.QueuePairSpec;
import org.jdapl.internal.common.device.work.PlainRequest;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.os.NotInlined;
import org.jdapl.internal.scif.control.PeerSocket;
import org.jdapl.internal.scif.memory.AtomicExecutor;
import org.jdapl.internal.scif.memory.RegionTable;
import org.jdapl.internal.scif.memory.ScifRegion;
import org.jdapl.internal.scif.memory.ScifWindow;
import org.jdapl.internal.scif.memory.SegmentCursor;
import org.jdapl.internal.scif.shm.AccessFlags;
import org.jdapl.internal.scif.shm.BulkExtension;
import org.jdapl.internal.scif.shm.Ring;
import org.jdapl.internal.scif.shm.RingReader;
import org.jdapl.internal.scif.shm.RingWriter;
import org.jdapl.internal.scif.shm.SharedChannel;
import org.jdapl.internal.scif.shm.SharedChannel.Rejection;
import org.jspecify.annotations.Nullable;

/** Serves the requests that the peer of an RC queue pair puts in the ring, and trusts nothing that it reads there. */
final class Responder extends ChannelEnd {
    /** One idle poll in this many also drives the queue pair's requester, if that has another completion queue. */
    private static final int POLLS_PER_OTHER_QUEUE = 16;

    // One call serves a limited number of slots, chunks or batches, so that the queue lock is never held for long.
    private static final int STEPS_PER_CALL = 256;
    private static final int CHUNKS_PER_CALL = 16;
    private static final int BATCHES_PER_CALL = 2;

    private static final int NONE = 0;

    /** The messages between two acknowledgements, so that a requester with a full queue need not wait for a long poll. */
    private static final int BATCH = 128;

    private final RcQueuePair qp;
    private final WorkQueue receives;
    private final RingReader ring;
    private final RingWriter responses;
    private final SegmentCursor cursor = new SegmentCursor();
    private final PollThrottle throttle = new PollThrottle();
    private final RegionTable regions;
    private final AtomicExecutor atomics;
    private final Executor socketThread;
    private final QueuePair.Listener listener;
    private final @Nullable ScifSrq srq;
    private final int domainId;

    // The operation in progress, as its first slot described it
    private int kind = NONE;
    private long total;
    private long address;
    private int key;
    private long done;
    private @Nullable ScifWindow window;

    private int lastSharedKey;
    private int idlePolls;
    private boolean awaitsReceive;
    private boolean halted;

    /** Whether this end is among its SRQ's waiters. The SRQ's lock guards this field. */
    boolean waitingOnSrq;

    Responder(
            RcQueuePair qp,
            QueuePairContext qpContext,
            int domainId,
            QueuePairSpec spec,
            PeerSocket peerSocket,
            SharedChannel channel) {
        super(spec.receives(), peerSocket, channel, false);
        this.qp = qp;
        this.domainId = domainId;
        receives = spec.receives();
        listener = spec.listener();
        ring = channel.requestReader();
        responses = channel.responseWriter();
        regions = qpContext.regions();
        atomics = qpContext.atomics();
        socketThread = qpContext.context().loop();
        srq = (ScifSrq) spec.srq();
        channel.announceFeatures(false);
        channel.setResponderDomain(domainId);
    }

    /** Lets the peer place chunks in an extension. */
    void setExtension(BulkExtension extension) {
        assert holdsLock();
        ring.setExtension(extension);
        channel.announceFeatures(true);
    }

    /**
     * Serves the messages that were waiting for a receive. This is put off if the application has events left to take,
     * since it is then about to poll, and a batch costs far less for each message.
     */
    void receivesPosted() {
        if (awaitsReceive) {
            queue.activate(this);
            if (!receives.hasUntakenEvents() || queue.isAwaited()) {
                awaitsReceive = false;
                progress();
            }
        }
        receives.setNeedsSubmission(awaitsReceive);
    }

    /** Serves the requests that have already arrived, as hardware would have done, and then stops serving. */
    void finish() {
        assert holdsLock();
        long end = ring.position() + ring.maxInFlight();
        while (ring.position() < end && kind != Ring.READ && progress()) {
            Thread.onSpinWait();
        }
        halted = true;
        channel.setResponderStatus(SharedChannel.STOPPED);
        if (srq != null) {
            srq.removeWaiter(this);
        }
    }

    /** Tells whether a poll should leave this end alone. The caller must then poll again soon. */
    boolean isBackingOff() {
        return throttle.isBackingOff();
    }

    @Override
    boolean progress() {
        assert holdsLock();
        long header = ring.peek();
        if (header == 0) {
            throttle.drained(0);
            if (++idlePolls % POLLS_PER_OTHER_QUEUE == 0) {
                qp.tryProgressRequester();
            }
            return false;
        }
        PlainRequest receive = nextPlainReceive();
        if (receive == null || !ring.tryCopyShort(header, receive)) {
            return Entries.serveFrom(this, header);
        }
        // A lone short message is the case whose latency counts, so it skips the set-up of a batch.
        receives.finishPlain(1, receive.length());
        ring.acknowledge();
        usedSinceSweep = true;
        long next = ring.peek();
        if (next != 0) {
            Entries.serveFrom(this, next);
        } else {
            throttle.drained(1);
        }
        notifyPeer();
        return true;
    }

    private boolean serveFrom(long first) {
        long start = ring.position();
        long header = first;
        int steps = 0;
        while (header != 0 && steps < STEPS_PER_CALL && !halted) {
            if (receivePlain(header)) {
                steps += STEPS_PER_CALL / BATCHES_PER_CALL;
            } else if (serve(header)) {
                steps += kind == NONE && Ring.chunkLength(header) <= Ring.MAX_SHORT
                        ? 1
                        : STEPS_PER_CALL / CHUNKS_PER_CALL;
            } else {
                break;
            }
            ring.acknowledge();
            header = ring.peek();
        }
        if (steps > 0) {
            usedSinceSweep = true;
            notifyPeer();
        }
        if (header == 0) {
            throttle.drained((int) (ring.position() - start));
        }
        return steps > 0;
    }

    @Override
    boolean isMidTransfer() {
        return kind != NONE;
    }

    @Override
    void deactivated() {
        qp.handOverRequester();
    }

    @Override
    boolean trim() {
        return responses.trim();
    }

    boolean hasPeerStopped() {
        return channel.hasRequesterStopped();
    }

    /** Tells whether a peer that is still connected is in the middle of a direct copy. */
    boolean isPeerCopying() {
        return channel.isCopying() && !peerSocket.isClosed();
    }

    /** Goes on after a receive has been posted to the SRQ for which this end was waiting. */
    void srqReceivePosted() {
        lock().lock();
        try {
            if (queue.has(this)) {
                receivesPosted();
            }
        } finally {
            lock().unlock();
        }
    }

    // The methods that serve a slot return false if they must wait, for a receive or for room for a response.

    /** Copies whole messages straight into plain receives. It leaves all that is unusual or wrong to {@link #serve}. */
    private boolean receivePlain(long header) {
        PlainRequest receive = nextPlainReceive();
        if (receive == null) {
            return false;
        }
        long start = ring.position();
        int available = (int) (receives.posted() - receives.finished());
        long bytes = Entries.copyMessages(ring, header, receive, Math.min(available, BATCH));
        int count = (int) (ring.position() - start);
        if (count > 0) {
            awaitsReceive = false;
            receives.finishPlain(count, bytes);
        }
        return count > 0;
    }

    /** Returns the oldest receive, if it is plain and a message may go straight into it now. */
    private @Nullable PlainRequest nextPlainReceive() {
        PlainRequest receive = receives.plain(receives.finished());
        return kind == NONE
                        && !halted
                        && receives.finished() != receives.posted()
                        && receive.length() != 0
                        && !receive.memory().mayFault()
                        && !receive.memory().isRevoked()
                ? receive
                : null;
    }

    private boolean receiveMessage(long header) {
        int length = Ring.chunkLength(header);
        long message = ring.message(header);
        if (message == 0) {
            return rejectMalformed();
        }
        if (!hasReceive()) {
            return false;
        }
        WorkRequest receive = receives.get(receives.finished());
        if (length > receive.length()) {
            return failShortReceive(receive, length);
        }
        if (!cursor.scatterAll(receive, message, length)) {
            return failFaultedReceive(receive);
        }
        ring.passMessage(header);
        finishReceive(header, Operation.RECEIVE, length, 0);
        return true;
    }

    private boolean serve(long header) {
        int slotKind = Ring.kind(header);
        int length = Ring.chunkLength(header);
        if (kind == NONE) {
            if (slotKind == Ring.SHORT_SEND || slotKind == Ring.PLACED_SEND) {
                return receiveMessage(header);
            }
            if ((slotKind == Ring.SEND || slotKind == Ring.SEND_WITH_INVALIDATE || slotKind == Ring.IMMEDIATE)
                    && !hasReceive()) {
                return false;
            }
            kind = slotKind;
            total = ring.total();
            address = ring.address();
            key = ring.tag();
            done = 0;
            window = slotKind == Ring.SEND || slotKind == Ring.IMMEDIATE ? null : regions.findWindow(key);
        }
        if (slotKind != kind
                || total < 0
                || total > SharedChannel.MAX_TRANSFER
                || length > Math.min(Ring.MAX_CHUNK, total - done)) {
            return rejectMalformed();
        }
        ScifWindow held = window;
        if (held == null) {
            return serveChunk(header, length);
        }
        // The window's lock makes sure that no byte moves after an unbind has completed.
        held.lock().lock();
        try {
            return serveChunk(header, length);
        } finally {
            held.lock().unlock();
        }
    }

    private boolean serveChunk(long header, int length) {
        long chunk = ring.chunkOf(header);
        if (chunk == 0) {
            return rejectMalformed();
        }
        return switch (kind) {
            case Ring.SEND, Ring.SEND_WITH_INVALIDATE -> receiveChunk(header, chunk, length);
            case Ring.WRITE -> writeChunk(chunk, length);
            case Ring.READ -> readChunk();
            case Ring.FETCH_AND_ADD, Ring.COMPARE_AND_SWAP -> serveAtomic();
            case Ring.IMMEDIATE -> receiveImmediate(header);
            default -> rejectMalformed();
        };
    }

    private boolean receiveChunk(long header, long chunk, int length) {
        WorkRequest receive = receives.get(receives.finished());
        if (total > receive.length()) {
            return failShortReceive(receive, total);
        }
        if (!cursor.scatter(receive, chunk, length)) {
            return failFaultedReceive(receive);
        }
        boolean invalidates = kind == Ring.SEND_WITH_INVALIDATE;
        if (invalidates && done + length == total && (window == null || !window.invalidate(key, qp))) {
            return failInvalidation();
        }
        if (pass(length)) {
            cursor.rewind();
            finishReceive(header, invalidates ? Operation.RECEIVE_INVALIDATE : Operation.RECEIVE, total, key);
        }
        return true;
    }

    private boolean receiveImmediate(long header) {
        kind = NONE;
        ring.release(0);
        finishReceive(header, Operation.RECEIVE_IMMEDIATE, total, key);
        return true;
    }

    private boolean writeChunk(long source, int length) {
        // As on hardware, an access to no bytes needs no key.
        if (total > 0) {
            ScifRegion region = authorize(AccessFlags.WRITE);
            if (region == null) {
                return rejectAccess("write");
            }
            long place = address + done;

            int body = done + length < total ? length : length - SegmentCursor.tailOf(place + length, length);
            boolean copied = cursor.copy(region, place, source, body, false);
            VarHandle.releaseFence();
            if (!copied || !cursor.copy(region, place + body, source + body, length - body, false)) {
                return failOnLostMemory(region);
            }
        }
        pass(length);
        return true;
    }

    private boolean readChunk() {
        if (total > 0) {
            ScifRegion region = authorize(AccessFlags.READ);
            if (region == null) {
                return rejectAccess("read");
            }
            int length = (int) Math.min(Ring.MAX_CHUNK, total - done);
            if (!responses.hasRoom(length)) {
                return false;
            }
            if (!cursor.copy(region, address + done, responses.chunk(length), length, true)) {
                return failOnLostMemory(region);
            }
            queue.requestTrim(this);
            responses.publish(Ring.RESPONSE, length, total, 0, 0);
            done += length;
        }
        if (done == total) {
            kind = NONE;
            ring.release(0);
        }
        return true;
    }

    private boolean serveAtomic() {
        if (total != Long.BYTES || address % Long.BYTES != 0) {
            return rejectMalformed();
        }
        ScifRegion region = authorize(AccessFlags.ATOMIC);
        if (region == null) {
            return rejectAccess("change");
        }
        if (!responses.hasRoom(Long.BYTES)) {
            return false;
        }
        if (!atomics.serve(kind, region, address, ring.operand(), ring.replacement(), responses.chunk(Long.BYTES))) {
            return failOnLostMemory(region);
        }
        responses.publish(Ring.RESPONSE, Long.BYTES, total, 0, 0);
        kind = NONE;
        ring.release(0);
        return true;
    }

    /** Releases a chunk, and tells whether it was the last of its operation. */
    private boolean pass(int length) {
        ring.release(length);
        done += length;
        if (done == total) {
            kind = NONE;
        }
        return kind == NONE;
    }

    /**
     * Checks the whole range for each chunk. So an invalid access is rejected before its first byte lands, and closing
     * the region stops the remaining chunks.
     */
    private @Nullable ScifRegion authorize(int right) {
        if (window != null) {
            return window.authorize(key, qp, right, address, total);
        }
        ScifRegion region = regions.find(key);
        if (region == null || !region.allows(domainId, right, address, total)) {
            return null;
        }
        if (region.isShareable() && lastSharedKey != key) {
            lastSharedKey = key;
            // Sharing takes the device monitor, which must not be taken under a queue lock.
            socketThread.execute(() -> region.share(peerSocket));
        }
        return region;
    }

    private boolean hasReceive() {
        awaitsReceive = receives.finished() == receives.posted() && (srq == null || !srq.supply(receives, this));
        if (awaitsReceive) {
            receives.setNeedsSubmission(true);
            channel.setAwaitsReceive(ring.position());
        }
        return !awaitsReceive;
    }

    private void finishReceive(long header, Operation operation, long length, int value) {
        receives.finishReceive(operation, length, value);
        if (Ring.isSolicited(header)) {
            receives.solicited();
        }
    }

    private boolean failShortReceive(WorkRequest receive, long length) {
        halt(Rejection.RECEIVE_TOO_SHORT, receive.length());
        receives.fail(
                CompletionStatus.LOCAL_LENGTH,
                "the message has " + length + " bytes, and the receive only " + receive.length());
        return true;
    }

    private boolean failFaultedReceive(WorkRequest receive) {
        halt(Rejection.RECEIVE_FAULTED, 0);
        receives.fail(CompletionStatus.LOCAL_PROTECTION, SegmentCursor.describeFault(receive));
        return true;
    }

    private boolean failInvalidation() {
        halt(Rejection.NOT_INVALIDATED, 0);
        receives.fail(
                CompletionStatus.REMOTE_RESPONDER,
                "the peer tried to invalidate the key 0x" + Integer.toHexString(key)
                        + ", which belongs to no window that is bound through this endpoint");
        return true;
    }

    private boolean rejectAccess(String access) {
        return breakConnection(
                Rejection.NOT_ALLOWED,
                "the peer tried to " + access + " " + total + " bytes at 0x" + Long.toHexString(address)
                        + " with key 0x" + Integer.toHexString(key)
                        + ", which no region of this zone or window of this endpoint allows");
    }

    private boolean failOnLostMemory(ScifRegion region) {
        return breakConnection(
                Rejection.MEMORY_LOST,
                region.isRevoked()
                        ? "a region was closed while the peer was using it"
                        : "the peer's access to a region faulted; this happens with a"
                                + " mapped file that was truncated or whose file system is full");
    }

    private boolean rejectMalformed() {
        return breakConnection(Rejection.MALFORMED, "the peer wrote a malformed request");
    }

    private boolean breakConnection(Rejection rejection, String reason) {
        halt(rejection, 0);
        listener.broken(reason);
        return true;
    }

    private void halt(Rejection rejection, long receiveLength) {
        halted = true;
        kind = NONE;
        ring.acknowledge();
        channel.reject(rejection, receiveLength);
    }

    /** The ways into the hot code. See {@link NotInlined}. */
    @SuppressWarnings("serial")
    private static final class Entries extends NotInlined {
        static boolean serveFrom(Responder end, long header) {
            return end.serveFrom(header);
        }

        static long copyMessages(RingReader ring, long header, PlainRequest first, int limit) {
            return ring.copyMessages(header, first, limit);
        }
    }
}
