package org.jdapl.internal.mcm;

import java.util.Optional;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.AbstractCmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.ConnParams;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.Negotiation;
import org.jdapl.internal.common.cm.Reasons;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.mcm.wire.CmPeer;
import org.jdapl.internal.mcm.wire.UdCmMessage;
import org.jspecify.annotations.Nullable;

/**
 * The messages of one connection. A subclass does the set-up, after which both sides behave alike: a side disconnects with
 * a DREQ, which the peer confirms with a DREP.
 */
abstract class UdCmConnection extends AbstractCmConnection {
    private final UdCmContext context;
    private CmPeer local;
    private CmPeer peer;
    private ConnParams params = ConnParams.NONE;
    private boolean peerGone;

    /** The shortage that kept the last transmission from leaving. */
    private @Nullable String shortage;

    UdCmConnection(UdCmContext context, CmPeer local, CmPeer peer, IaAddress peerAddress, long qualifier) {
        super(context.scheduler(), context.log(), Reasons.peer(peerAddress, qualifier));
        this.context = context;
        this.local = local;
        this.peer = peer;
    }

    /** Handles a message that arrives before the connection is established. */
    abstract void receiveDuringSetUp(UdCmMessage message);

    /** Ends the set-up because the peer cannot be reached. */
    abstract void failSetUp(String cause);

    /** Ends the set-up because the owner has abandoned the connection. */
    abstract void abandonSetUp();

    /** Tells whether a message belongs to this connection, and not to an earlier connection between the same ports. */
    final boolean matches(UdCmMessage message) {
        CmPeer source = message.source();
        int addressedId = message.destination().id();
        return source.cmQp().matches(peer.cmQp())
                && source.port() == peer.port()
                && (peer.id() == CmPeer.NO_ID || source.id() == peer.id())
                && (addressedId == CmPeer.NO_ID || addressedId == local.id());
    }

    final void receive(UdCmMessage message) {
        assert holdsControlLock();
        if (state() == State.SETTING_UP) {
            receiveDuringSetUp(message);
        } else if (message.op() == CmOp.RTU) {
            context.countDuplicate();
        } else if (message.op() == CmOp.REP) {
            context.countDuplicate();
            send(CmOp.RTU);
        } else if (message.op() == CmOp.REJ_CM || (message.op() == CmOp.DREP && state() == State.DISCONNECTING)) {
            endDisconnected();
        }
        if (message.op() == CmOp.DREQ) {
            if (!hasEnded()) {
                endDisconnected();
            }
            context.send(new UdCmMessage(CmOp.DREP, local, message.source(), params, NO_DATA, 0));
        }
    }

    final void peerLost(FabricAddress lost, String cause) {
        if (!peer.cmQp().port().matches(lost)) {
            return;
        }
        // A connected queue pair notifies its owner directly, and knows better whether the peer left in order.
        peerGone = true;
        if (state() == State.SETTING_UP) {
            failSetUp(cause);
        } else if (state() == State.DISCONNECTING) {
            endDisconnected();
        }
    }

    @Override
    protected final void onDisconnect() {
        if (local.type() == ServiceType.DATAGRAM) {
            // The peer keeps no state for a datagram endpoint.
            close();
        } else if (peerGone) {
            setTimer(0, this::endDisconnected);
        } else {
            sendUntilAnswered(
                    message(CmOp.DREQ, NO_DATA),
                    context.settings().disconnect(),
                    cause -> end(EventType.DISCONNECTED, peerName() + " did not confirm the disconnect: " + cause));
        }
    }

    @Override
    protected final void onAbandon() {
        if (state() == State.SETTING_UP) {
            abandonSetUp();
        } else {
            disconnect();
        }
    }

    final UdCmContext context() {
        return context;
    }

    final CmPeer local() {
        return local;
    }

    /** Sets the owner, whose queue pairs and limits this side's messages state from now on. */
    final void attach(CmEndpoint endpoint, int mtu) {
        local = local.withType(endpoint.serviceType());
        local = local.withEndpoint(endpoint.receiver(local.cmQp().port()), endpoint.transmitter());
        params = new ConnParams(mtu, endpoint.rdmaReadsIn());
        attach(endpoint);
    }

