package org.jdapl.messaging;

import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.AddressHandle;
import org.jdapl.messaging.MessagingException.Reason;
import org.jspecify.annotations.Nullable;

/**
 * A session with one peer, from the OPEN exchange to the CLOSE. Each side gives the session an id, and numbers its
 * frames from 0.
 */
final class PeerSession implements Arrival.Source {
    /**
     * A peer is lost only after this many unanswered retries, so that a pause of this process does not count against
     * the peer.
     */
    private static final int MIN_RETRIES = 12;

    /** The longest retry interval is {@code peerTimeout} divided by this number. */
    private static final int RETRIES_PER_TIMEOUT = 32;

    private static final int CLOSE_RETRIES = 8;

    private enum State {
        OPENING,
        ESTABLISHED,
        CLOSING,
        CLOSED
    }

    final long id;
    final Contact contact;

    /** Whether {@link SessionTable} has this session in its ready queue. */
    boolean ready;

    private final MessengerLoop loop;
    private final LazyAddressHandle addressHandle;
    private final RtoEstimator rto;
    private final SendWindow sendWindow;
    private final ReceiveWindow receiveWindow;
    private final HoldBack holdBack;
    private final AckDelay ackDelay = new AckDelay();
    private final TimerQueue.Timer timer;

    private State state = State.OPENING;
    private @Nullable Peer peer;
    private long remoteId;
    private long remoteIncarnation;
    private int remoteMaxMessageSize;

    // The packets that are due to be sent, and the values that they will carry.
    private boolean openDue;
    private boolean ackDue;
    private boolean ackRequestDue;
    private boolean closeDue;
    private long requesterId;
    private long unknownSessionId;
    private long unknownSessionRemoteId;
    private CloseReason closeReason = CloseReason.CLOSED;
    private int closeRetriesLeft;

    /** Whether this side is waiting for a reply, and so runs the retry timer. */
    private boolean awaitingReply;

    private long lastReplyAt;
    private long retryAt;
    private int unansweredRetries;

    private int txSeq;
    private int ackRequestTxSeq;
    private int echoedTxSeq;
    private long lastTransmitAt;

    PeerSession(MessengerLoop loop, long id, Contact contact) {
        this.loop = loop;
        this.id = id;
        this.contact = contact;
        addressHandle = new LazyAddressHandle(loop, this);
        rto = new RtoEstimator(loop.peerTimeout / RETRIES_PER_TIMEOUT);
        sendWindow = new SendWindow(loop);
        receiveWindow = new ReceiveWindow(this, loop);
        holdBack = new HoldBack(loop);
        timer = loop.timers.newTimer(this::tick);
        lastReplyAt = loop.now();
        timer.at(lastReplyAt + loop.peerTimeout);
    }

    boolean isOpening() {
        return state == State.OPENING;
    }

    boolean isEstablished() {
        return state == State.ESTABLISHED;
    }

    /** Tells whether this session was established with the given id on the other side. */
    boolean hasRemoteId(long source) {
        return remoteId == source;
    }

    boolean hasPartialState() {
        return receiveWindow.hasPartialState();
    }

    boolean holdsPeerBack() {
        return receiveWindow.arrival().isWaiting();
    }

    boolean needsAcks() {
        return sendWindow.isCongested();
    }

    boolean isHeldBack() {
        return sendWindow.isBlocked();
    }

    /** The first release sends no incarnation, and each of its sessions then counts as one. */
    long remoteIncarnation() {
        return remoteIncarnation == 0 ? remoteId : remoteIncarnation;
    }

    /** Returns how long this side has been waiting for an answer. */
    long unansweredNanos() {
        return awaitingReply ? loop.now() - lastReplyAt : 0;
    }

    /** Returns the failure for a messenger at this session's contact, of the given incarnation or 0, that lacks the session. */
    MessagingException forgotten(long incarnation) {
        if (remoteIncarnation != 0 && remoteIncarnation == incarnation) {
            return peer().failure(CloseReason.GAVE_UP.reason, CloseReason.GAVE_UP.text);
        }
        return peer().failure(
                        Reason.PEER_RESTARTED,
                        remoteIncarnation != 0 ? "has restarted" : CloseReason.UNKNOWN_SESSION.text);
    }

