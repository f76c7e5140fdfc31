package org.jdapl.messaging;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.DatException;
import org.jdapl.messaging.MessagingException.Reason;
import org.jspecify.annotations.Nullable;

/** One lifetime of the exchange with a peer. Both sides give it an id, and its frames are numbered from 0. */
final class PeerSession implements TagMatcher.Source {
    /** A peer is not lost with fewer probes than this, so that a pause of this process does not count against it. */
    private static final int LEAST_PROBES = 12;

    /** The longest wait between probes is the peer's timeout divided by this. */
    private static final int PROBES_PER_TIMEOUT = 32;

    private static final int GOODBYES = 8;

    private enum State {
        PENDING,
        OPEN,
        LEAVING,
        GONE
    }

    final long id;
    final Contact contact;

    // Whether it is in those lists of Links
    boolean ready;
    boolean timed;

    private final MessengerLoop engine;
    private final LazyAddressHandle route;
    private final RtoEstimator pace;
    private final SendWindow outflow;
    private final ReceiveWindow inflow;
    private final List<PendingPing> pings = new ArrayList<>(0);

    private State state = State.PENDING;
    private @Nullable Peer peer;
    private long remoteId;
    private int remoteLimit;

    // What it owes the peer
    private boolean helloDue;
    private boolean receiptDue;
    private boolean probeDue;
    private boolean goodbyeDue;
    private long greeted;
    private long disownedId;
    private long disownedRemoteId;
    private CloseReason farewell = CloseReason.CLOSED;
    private int goodbyesLeft;

    /** Whether it is waiting for an answer. */
    private boolean asking;

    private long heardAt;
    private long probeAt;
    private int unansweredProbes;

    private int stamp;
    private int probeStamp;
    private int echo;
    private long stampedAt;

    PeerSession(MessengerLoop engine, long id, Contact contact) {
        this.engine = engine;
        this.id = id;
        this.contact = contact;
        route = new LazyAddressHandle(engine, this);
        pace = new RtoEstimator(engine.peerTimeout / PROBES_PER_TIMEOUT);
        outflow = new SendWindow(engine);
        inflow = new ReceiveWindow(engine, this);
        heardAt = engine.now;
        engine.links.wakeBy(this, heardAt + engine.peerTimeout);
    }

    boolean isPending() {
        return state == State.PENDING;
    }

    boolean isOpen() {
        return state == State.OPEN;
    }

    /** Tells whether it has been opened with this id of the other side. */
    boolean isWith(long source) {
        return remoteId == source;
    }

    boolean isMidway() {
        return inflow.isMidway();
    }

    boolean hasPeer() {
        return peer != null;
    }

    Peer peer() {
        return Objects.requireNonNull(peer);
    }

    MessagingException tooLarge(int length) {
        return peer().tooLarge(length, remoteLimit);
    }

    /** Begins to greet a peer, until it answers. */
    void call(Peer callee) {
        peer = callee;
        helloDue = true;
        ask();
        engine.links.makeReady(this);
    }

    /** Answers a hello, which may be one of the past. */
    void greet(long source) {
        greeted = source;
        helloDue = true;
        heardAt = asking ? heardAt : engine.now;
        engine.links.makeReady(this);
    }

    /** Tells the other side that a link which it believes in is not here. */
    void disown(long unknownId, long source) {
        disownedId = unknownId;
        disownedRemoteId = source;
        engine.links.makeReady(this);
    }

    void open(PacketFlyweight packet, PacketFlyweight.Hello hello, Contact whole) {
        state = State.OPEN;
        remoteId = packet.source();
        remoteLimit = hello.maxMessageSize();
        helloDue = !packet.has(PacketFlyweight.LAST_WORD);
        outflow.open(Math.min(hello.mtu(), engine.port.mtu));
        peer = engine.peers.attach(this, whole, hello.name());
        if (isOpen()) {
            probeDue = !pings.isEmpty();
            pace.reset();
            heard();
            engine.links.watchSoon();
            engine.links.makeReady(this);
        }
    }

    void send(PendingSend message) {
        outflow.add(message);
        engine.links.makeReady(this);
    }

    void ping(PendingPing ping) {
        pings.add(ping);
        probeDue = true;
        engine.links.wakeBy(this, ping.deadline);
        engine.links.makeReady(this);
    }

    void checkOnPeer() {
        if (!asking && engine.now - heardAt >= engine.peerTimeout / 8) {
            probeDue = true;
            engine.links.makeReady(this);
        }
    }

    @Override
    public void resume() {
        inflow.resume();
        receiptDue = true;
        engine.links.makeReady(this);
    }

