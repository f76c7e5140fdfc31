package org.jdapl.internal.mcm;

import java.util.Objects;
import java.util.Optional;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.ConnParams;
import org.jdapl.internal.common.cm.Negotiation;
import org.jdapl.internal.common.cm.Reasons;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.mcm.wire.CmPeer;
import org.jdapl.internal.mcm.wire.UdCmMessage;
import org.jspecify.annotations.Nullable;

/**
 * The messages of one connection. A subclass sets it up; from then on both sides behave alike. The state always changes
 * before the owner hears, because the owner may call back.
 */
abstract class UdCmConnection implements CmConnection {
    private enum State {
        SETTING_UP,
        CONNECTED,
        DISCONNECTING,
        OVER
    }

    final UdCmContext station;
    final RetransmitTimer repeater;
    private final IaAddress peerAddress;
    private final long qualifier;
    private CmPeer local;
    private CmPeer peer;
    private ConnParams offer = ConnParams.NONE;
    private State state = State.SETTING_UP;
    private boolean peerGone;

    /** Absent before an accept, and once the owner has left or heard of the end. */
    private @Nullable CmEndpoint owner;

    UdCmConnection(UdCmContext station, CmPeer local, CmPeer peer, IaAddress peerAddress, long qualifier) {
        this.station = station;
        this.local = local;
        this.peer = peer;
        this.peerAddress = peerAddress;
        this.qualifier = qualifier;
        repeater = new RetransmitTimer(station);
    }

    /** Handles a message that arrives before the connection is established. */
    abstract void receiveDuringSetUp(UdCmMessage message);

    /** Ends the set-up because the peer cannot be reached. */
    abstract void failSetUp(String cause);

    /** Ends the set-up because the owner has left. */
    abstract void abandonSetUp();

    /** Leaves the table through which messages find it. */
    abstract void unregister();

    /** Tells whether a message belongs to this connection, and not to an earlier one between the same ports. */
    final boolean matches(UdCmMessage message) {
        CmPeer source = message.source();
        int addressedId = message.destination().id();
        return source.manager().matches(peer.manager())
                && source.port() == peer.port()
                && (peer.id() == CmPeer.NO_ID || source.id() == peer.id())
                && (addressedId == CmPeer.NO_ID || addressedId == local.id());
    }

    final void receive(UdCmMessage message) {
        if (state == State.SETTING_UP) {
            receiveDuringSetUp(message);
        } else if (message.op() == CmOp.RTU) {
            station.countDuplicate();
        } else if (message.op() == CmOp.REP) {
            station.countDuplicate();
            send(CmOp.RTU);
        } else if (message.op() == CmOp.REJ_CM || (message.op() == CmOp.DREP && state == State.DISCONNECTING)) {
            endDisconnected();
        }
        if (message.op() == CmOp.DREQ) {
            endDisconnected();
            station.send(new UdCmMessage(CmOp.DREP, local, message.source(), offer, UdCmMessage.NO_DATA, 0));
        }
    }

    final void peerLost(FabricAddress lost) {
        if (!peer.manager().port().matches(lost)) {
            return;
        }
        // A connected queue pair tells its owner, who knows better whether that was orderly.
        peerGone = true;
        if (state == State.SETTING_UP) {
            failSetUp("its adapter is closed, or its process has ended");
        } else if (state == State.DISCONNECTING) {
            endDisconnected();
        }
    }

    @Override
    public final void disconnect() {
        if (state == State.CONNECTED) {
            startDisconnect();
        }
    }

    @Override
    public final void abandon() {
        owner = null;
        if (state == State.SETTING_UP) {
            abandonSetUp();
        } else {
            disconnect();
        }
    }

    final CmPeer local() {
        return local;
    }

    final String peerName() {
        return Reasons.peer(peerAddress, qualifier);
    }

    final boolean isOver() {
        return state == State.OVER;
    }

    final void attach(CmEndpoint endpoint, int mtu) {
        local = local.withType(endpoint.serviceType());
        local = local.withEndpoint(endpoint.receiver(local.manager().port()), endpoint.transmitter());
        offer = new ConnParams(mtu, endpoint.rdmaReadsIn());
        owner = endpoint;
    }