    /** Takes a peer that is new to this session, or has a new name. */
    void moveTo(Peer renamed) {
        peer = renamed;
        loop.matcher.admissions.rename(receiveWindow.arrival(), renamed.name);
    }

    boolean hasPeer() {
        return peer != null;
    }

    Peer peer() {
        return Objects.requireNonNull(peer);
    }

    MessagingException tooLarge(int length) {
        return peer().tooLarge(length, remoteMaxMessageSize);
    }

    /** Starts to send OPEN to a peer, and retransmits it until the peer replies. */
    void connect(Peer target) {
        peer = target;
        openDue = true;
        startAwaitingReply();
        loop.sessions.makeReady(this);
    }

    /** Replies to an OPEN. That packet may be stale, so the session is not yet established. */
    void replyToOpen(long source) {
        requesterId = source;
        openDue = true;
        lastReplyAt = awaitingReply ? lastReplyAt : loop.now();
        loop.sessions.makeReady(this);
    }

    /** Tells the other side that the session which its packet named does not exist here. */
    void reportUnknownSession(long unknownId, long source) {
        unknownSessionId = unknownId;
        unknownSessionRemoteId = source;
        loop.sessions.makeReady(this);
    }

    void establish(PacketFlyweight packet, PacketFlyweight.OpenParams openParams, Contact fullContact) {
        state = State.ESTABLISHED;
        remoteId = packet.source();
        remoteIncarnation = openParams.incarnation();
        remoteMaxMessageSize = openParams.maxMessageSize();
        openDue = !packet.has(PacketFlyweight.NO_REPLY);
        sendWindow.open(
                Math.min(openParams.mtu(), loop.transport.mtu),
                (openParams.features() & PacketFlyweight.TAKES_BATCHES) != 0);
        peer = loop.peers.attach(this, fullContact, openParams.name());
        if (isEstablished()) {
            ackRequestDue = !peer().pings.isEmpty();
            rto.reset();
            onReply();
            loop.sessions.makeReady(this);
        }
    }

    void send(PendingSend message) {
        sendWindow.add(message);
        if (isEstablished()) {
            message.session = this;
            message.awaitsBatch = sendWindow.isFillingBatch();
        }
        loop.sessions.makeReady(this);
    }

    void requestAck() {
        ackRequestDue = true;
        loop.sessions.makeReady(this);
    }

    /** Asks for an answer, if the peer has sent nothing for some time. */
    void checkAlive(long silenceNanos) {
        if (!awaitingReply && loop.now() - lastReplyAt >= silenceNanos) {
            requestAck();
        }
    }

    @Override
    public void resume() {
        receiveWindow.drainReorderBuffer();
        ackDue = true;
        loop.sessions.makeReady(this);
    }

    @Override
    public void onHeldBack(Arrival arrival) {
        loop.peers.reportHeldBack(peer(), arrival);
    }

    void onPacket(PacketFlyweight packet) {
        int kind = packet.kind();
        if (kind == PacketFlyweight.CLOSE) {
            onClose(packet);
        } else if (state == State.CLOSING) {
            closeDue = true;
        } else if (kind == PacketFlyweight.OPEN) {
            openDue |= !packet.has(PacketFlyweight.NO_REPLY);
        } else if (sendWindow.acknowledgesUnsent(packet) || packet.echoedTxSeq() - txSeq > 0) {
            loop.counters.add(MessengerCounter.FOREIGN_DATAGRAMS, 1);
        } else {
            onAck(packet);
            if (kind != PacketFlyweight.ACK) {
                ackDue = true;
                receiveWindow.onTxSeq(packet.txSeq());
            }
            if (kind >= PacketFlyweight.MESSAGE) {
                ackDelay.onFrame(loop.now());
                receiveWindow.onFrames(packet);
                if (receiveWindow.hasPartialState()) {
                    loop.peers.liveness.watch(peer());
                }
            } else if (kind == PacketFlyweight.ACK_REQUEST && holdsPeerBack()) {
                holdBack.onAckRequest(peer(), receiveWindow.arrival(), packet);
            } else if (kind == PacketFlyweight.ACK_REQUEST) {
                // A buffered frame may have found the heap full, and the sender does not retransmit such a frame.
                receiveWindow.drainReorderBuffer();
            }
        }
        loop.sessions.makeReady(this);
    }