    /** Connects the owner's queue pair to the sender of a REQ or a REP, or returns why that failed. */
    final Optional<String> connectQueuePair(UdCmMessage message) {
        CmEndpoint endpoint = owner();
        peer = message.source();
        int readsIn = Math.max(endpoint.rdmaReadsIn(), context.readsAssumedByPeer(message));
        Negotiation negotiation = context.negotiation();
        FabricAddress receiving = local.receiver().port();
        ConnParams peerParams = message.params();
        Optional<String> failure;
        if (local.isSplit() != peer.isSplit()) {
            failure = Optional.of("only one side uses separate queue pairs for sending and receiving");
        } else if (local.isSplit()) {
            failure = negotiation
                    .connect(
                            endpoint, QueuePair.Duty.RECEIVE, receiving, peer.transmitterAddress(), peerParams, readsIn)
                    .or(() -> negotiation.connect(
                            endpoint,
                            QueuePair.Duty.TRANSMIT,
                            local.cmQp().port(),
                            peer.receiver(),
                            peerParams,
                            readsIn));
        } else {
            failure = negotiation.connect(endpoint, receiving, peer.receiver(), peerParams, readsIn);
        }
        return failure.map(cause -> "cannot set up the connection with " + peerName() + ": " + cause);
    }

    /** States the owner's queue pairs anew, and takes a new id, so that late answers match no connection. */
    final void renew() {
        local = context.newLocalPeer(local.cmQp(), local.port());
        attach(owner(), params.mtu());
    }

    /**
     * States HST in place of MXS or MFO. C's mcm would not post to the queue pair of such a peer, but to the rings of C's
     * own proxy.
     */
    final void hideProxyFromC() {
        if (local.locality() != Locality.MSS) {
            local = local.withLocality(Locality.HST);
        }
    }

    final UdCmMessage message(CmOp op, byte[] privateData) {
        return new UdCmMessage(op, local, peer, params, privateData, 0);
    }

    /** Sends a message that has no private data, without retransmission. */
    final void send(CmOp op) {
        if (!peerGone) {
            context.send(message(op, NO_DATA));
        }
    }

    /**
     * Sends a message now, and retransmits it until the timer is cancelled or replaced.
     *
     * @param onFailure gets the cause of a timeout or a failed send, but never before this call has returned
     * @throws DatException {@code INSUFFICIENT_RESOURCES}, if a REQ cannot be sent for that reason
     */
    final void sendUntilAnswered(UdCmMessage message, RetransmitPolicy policy, Consumer<String> onFailure) {
        transmit(message, policy, 0, onFailure);
    }

    /** Returns why the messages to the peer have lately not left this side, if that is known. */
    final Optional<String> sendFailure() {
        return Optional.ofNullable(shortage).or(() -> context.sendFailure(peer));
    }

    private void transmit(UdCmMessage message, RetransmitPolicy policy, long waitedMillis, Consumer<String> onFailure) {
        shortage = null;
        try {
            context.sendOrThrow(message);
        } catch (RuntimeException e) {
            boolean isShortage = e instanceof DatException known && known.type() == ReturnType.INSUFFICIENT_RESOURCES;
            if (isShortage && waitedMillis == 0 && message.op() == CmOp.REQ) {
                throw e;
            }
            if (!isShortage || (waitedMillis == 0 && message.op() == CmOp.REP)) {
                setTimer(0, () -> onFailure.accept("this side could not send: " + Reasons.describe(e)));
                return;
            }
            // A shortage refuses only a connect or an accept. After those, it is like a loss, and may pass.
            shortage = Reasons.describe(e);
        }
        long waitMillis = policy.nextMillis(waitedMillis);
        long totalMillis = waitedMillis + waitMillis;
        setTimer(waitMillis, () -> {
            if (totalMillis < policy.timeoutMillis()) {
                context.countRetransmission();
                transmit(message.retransmitted(), policy, totalMillis, onFailure);
            } else {
                onFailure.accept("no answer came in " + totalMillis + " ms"
                        + sendFailure()
                                .map(cause -> ", and this side could not send: " + cause)
                                .orElse(""));
            }
        });
    }

    final void endDisconnected() {
        end(
                EventType.DISCONNECTED,
                state() == State.DISCONNECTING
                        ? "this side disconnected from " + peerName()
                        : peerName() + " disconnected");
    }
}
