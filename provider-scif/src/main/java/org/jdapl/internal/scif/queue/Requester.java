package org.jdapl.internal.scif.queue;

import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Operation;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.common.concurrent.RingMath;
import org.jdapl.internal.common.device.work.PlainRequest;
import org.jdapl.internal.common.device.work.Registration;
import org.jdapl.internal.common.device.work.WorkQueue;
import org.jdapl.internal.common.device.work.WorkRequest;
import org.jdapl.internal.common.os.NotInlined;
import org.jdapl.internal.scif.control.PeerSocket;
import org.jdapl.internal.scif.memory.ScifWindow;
import org.jdapl.internal.scif.memory.SegmentCursor;
import org.jdapl.internal.scif.shm.PeerMapping;
import org.jdapl.internal.scif.shm.Ring;
import org.jdapl.internal.scif.shm.RingReader;
import org.jdapl.internal.scif.shm.RingWriter;
import org.jdapl.internal.scif.shm.SharedChannel;

/**
 * Carries out the requests of an RC queue pair, strictly in order. RDMA on a region that the peer has shared is a
 * {@link DirectCopy}. Everything else goes through the ring. So does an access that looks
 * invalid, because the responder decides that, as on hardware.
 */
final class Requester extends ChannelEnd {
    /** The most bytes that one call copies, so that the queue lock is never held for long. */
    private static final long BUDGET = 4 << 20;

    /** After this many polls with no answer, some tens of microseconds, the peer's application is not polling. */
    private static final int POLLS_BEFORE_WAKE_UP = 2048;

    /** One idle poll in this many also drives the queue pair's responder, if that has another completion queue. */
    private static final int POLLS_PER_OTHER_QUEUE = 16;

    private final RcQueuePair qp;
    private final WorkQueue requests;
    private final RingWriter ring;
    private final RingReader responses;
    private final BulkGrowth growth;
    private final DirectCopy directCopy;
    private final SegmentCursor outgoing = SegmentCursor.tuned();
    private final SegmentCursor incoming = new SegmentCursor();

    /** For each unfinished request below {@link #recordedEnd}, the ring's position after its last slot. */
    private final long[] endPositions;

    /** The started requests from this number on are plain sends of one slot each, so their positions need no record. */
    private long recordedEnd;

    /** The number of requests that have been sent in full. */
    private long started;

    /**
     * The requests below this number must be reported promptly. Later ones do not justify reading the ring's counter,
     * whose cache line the peer keeps writing.
     */
    private long signalledEnd;

    /** One more than the number of the last RDMA read or atomic operation in the ring. */
    private long readsEnd;

    private long budget;
    /** Whether a send must not go straight into the ring: a request may wait ahead of it, or one has failed. */
    private boolean blocked;

    private boolean direct;
    private boolean dataSent;
    private boolean localFault;
    private int idlePolls;
    private boolean peerWoken;

    Requester(
            RcQueuePair qp,
            QueuePairContext qpContext,
            WorkQueue requests,
            PeerSocket peerSocket,
            SharedChannel channel) {
        super(requests, peerSocket, channel, true);
        this.qp = qp;
        this.requests = requests;
        ring = channel.requestWriter();
        endPositions = new long[RingMath.sizeFor(requests.capacity())];
        blocked = true;
        Runnable offer = qp::offerExtension;
        growth = new BulkGrowth(
                ring,
                channel,
                qpContext.bulkAllowance(),
                () -> qpContext.context().loop().execute(offer));
        responses = channel.responseReader();
        directCopy = new DirectCopy(peerSocket, channel, outgoing);
    }

    void submit() {
        transmit();
        if (requests.finished() < requests.posted()) {
            queue.activate(this);
        }
    }

    /** Writes a plain send straight into the ring, if nothing is queued ahead of it. */
    boolean trySend(Registration memory, long address, int length, boolean suppressed) {
        if (blocked || !Entries.sendPlain(this, memory, address, length, suppressed)) {
            return false;
        }
        usedSinceSweep = true;
        if (activeIndex < 0) {
            queue.activate(this);
        }
        return true;
    }

    /** Carries out a whole RDMA read or write now, if that is possible. The queue has no unfinished request. */
    boolean tryTransfer(WorkRequest request) {
        PeerMapping region = requests.hasFailed() || request.length() > BUDGET ? null : directCopy.regionOf(request);
        boolean copied = region != null && Entries.copy(directCopy, request, region) == DirectCopy.Result.COPIED;
        outgoing.rewind();
        return copied;
    }

    BulkGrowth growth() {
        return growth;
    }

    void reportAll() {
        signalledEnd = requests.posted();
        // A poll of the whole queue keeps the progress thread away from an application that does nothing but post.
        if (requests.finished() < signalledEnd) {
            queue.activate(this);
            queue.progress();
        }
    }