    void onPacket(PacketFlyweight packet) {
        int kind = packet.kind();
        if (kind == PacketFlyweight.GOODBYE) {
            onGoodbye(packet);
        } else if (state == State.LEAVING) {
            goodbyeDue = true;
        } else if (kind == PacketFlyweight.HELLO) {
            helloDue |= !packet.has(PacketFlyweight.LAST_WORD);
        } else if (outflow.isAhead(packet) || packet.echo() - stamp > 0) {
            engine.tally.add(MessengerCounter.FOREIGN_DATAGRAMS, 1);
        } else {
            onReceipt(packet);
            if (kind != PacketFlyweight.ACK) {
                receiptDue = true;
                inflow.saw(packet.stamp());
            }
            if (kind >= PacketFlyweight.MESSAGE) {
                inflow.onFrame(packet);
                if (inflow.isMidway()) {
                    engine.links.watchSoon();
                }
            }
        }
        engine.links.makeReady(this);
    }

    void onNoRoute(DatException cause) {
        if (peer == null || state == State.LEAVING || state == State.GONE) {
            discard();
        } else {
            engine.peers.lose(
                    peer,
                    CloseReason.GAVE_UP,
                    peer.failure(Reason.PEER_UNREACHABLE, "cannot be reached: " + cause.getMessage()));
        }
    }

    void breakOff(String fault) {
        if (isOpen()) {
            engine.peers.lose(peer(), CloseReason.BROKEN, peer().failure(Reason.BROKEN, fault));
        }
    }

    /** Fails all that is under way, and tells the peer. */
    void end(CloseReason why, MessagingException cause) {
        if (isOpen()) {
            turnAway(why);
        } else {
            discard();
        }
        engine.mailbox.forget(this);
        inflow.abandon();
        outflow.fail(cause);
        pings.forEach(ping -> ping.future.completeExceptionally(cause));
        pings.clear();
    }

    void turnAway(CloseReason why) {
        state = State.LEAVING;
        farewell = why;
        goodbyeDue = true;
        goodbyesLeft = why == CloseReason.GAVE_UP ? 0 : GOODBYES;
        pace.reset();
        probeAt = engine.now + pace.patience();
        engine.links.wakeBy(this, probeAt);
        engine.links.makeReady(this);
    }

    void discard() {
        state = State.GONE;
        engine.links.remove(this);
        route.close();
    }

    /** Does what time has made due. */
    void tick() {
        if (state == State.LEAVING) {
            tickWhileLeaving();
        } else if (state != State.GONE) {
            expirePings();
            long silence = engine.now - heardAt;
            if (asking && silence >= engine.peerTimeout && unansweredProbes >= LEAST_PROBES) {
                engine.peers.lose(
                        peer(),
                        CloseReason.GAVE_UP,
                        peer().failure(
                                        Reason.PEER_UNREACHABLE,
                                        "has not answered for " + TimeUnit.NANOSECONDS.toMillis(silence) + " ms"));
            } else if (asking) {
                if (isProbeTime()) {
                    unansweredProbes++;
                    helloDue |= isPending();
                    probeDue = true;
                    // Whom it greeted last may be of the past, and a first hello is always answered.
                    greeted = 0;
                }
            } else if (isPending() && silence >= engine.peerTimeout) {
                discard();
            } else if (isPending()) {
                engine.links.wakeBy(this, heardAt + engine.peerTimeout);
            }
        }
    }

    /** Sends what is due, as far as the port has room. */
    void transmit() {
        AddressHandle handle = state == State.GONE || !hasWork() ? null : route.handle();
        while (handle != null && state != State.GONE && hasWork()) {
            if (!engine.port.hasRoom()) {
                engine.links.makeReady(this);
                return;
            }
            try {
                writeNext();
            } catch (InternalError fault) {
                engine.onUnreadable(this);
                continue;
            }
            engine.tally.add(MessengerCounter.DATAGRAMS_SENT, 1);
            engine.port.post(this, handle);
            if (state == State.LEAVING && goodbyesLeft == 0 && !goodbyeDue) {
                discard();
            }
        }
    }

    /** Starts a datagram that carries a receipt. */
    PacketFlyweight begin(int kind) {
        PacketFlyweight packet = engine.port.begin(kind, id, remoteId);
        inflow.writeReceipt(packet);
        receiptDue = false;
        return packet;
    }

    private boolean hasWork() {
        return switch (state) {
            case PENDING -> helloDue || disownedId != 0;
            case OPEN -> helloDue || receiptDue || probeDue || outflow.hasFrame();
            case LEAVING -> goodbyeDue;
            case GONE -> false;
        };
    }