    void onUnreachable(Reason reason, String what) {
        assert loop.holdsLock();
        if (peer == null || state == State.CLOSING || state == State.CLOSED) {
            discard();
        } else {
            loop.peers.lose(peer, CloseReason.GAVE_UP, peer.failure(reason, what));
        }
    }

    void abort(String fault) {
        if (isEstablished()) {
            loop.peers.lose(peer(), CloseReason.BROKEN, peer().failure(Reason.BROKEN, fault));
        }
    }

    /** Fails all pending operations, and notifies the peer. */
    void end(CloseReason why, MessagingException cause) {
        if (isEstablished()) {
            beginClose(why);
        } else {
            discard();
        }
        receiveWindow.abandon();
        sendWindow.fail(cause);
    }

    void beginClose(CloseReason why) {
        state = State.CLOSING;
        closeReason = why;
        closeDue = true;
        closeRetriesLeft = why.expectsNoReply() ? 0 : CLOSE_RETRIES;
        rto.reset();
        retryAt = loop.now() + rto.timeoutNanos();
        timer.at(retryAt);
        loop.sessions.makeReady(this);
    }

    void discard() {
        if (state != State.CLOSED) {
            state = State.CLOSED;
            timer.cancel();
            loop.sessions.remove(this);
            addressHandle.close();
        }
    }

    /** Handles expired timers. */
    private void tick() {
        if (state == State.CLOSING) {
            tickWhileClosing();
        } else if (state != State.CLOSED) {
            long silence = loop.now() - lastReplyAt;
            if (awaitingReply && silence >= loop.peerTimeout && unansweredRetries >= MIN_RETRIES) {
                loop.peers.lose(
                        peer(),
                        CloseReason.GAVE_UP,
                        peer().failure(
                                        Reason.PEER_UNREACHABLE,
                                        "has not answered for " + TimeUnit.NANOSECONDS.toMillis(silence) + " ms"));
            } else if (awaitingReply) {
                if (pollRetryTimer()) {
                    unansweredRetries++;
                    openDue |= isOpening();
                    ackRequestDue = true;
                    // The last OPEN that was answered may have been stale. An OPEN with target 0 always gets a reply.
                    requesterId = 0;
                }
            } else if (isOpening() && silence >= loop.peerTimeout) {
                discard();
            } else if (isOpening()) {
                timer.at(lastReplyAt + loop.peerTimeout);
            }
        }
    }

    boolean tryDelayAck() {
        return isEstablished() && !hasMoreThanAck() && ackDelay.tryDelay();
    }

    /** Sends the packets that are due, while the transport has room. */
    void transmit() {
        AddressHandle handle = state == State.CLOSED || !hasWork() ? null : addressHandle.handle();
        while (handle != null && state != State.CLOSED && hasWork()) {
            if (!loop.transport.hasRoom()) {
                loop.sessions.makeReady(this);
                return;
            }
            int earlierTxSeq = txSeq;
            writeNext();
            loop.counters.add(MessengerCounter.DATAGRAMS_SENT, 1);
            loop.transport.post(handle, isEstablished() && sendWindow.hasFrame());
            // The clock is read only now, since that takes a good part of a datagram's way on scif0.
            if (txSeq != earlierTxSeq) {
                onTransmitted();
            }
            if (state == State.CLOSING && closeRetriesLeft == 0 && !closeDue) {
                discard();
            }
        }
        // After a failure, each fragment tries again.
        boolean unused = receiveWindow.tryAllocateMessage();
    }

    /** Starts a packet with a piggybacked ACK. */
    PacketFlyweight begin(int kind) {
        PacketFlyweight packet = loop.transport.begin(kind, id, remoteId);
        receiveWindow.writeAck(packet);
        ackDue = false;
        return packet;
    }

    private boolean hasWork() {
        return switch (state) {
            case OPENING -> openDue || unknownSessionId != 0;
            case ESTABLISHED -> ackDue || hasMoreThanAck();
            case CLOSING -> closeDue;
            case CLOSED -> false;
        };
    }

    private boolean hasMoreThanAck() {
        return openDue || ackRequestDue || sendWindow.hasFrame();
    }