    /**
     * Completes the requests that the peer has answered, starts no more, and tells the peer that this end has stopped.
     */
    void finish() {
        assert holdsLock();
        complete(channel.responderStatus());
        channel.setRequesterStopped();
    }

    @Override
    boolean progress() {
        assert holdsLock();
        if (requests.finished() == requests.posted()) {
            return false;
        }
        int status = channel.responderStatus();
        if (status == SharedChannel.SERVING && !awaitsPeer()) {
            return false;
        }
        boolean moved = complete(status);
        blocked |= requests.hasFailed();
        moved |= status == SharedChannel.SERVING && transmit();
        if (moved) {
            usedSinceSweep = true;
            idlePolls = 0;
            peerWoken = false;
        } else if (++idlePolls == POLLS_BEFORE_WAKE_UP) {
            wakeUpPeer();
        } else if (idlePolls % POLLS_PER_OTHER_QUEUE == 0) {
            qp.tryProgressResponder();
        }
        return moved;
    }

    /** A thread without the queue lock may call this too, and gets only a hint. */
    @Override
    boolean isMidTransfer() {
        return started < requests.posted() || readsEnd > requests.finished();
    }

    @Override
    void deactivated() {
        wakeUpPeerIfAwaited();
        if (ring.holdsPages()) {
            queue.requestTrim(this);
        }
    }

    /** Wakes up the peer's progress thread if a request is waiting for the peer. */
    void wakeUpPeerIfAwaited() {
        assert holdsLock();
        if (awaitsPeer()) {
            wakeUpPeer();
        }
    }

    boolean hasPeerStopped() {
        return channel.responderStatus() != SharedChannel.SERVING;
    }

    boolean waitsForPeersReceive() {
        assert holdsLock();
        return !hasPeerStopped() && channel.awaitsReceive(ring.readConsumed());
    }

    @Override
    boolean trim() {
        boolean extended = growth.trim();
        return ring.trim() || extended;
    }

    private boolean awaitsPeer() {
        return signalledEnd > requests.finished() || started < requests.posted();
    }

    private void wakeUpPeer() {
        if (!peerWoken) {
            peerWoken = peerSocket.wakeUpProgressThread();
        }
    }

    private boolean complete(int status) {
        if (requests.hasFailed()) {
            return false;
        }
        boolean moved = reap();
        if (status == SharedChannel.SERVING
                || status == SharedChannel.STOPPED
                || requests.finished() == requests.posted()) {
            return moved;
        }
        requests.fail(
                status == SharedChannel.ACCESS_ERROR
                        ? CompletionStatus.REMOTE_ACCESS
                        : CompletionStatus.REMOTE_RESPONDER,
                describeRejection(requests.get(requests.finished())));
        return true;
    }

    private String describeRejection(WorkRequest request) {
        SharedChannel.Rejection rejection = channel.rejection();
        if (rejection == null) {
            return "";
        }
        String key = "the key 0x" + Integer.toHexString(request.remoteKey());
        return switch (rejection) {
            case RECEIVE_TOO_SHORT ->
                "the message has " + request.length() + " bytes, and the peer's receive only "
                        + channel.rejectedReceiveLength();
            case RECEIVE_FAULTED -> "the memory of the peer's receive was closed, or faulted";
            case NOT_INVALIDATED -> key + " belongs to no window that is bound through the peer's endpoint";
            case MALFORMED -> "the peer found the request malformed";
            case NOT_ALLOWED ->
                "the peer has no open region or bound window with " + key + " that allows this access to "
                        + request.length() + " bytes at 0x" + Long.toHexString(request.remoteAddress());
            case MEMORY_LOST -> "the peer's region was closed, or its memory faulted, during the operation";
        };
    }

    private boolean reap() {
        long before = requests.finished() + responses.position();
        long acknowledged = requests.finished() < started ? ring.readConsumed() : 0;
        while (requests.finished() < Math.min(started, recordedEnd)
                && !requests.hasFailed()
                && isAnswered(requests.finished(), acknowledged)) {
            incoming.rewind();
            requests.finishRequest();
        }
        if (requests.finished() >= recordedEnd) {
            requests.finishRequestsBefore(started - (ring.position() - acknowledged));
        }
        return requests.finished() + responses.position() != before;
    }

    private boolean isAnswered(long number, long acknowledged) {
        return (requests.plain(number).length() > 0 || hasResponse(requests.get(number)))
                && acknowledged >= endPositions[indexOf(number)];
    }

    private boolean hasResponse(WorkRequest request) {
        return !WorkRequest.fetches(request.operation()) || takeResponse(request);
    }