    /**
     * Connects the owner's queue pair to the sender of a request or a reply, or returns why it could not.
     *
     * @param leastReadsIn how many RDMA reads it must serve at a time, even if the owner asks for fewer
     */
    final Optional<String> connectQueuePair(UdCmMessage message, int leastReadsIn) {
        CmEndpoint endpoint = Objects.requireNonNull(owner);
        peer = message.source();
        int readsIn = Math.max(endpoint.rdmaReadsIn(), leastReadsIn);
        Negotiation negotiation = station.tuning().negotiation();
        FabricAddress receiving = local.receiver().port();
        ConnParams theirs = message.offer();
        Optional<String> failure;
        if (local.isSplit() != peer.isSplit()) {
            failure = Optional.of("only one side has a queue pair for each direction");
        } else if (local.isSplit()) {
            failure = negotiation
                    .connect(endpoint, QueuePair.Duty.RECEIVE, receiving, peer.transmitterAddress(), theirs, readsIn)
                    .or(() -> negotiation.connect(
                            endpoint,
                            QueuePair.Duty.TRANSMIT,
                            local.manager().port(),
                            peer.receiver(),
                            theirs,
                            readsIn));
        } else {
            failure = negotiation.connect(endpoint, receiving, peer.receiver(), theirs, readsIn);
        }
        return failure.map(cause -> "with " + peerName() + ", " + cause);
    }

    /** Goes on with the set-up once the owner's queue pairs are connected, unless it has ended by then. */
    final void whenConnected(Runnable next) {
        Objects.requireNonNull(owner).whenConnected(() -> {
            if (state == State.SETTING_UP) {
                next.run();
            }
        });
    }

    /** Gives the owner a queue pair for each direction, and takes a new id, so that answers to the old one find no exchange. */
    final void splitAndRenew() {
        CmEndpoint endpoint = Objects.requireNonNull(owner);
        endpoint.split();
        local = station.newParty(local.manager(), local.port());
        attach(endpoint, offer.mtu());
    }

    final UdCmMessage message(CmOp op, byte[] privateData) {
        return new UdCmMessage(op, local, peer, offer, privateData, 0);
    }

    /** Sends a message without data, once. */
    final void send(CmOp op) {
        if (!peerGone) {
            station.send(message(op, UdCmMessage.NO_DATA));
        }
    }

    final void establish(byte[] privateData) {
        state = State.CONNECTED;
        repeater.stop();
        station.log().connection(() -> "connected to " + peerName());
        Objects.requireNonNull(owner).established(privateData);
    }

    final void startDisconnect() {
        if (local.type() == ServiceType.DATAGRAM) {
            // The peer holds nothing for this side.
            retire();
            return;
        }
        state = State.DISCONNECTING;
        if (peerGone) {
            repeater.soon(this::endDisconnected);
            return;
        }
        repeater.start(
                message(CmOp.DREQ, UdCmMessage.NO_DATA),
                station.tuning().disconnect(),
                cause -> end(EventType.DISCONNECTED, peerName() + " did not confirm the disconnect: " + cause));
    }

    /** Stops sending and receiving. */
    final void retire() {
        repeater.stop();
        if (state != State.OVER) {
            state = State.OVER;
            unregister();
        }
    }

    final void end(EventType type, String reason) {
        end(type, UdCmMessage.NO_DATA, reason);
    }

    /** Retires, and tells the owner if it has not heard yet. */
    final void end(EventType type, byte[] privateData, String reason) {
        retire();
        CmEndpoint endpoint = owner;
        owner = null;
        if (endpoint != null) {
            station.log().connection(() -> type + ": " + reason);
            endpoint.ended(type, privateData, reason);
        }
    }

    private void endDisconnected() {
        end(
                EventType.DISCONNECTED,
                state == State.DISCONNECTING
                        ? "this side disconnected from " + peerName()
                        : peerName() + " disconnected");
    }
}