    private void writeNext() {
        if (state == State.CLOSING) {
            closeDue = false;
            begin(PacketFlyweight.CLOSE)
                    .setCloseReason(closeReason)
                    .addFlags(closeRetriesLeft == 0 ? PacketFlyweight.NO_REPLY : 0);
        } else if (openDue) {
            openDue = false;
            loop.transport
                    .begin(PacketFlyweight.OPEN, id, isEstablished() ? remoteId : requesterId)
                    .addFlags(isEstablished() ? PacketFlyweight.NO_REPLY : 0)
                    .appendOpenParams(loop.openParams);
        } else if (isOpening()) {
            loop.transport
                    .begin(PacketFlyweight.CLOSE, unknownSessionId, unknownSessionRemoteId)
                    .setCloseReason(CloseReason.UNKNOWN_SESSION)
                    .addFlags(PacketFlyweight.NO_REPLY)
                    .appendIncarnation(loop.openParams.incarnation());
            unknownSessionId = 0;
        } else if (sendWindow.hasFrame()) {
            sendWindow.writeFrame(this, ++txSeq);
        } else if (ackRequestDue) {
            writeAckRequest();
        } else {
            begin(PacketFlyweight.ACK);
        }
    }

    private void writeAckRequest() {
        ackRequestDue = false;
        ackRequestTxSeq = ++txSeq;
        PacketFlyweight request = begin(PacketFlyweight.ACK_REQUEST).setFrame(0, ackRequestTxSeq);
        if (sendWindow.isBlocked()) {
            holdBack.describeQueue(peer(), sendWindow, request);
        }
        peer().pings.onAckRequest(ackRequestTxSeq);
    }

    private void onTransmitted() {
        lastTransmitAt = loop.now();
        ackDelay.onTransmitted(lastTransmitAt);
        if (!awaitingReply) {
            startAwaitingReply();
        }
    }

    private void startAwaitingReply() {
        awaitingReply = true;
        lastReplyAt = loop.now();
        unansweredRetries = 0;
        retryAt = loop.now() + rto.timeoutNanos();
        timer.at(retryAt);
    }

    private void onReply() {
        lastReplyAt = loop.now();
        awaitingReply = false;
        if (sendWindow.hasUnacknowledged() || !peer().pings.isEmpty()) {
            startAwaitingReply();
        }
    }

    private void onAck(PacketFlyweight packet) {
        if (packet.echoedTxSeq() - echoedTxSeq < 0) {
            return;
        }
        boolean fresh = packet.echoedTxSeq() != echoedTxSeq;
        if (!fresh && !awaitingReply) {
            // This side has nothing under way, as for most datagrams of a stream.
            lastReplyAt = loop.now();
            return;
        }
        if (fresh && packet.echoedTxSeq() == txSeq) {
            rto.addSample(loop.now() - lastTransmitAt);
        }
        echoedTxSeq = packet.echoedTxSeq();
        boolean progress = sendWindow.onAck(this, packet, ackRequestTxSeq);
        peer().pings.onAck(echoedTxSeq);
        if (progress || (fresh && !sendWindow.isBlocked())) {
            rto.reset();
        }
        // Only progress restarts the peer's timeout. A peer that answers ACK requests but never receives a frame counts
        // as lost, and so does a peer that sends but receives nothing.
        if (progress || !awaitingReply || (fresh && (sendWindow.isBlocked() || !sendWindow.hasUnacknowledged()))) {
            onReply();
        }
    }

    private void onClose(PacketFlyweight packet) {
        CloseReason why = packet.closeReason();
        if (isEstablished()) {
            if (why == CloseReason.UNKNOWN_SESSION) {
                loop.peers.lose(peer(), why, forgotten(packet.incarnationOfClose()));
            } else {
                sendWindow.onAck(this, packet, ackRequestTxSeq);
                loop.peers.lose(peer(), why, peer().failure(why.reason, why.text));
            }
        }
        closeRetriesLeft = 0;
        closeDue = true;
        if (packet.has(PacketFlyweight.NO_REPLY)) {
            discard();
        }
    }

    private void tickWhileClosing() {
        if (pollRetryTimer()) {
            closeDue = true;
            if (closeRetriesLeft-- == 0) {
                discard();
            }
        }
    }

    /**
     * Tells whether the retry timer has expired. If so, this backs off, restarts the timer and schedules a transmit.
     */
    private boolean pollRetryTimer() {
        boolean due = loop.now() - retryAt >= 0;
        if (due) {
            rto.backOff();
            retryAt = loop.now() + rto.timeoutNanos();
            loop.sessions.makeReady(this);
        }
        timer.at(retryAt);
        return due;
    }
}