    /** Copies the part of a read's response that has arrived, and tells whether the response is complete. */
    private boolean takeResponse(WorkRequest read) {
        for (int slots = 0; incoming.done() < read.length(); slots++) {
            long header = responses.peek();
            if (header == 0 || slots == responses.slotCount()) {
                return false;
            }
            int length = Ring.chunkLength(header);
            if (Ring.kind(header) != Ring.RESPONSE
                    || length > Math.min(Ring.MAX_CHUNK, read.length() - incoming.done())) {
                requests.fail(CompletionStatus.BAD_RESPONSE, "the peer wrote a malformed response");
                return false;
            }
            if (!incoming.scatter(read, responses.chunk(length), length)) {
                requests.fail(CompletionStatus.LOCAL_PROTECTION, SegmentCursor.describeFault(read));
                return false;
            }
            responses.release(length);
            notifyPeer();
        }
        return true;
    }

    /** Sends the next request in one slot. If that fails for any cause, {@link #advance} deals with the request. */
    private boolean sendPlain(Registration memory, long address, int length, boolean suppressed) {
        if (memory.mayFault()
                || !(length <= Ring.MAX_SHORT ? ring.trySendShort(address, length) : sendPlaced(address, length))) {
            return false;
        }
        started++;
        if (!suppressed) {
            signalledEnd = Math.max(signalledEnd, started);
        }
        notifyPeer();
        return true;
    }

    private boolean sendPlaced(long address, int length) {
        if (length > Ring.MAX_CHUNK || !ring.isPlacing() || !ring.hasRoom(length)) {
            return false;
        }
        long chunk = ring.chunk(length);
        RawMemory.copy(address, chunk, length);
        ring.publishPlaced(chunk, length);
        chunkSent(length);
        return true;
    }

    private void chunkSent(long length) {
        budget -= length;
        if (growth.isLapOver()) {
            growth.nextLap();
            queue.requestTrim(this);
        }
    }

    private boolean transmit() {
        long before = started + ring.position() + requests.finished();
        budget = BUDGET;
        while (started < requests.posted() && !requests.hasFailed() && budget > 0 && sendNext()) {
            // Each turn has sent a request in full.
        }
        blocked = started < requests.posted() || requests.hasFailed();
        return budget < BUDGET || started + ring.position() + requests.finished() != before;
    }

    private boolean sendNext() {
        PlainRequest send = requests.plain(started);
        if (send.length() > 0) {
            // A send that only waits for room stays plain.
            if (!ring.hasRoom(send.length() <= Ring.MAX_SHORT ? 0 : Math.min(send.length(), Ring.MAX_CHUNK))) {
                return false;
            }
            if (!send.memory().isRevoked()
                    && Entries.sendPlain(this, send.memory(), send.address(), send.length(), send.isSuppressed())) {
                return true;
            }
        }
        for (recordedEnd = Math.max(recordedEnd, requests.finished()); recordedEnd < started; recordedEnd++) {
            endPositions[indexOf(recordedEnd)] = ring.position() - (started - 1 - recordedEnd);
        }

        boolean sent = advance(requests.get(started));
        started += sent ? 1 : 0;
        return sent;
    }

    /** Sends more of a request, and tells whether the request has now been sent in full. */
    private boolean advance(WorkRequest request) {
        if (localFault) {
            return failLocally();
        }
        if (request.isFenced() && readsEnd > requests.finished()) {
            return false;
        }
        if (request.operation() != Operation.SEND) {
            return advanceOther(request);
        }
        if (request.length() > Ring.MAX_SHORT) {
            return sendChunks(request, Ring.marked(Ring.SEND, request)) && finishSending(request);
        }
        return sendShort(request);
    }

    private boolean sendShort(WorkRequest request) {
        if (!ring.hasSlot()) {
            return false;
        }
        if (!outgoing.gatherAll(request, ring.shortBytes())) {
            return failLocally();
        }
        ring.publishShort(Ring.marked(Ring.SHORT_SEND, request), (int) request.length());
        expectAck(request);
        notifyPeer();
        return true;
    }

    private boolean advanceOther(WorkRequest request) {
        Operation operation = request.operation();
        if (operation == Operation.BIND || operation == Operation.UNBIND) {
            return changeWindow(request);
        }
        if (operation == Operation.SEND_WITH_INVALIDATE) {
            return sendChunks(request, Ring.marked(Ring.SEND_WITH_INVALIDATE, request)) && finishSending(request);
        }
        return advanceRdma(request);
    }

    private boolean changeWindow(WorkRequest request) {
        if (!isOldest()) {
            return false;
        }
        if (request.binding().window() instanceof ScifWindow window && !window.apply(request, qp)) {
            requests.fail(CompletionStatus.BIND_FAILED, "the window was closed before the operation was carried out");
            return false;
        }
        requests.finishRequest();
        return true;
    }