    private void writeNext() {
        if (state == State.LEAVING) {
            goodbyeDue = false;
            begin(PacketFlyweight.GOODBYE)
                    .setTag(farewell.code)
                    .addFlags(goodbyesLeft == 0 ? PacketFlyweight.LAST_WORD : 0);
        } else if (helloDue) {
            helloDue = false;
            engine.port
                    .begin(PacketFlyweight.HELLO, id, isOpen() ? remoteId : greeted)
                    .addFlags(isOpen() ? PacketFlyweight.LAST_WORD : 0)
                    .appendHello(engine.hello);
        } else if (isPending()) {
            engine.port
                    .begin(PacketFlyweight.GOODBYE, disownedId, disownedRemoteId)
                    .setTag(CloseReason.UNKNOWN_LINK.code)
                    .addFlags(PacketFlyweight.LAST_WORD);
            disownedId = 0;
        } else if (outflow.hasFrame()) {
            outflow.writeFrame(this, nextStamp());
        } else if (probeDue) {
            writeProbe();
        } else {
            begin(PacketFlyweight.ACK);
        }
    }

    private void writeProbe() {
        probeDue = false;
        probeStamp = nextStamp();
        begin(PacketFlyweight.PROBE).setFrame(0, probeStamp);
        for (int i = 0; i < pings.size(); i++) {
            PendingPing ping = pings.get(i);
            if (!ping.sent) {
                ping.sent = true;
                ping.stamp = probeStamp;
                ping.sentAt = System.nanoTime();
            }
        }
    }

    private int nextStamp() {
        stampedAt = engine.now;
        if (!asking) {
            ask();
        }
        return ++stamp;
    }

    private void ask() {
        asking = true;
        heardAt = engine.now;
        unansweredProbes = 0;
        probeAt = engine.now + pace.patience();
        engine.links.wakeBy(this, probeAt);
    }

    private void heard() {
        heardAt = engine.now;
        asking = false;
        if (outflow.hasUnacknowledged() || !pings.isEmpty()) {
            ask();
        }
    }

    private void onReceipt(PacketFlyweight packet) {
        if (packet.echo() - echo < 0) {
            return;
        }
        boolean fresh = packet.echo() != echo;
        if (fresh && packet.echo() == stamp) {
            pace.measured(engine.now - stampedAt);
        }
        echo = packet.echo();
        boolean progress = outflow.onReceipt(this, packet, probeStamp);
        if (!pings.isEmpty()) {
            answerPings();
        }
        if (progress || (fresh && !outflow.isBlocked())) {
            pace.reset();
        }
        // A peer that answers probes but never gets a frame is as good as lost. So is one that talks but does not
        // listen.
        if (progress || !asking || (fresh && (outflow.isBlocked() || !outflow.hasUnacknowledged()))) {
            heard();
        }
    }

    private void onGoodbye(PacketFlyweight packet) {
        CloseReason why = CloseReason.of(packet.tag());
        if (isOpen()) {
            if (why != CloseReason.UNKNOWN_LINK) {
                outflow.onReceipt(this, packet, probeStamp);
            }
            engine.peers.lose(peer(), why, peer().failure(why.reason, why.text));
        }
        goodbyesLeft = 0;
        goodbyeDue = true;
        if (packet.has(PacketFlyweight.LAST_WORD)) {
            discard();
        }
    }

    private void tickWhileLeaving() {
        if (isProbeTime()) {
            goodbyeDue = true;
            if (goodbyesLeft-- == 0) {
                discard();
            }
        }
    }

    /** If it is, this also gives the link a turn, and sets the next time. */
    private boolean isProbeTime() {
        boolean due = engine.now - probeAt >= 0;
        if (due) {
            pace.backOff();
            probeAt = engine.now + pace.patience();
            engine.links.makeReady(this);
        }
        engine.links.wakeBy(this, probeAt);
        return due;
    }

    private void answerPings() {
        long now = System.nanoTime();
        pings.removeIf(ping -> {
            if (ping.sent && echo - ping.stamp >= 0) {
                ping.future.complete(Duration.ofNanos(now - ping.sentAt));
            }
            return ping.future.isDone();
        });
    }

    private void expirePings() {
        if (!pings.isEmpty()) {
            pings.removeIf(ping -> {
                if (engine.now - ping.deadline >= 0) {
                    ping.future.completeExceptionally(peer().failure(
                                    Reason.TIMED_OUT, "has not answered a ping in " + ping.timeout.toMillis() + " ms"));
                } else {
                    engine.links.wakeBy(this, ping.deadline);
                }
                return ping.future.isDone();
            });
        }
    }
}
