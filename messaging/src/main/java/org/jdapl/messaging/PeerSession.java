package org.jdapl.messaging;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.messaging.MessagingException.Reason;
import org.jspecify.annotations.Nullable;

/**
 * A session with one peer, from the OPEN exchange to the CLOSE. Each side gives the session an id, and numbers its
 * frames from 0.
 */
final class PeerSession implements TagMatcher.Source {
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

    // Whether SessionTable has this session in its ready queue, and in its timer list.
    boolean ready;
    boolean timed;

    private final MessengerLoop loop;
    private final LazyAddressHandle addressHandle;
    private final RtoEstimator rto;
    private final SendWindow sendWindow;
    private final ReceiveWindow receiveWindow;
    private final List<PendingPing> pings = new ArrayList<>(0);

    private State state = State.OPENING;
    private @Nullable Peer peer;
    private long remoteId;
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
        sendWindow = new SendWindow(loop.transport, loop.completions, loop.counters);
        receiveWindow =
                new ReceiveWindow(this, loop.matcher, loop.reorderQuota, loop.counters, loop.options.maxMessageSize());
        lastReplyAt = loop.now;
        loop.sessions.scheduleTick(this, lastReplyAt + loop.peerTimeout);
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
        lastReplyAt = awaitingReply ? lastReplyAt : loop.now;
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
        remoteMaxMessageSize = openParams.maxMessageSize();
        openDue = !packet.has(PacketFlyweight.NO_REPLY);
        sendWindow.open(Math.min(openParams.mtu(), loop.transport.mtu));
        peer = loop.peers.attach(this, fullContact, openParams.name());
        if (isEstablished()) {
            ackRequestDue = !pings.isEmpty();
            rto.reset();
            onReply();
            loop.sessions.scheduleLivenessCheck();
            loop.sessions.makeReady(this);
        }
    }

    void send(PendingSend message) {
        sendWindow.add(message);
        loop.sessions.makeReady(this);
    }

    void ping(PendingPing ping) {
        pings.add(ping);
        ackRequestDue = true;
        loop.sessions.scheduleTick(this, ping.deadline);
        loop.sessions.makeReady(this);
    }

    void checkAlive() {
        if (!awaitingReply && loop.now - lastReplyAt >= loop.peerTimeout / 8) {
            ackRequestDue = true;
            loop.sessions.makeReady(this);
        }
    }

    @Override
    public void resume() {
        receiveWindow.resume();
        ackDue = true;
        loop.sessions.makeReady(this);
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
                receiveWindow.onFrame(packet);
                if (receiveWindow.hasPartialState()) {
                    loop.sessions.scheduleLivenessCheck();
                }
            }
        }
        loop.sessions.makeReady(this);
    }

    void onResolveFailure(DatException cause) {
        assert loop.isLoopThread();
        if (peer == null || state == State.CLOSING || state == State.CLOSED) {
            discard();
        } else {
            loop.peers.lose(
                    peer,
                    CloseReason.GAVE_UP,
                    peer.failure(
                            cause.type() == ReturnType.INSUFFICIENT_RESOURCES
                                    ? Reason.NO_RESOURCES
                                    : Reason.PEER_UNREACHABLE,
                            "cannot be reached: " + cause.getMessage()));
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
        loop.matcher.forget(this);
        receiveWindow.abandon();
        sendWindow.fail(cause);
        pings.forEach(ping -> ping.future.completeExceptionally(cause));
        pings.clear();
    }

    void beginClose(CloseReason why) {
        state = State.CLOSING;
        closeReason = why;
        closeDue = true;
        closeRetriesLeft = why == CloseReason.GAVE_UP ? 0 : CLOSE_RETRIES;
        rto.reset();
        retryAt = loop.now + rto.timeoutNanos();
        loop.sessions.scheduleTick(this, retryAt);
        loop.sessions.makeReady(this);
    }

    void discard() {
        state = State.CLOSED;
        loop.sessions.remove(this);
        addressHandle.close();
    }

    /** Handles expired timers. */
    void tick() {
        if (state == State.CLOSING) {
            tickWhileClosing();
        } else if (state != State.CLOSED) {
            expirePings();
            long silence = loop.now - lastReplyAt;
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
                loop.sessions.scheduleTick(this, lastReplyAt + loop.peerTimeout);
            }
        }
    }

    /** Sends the packets that are due, while the transport has room. */
    void transmit() {
        AddressHandle handle = state == State.CLOSED || !hasWork() ? null : addressHandle.handle();
        while (handle != null && state != State.CLOSED && hasWork()) {
            if (!loop.transport.hasRoom()) {
                loop.sessions.makeReady(this);
                return;
            }
            writeNext();
            loop.counters.add(MessengerCounter.DATAGRAMS_SENT, 1);
            loop.transport.post(handle);
            if (state == State.CLOSING && closeRetriesLeft == 0 && !closeDue) {
                discard();
            }
        }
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
            case ESTABLISHED -> openDue || ackDue || ackRequestDue || sendWindow.hasFrame();
            case CLOSING -> closeDue;
            case CLOSED -> false;
        };
    }

    private void writeNext() {
        if (state == State.CLOSING) {
            closeDue = false;
            begin(PacketFlyweight.CLOSE)
                    .setTag(closeReason.code)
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
                    .setTag(CloseReason.UNKNOWN_SESSION.code)
                    .addFlags(PacketFlyweight.NO_REPLY);
            unknownSessionId = 0;
        } else if (sendWindow.hasFrame()) {
            sendWindow.writeFrame(this, nextTxSeq());
        } else if (ackRequestDue) {
            writeAckRequest();
        } else {
            begin(PacketFlyweight.ACK);
        }
    }

    private void writeAckRequest() {
        ackRequestDue = false;
        ackRequestTxSeq = nextTxSeq();
        begin(PacketFlyweight.ACK_REQUEST).setFrame(0, ackRequestTxSeq);
        for (int i = 0; i < pings.size(); i++) {
            PendingPing ping = pings.get(i);
            if (!ping.sent) {
                ping.sent = true;
                ping.txSeq = ackRequestTxSeq;
                ping.sentAt = System.nanoTime();
            }
        }
    }

    private int nextTxSeq() {
        lastTransmitAt = loop.now;
        if (!awaitingReply) {
            startAwaitingReply();
        }
        return ++txSeq;
    }

    private void startAwaitingReply() {
        awaitingReply = true;
        lastReplyAt = loop.now;
        unansweredRetries = 0;
        retryAt = loop.now + rto.timeoutNanos();
        loop.sessions.scheduleTick(this, retryAt);
    }

    private void onReply() {
        lastReplyAt = loop.now;
        awaitingReply = false;
        if (sendWindow.hasUnacknowledged() || !pings.isEmpty()) {
            startAwaitingReply();
        }
    }

    private void onAck(PacketFlyweight packet) {
        if (packet.echoedTxSeq() - echoedTxSeq < 0) {
            return;
        }
        boolean fresh = packet.echoedTxSeq() != echoedTxSeq;
        if (fresh && packet.echoedTxSeq() == txSeq) {
            rto.addSample(loop.now - lastTransmitAt);
        }
        echoedTxSeq = packet.echoedTxSeq();
        boolean progress = sendWindow.onAck(this, packet, ackRequestTxSeq);
        if (!pings.isEmpty()) {
            completePings();
        }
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
        CloseReason why = CloseReason.of(packet.tag());
        if (isEstablished()) {
            if (why != CloseReason.UNKNOWN_SESSION) {
                sendWindow.onAck(this, packet, ackRequestTxSeq);
            }
            loop.peers.lose(peer(), why, peer().failure(why.reason, why.text));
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
        boolean due = loop.now - retryAt >= 0;
        if (due) {
            rto.backOff();
            retryAt = loop.now + rto.timeoutNanos();
            loop.sessions.makeReady(this);
        }
        loop.sessions.scheduleTick(this, retryAt);
        return due;
    }

    private void completePings() {
        long now = System.nanoTime();
        pings.removeIf(ping -> {
            if (ping.sent && echoedTxSeq - ping.txSeq >= 0) {
                ping.future.complete(Duration.ofNanos(now - ping.sentAt));
            }
            return ping.future.isDone();
        });
    }

    private void expirePings() {
        if (!pings.isEmpty()) {
            pings.removeIf(ping -> {
                if (loop.now - ping.deadline >= 0) {
                    ping.future.completeExceptionally(peer().failure(
                                    Reason.TIMED_OUT, "has not answered a ping in " + ping.timeout.toMillis() + " ms"));
                } else {
                    loop.sessions.scheduleTick(this, ping.deadline);
                }
                return ping.future.isDone();
            });
        }
    }
}