    private boolean advanceRdma(WorkRequest request) {
        boolean reading = WorkRequest.fetches(request.operation());
        if (!dataSent) {
            PeerMapping region = directCopy.regionOf(request);
            if (outgoing.done() == 0) {
                direct = region != null;
            }
            if (direct) {
                dataSent = region != null ? copyDirectly(request, region) : failRemotely();
            } else {
                dataSent = reading ? sendFetch(request) : sendChunks(request, Ring.WRITE);
            }

            if (!dataSent) {
                return false;
            }
        }
        if (request.operation() == Operation.RDMA_WRITE_WITH_IMMEDIATE) {
            if (!ring.hasSlot()) {
                return false;
            }
            ring.publish(Ring.marked(Ring.IMMEDIATE, request), 0, request.length(), 0, request.immediateData());
            notifyPeer();
        } else if (direct) {
            resetCursor();
            requests.finishRequest();
            return true;
        }
        return finishSending(request);
    }

    private boolean copyDirectly(WorkRequest request, PeerMapping region) {
        // Earlier requests take effect first.
        if (!isOldest() || budget <= 0) {
            return false;
        }
        long remaining = request.length() - outgoing.done();
        // The last step is never so short that it would split the tail.
        long step = remaining <= budget + Long.BYTES ? remaining : budget;
        DirectCopy.Result result = directCopy.step(request, region, step);
        budget -= result == DirectCopy.Result.REFUSED ? 0 : step;
        return switch (result) {
            case COPIED -> step == remaining;
            case REFUSED -> false;
            case LOCAL_FAULT -> failLocally();
            case REGION_CLOSED -> failRemotely();
        };
    }

    private boolean sendFetch(WorkRequest read) {
        if (!ring.hasSlot()) {
            return false;
        }
        ring.setOperands(read.operand(), read.replacement());
        ring.publish(DirectCopy.kindOf(read), 0, read.length(), read.remoteAddress(), read.remoteKey());
        notifyPeer();
        readsEnd = started + 1;
        signalledEnd = Math.max(signalledEnd, readsEnd);
        return true;
    }

    private boolean sendChunks(WorkRequest request, int kind) {
        if (!ring.isPlacing() && channel.readsPlacedChunks()) {
            ring.startPlacing();
        }
        do {
            int length = (int) Math.min(Ring.MAX_CHUNK, request.length() - outgoing.done());
            if (budget <= 0 || !ring.hasRoom(length)) {
                return false;
            }
            if (!outgoing.gather(request, ring.chunk(length), length)) {
                return failLocally();
            }
            ring.publish(kind, length, request.length(), request.remoteAddress(), request.remoteKey());
            notifyPeer();
            chunkSent(length);
        } while (outgoing.done() < request.length());
        return true;
    }

    private boolean finishSending(WorkRequest request) {
        expectAck(request);
        resetCursor();
        return true;
    }

    private void expectAck(WorkRequest request) {
        endPositions[indexOf(started)] = ring.position();
        recordedEnd = started + 1;
        if (!request.isSuppressed() && signalledEnd <= started) {
            signalledEnd = started + 1;
        }
    }

    private int indexOf(long number) {
        return (int) number & (endPositions.length - 1);
    }

    private void resetCursor() {
        outgoing.rewind();
        dataSent = false;
    }

    private boolean isOldest() {
        if (requests.finished() < started) {
            reap();
        }
        return requests.finished() == started && !requests.hasFailed();
    }

    /** Completions keep their order, so the failure is reported only once the earlier requests have finished. */
    private boolean failLocally() {
        localFault = true;
        if (isOldest()) {
            requests.fail(CompletionStatus.LOCAL_PROTECTION, SegmentCursor.describeFault(requests.get(started)));
        }
        return false;
    }

    /**
     * A region also goes with its peer. That is no fault of the request, which the end of the connection will flush.
     */
    private boolean failRemotely() {
        if (!peerSocket.isClosed() && !hasPeerStopped()) {
            requests.fail(CompletionStatus.REMOTE_ACCESS, "the peer closed the region during the operation");
        }
        return false;
    }

    /** The ways into the hot code. See {@link NotInlined}. */
    @SuppressWarnings("serial")
    private static final class Entries extends NotInlined {
        static DirectCopy.Result copy(DirectCopy copy, WorkRequest request, PeerMapping region) {
            return copy.step(request, region, request.length());
        }

        static boolean sendPlain(Requester end, Registration memory, long address, int length, boolean suppressed) {
            return end.sendPlain(memory, address, length, suppressed);
        }
    }
}
