package org.jdapl.internal.mcm;

import java.util.Optional;
import java.util.function.IntConsumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.mcm.wire.CmPeer;
import org.jdapl.internal.mcm.wire.UdCmMessage;

/**
 * The side that connects. It retransmits its REQ until a REP or a reject arrives, and confirms a REP with an RTU.
 *
 * <p>C's mcm accepts a REQ with one queue pair, and cannot use it. So if the listener may be C's, this side first probes it
 * with a DREQ for no connection. Every jdapl answers that, and C does not. A silent listener gets a REQ with two queue
 * pairs, which jdapl accepts too.
 */
final class ActiveUdCmConnection extends UdCmConnection {
    private static final RetransmitPolicy PROBE = RetransmitPolicy.doubling(40, 3);

    private final QueuePairAddress listenerCmQp;
    private final IntConsumer releasePort;
    private byte[] requestData = NO_DATA;
    private boolean probing;
    private boolean replied;

    ActiveUdCmConnection(
            UdCmContext context,
            CmPeer local,
            CmPeer listener,
            IaAddress peerAddress,
            long qualifier,
            IntConsumer releasePort) {
        super(context, local, listener, peerAddress, qualifier);
        listenerCmQp = listener.cmQp();
        this.releasePort = releasePort;
    }

    void start(CmEndpoint owner, byte[] privateData, boolean mayBeC) {
        attach(owner, context().negotiation().mtu());
        requestData = privateData;
        if (!mayBeC || !hasOneReliableQueuePair()) {
            request();
        } else if (context().cPeers().hasReplied(listenerCmQp)) {
            // A connect that throws must leave its endpoint with one queue pair.
            setTimer(0, this::requestFromC);
        } else {
            probing = true;
            sendUntilAnswered(message(CmOp.DREQ, NO_DATA), PROBE, silence -> requestFromC());
        }
    }

    @Override
    public String waitingFor() {
        return replied
                ? "the peer has accepted, but the device has not yet connected this side's queue pair"
                : sendFailure()
                        .map(cause -> "this side could not send the request: " + cause)
                        .orElse("");
    }

    @Override
    void receiveDuringSetUp(UdCmMessage message) {
        if (message.op() == CmOp.REJ_CM && message.source().locality() == Locality.MSS && hasOneReliableQueuePair()) {
            // An MSS listener rejects a peer that does not have a queue pair for each direction.
            requestAnew("a request with two queue pairs", this::split);
            return;
        }
        switch (message.op()) {
            case REP -> onReply(message);
            case REJ_USER -> end(EventType.PEER_REJECTED, message.privateData(), peerName() + " rejected the request");
            case REJ_CM ->
                end(
                        EventType.NON_PEER_REJECTED,
                        message.source().id() == CmPeer.NO_ID
                                ? "nothing listens at " + peerName()
                                : "the listener at " + peerName() + " could not take the request");
            case DREQ ->
                end(
                        EventType.NON_PEER_REJECTED,
                        peerName() + " accepted, but left before the connection was established");
            case DREP -> {
                if (probing) {
                    requestAnew("a new connection request", this::renew);
                }
            }
            case REQ, RTU -> {}
        }
    }

    @Override
    void failSetUp(String cause) {
        end(EventType.UNREACHABLE, peerName() + " cannot be reached: " + cause);
        send(CmOp.REJ_CM);
    }

    @Override
    void abandonSetUp() {
        // The reject is not retransmitted, because a REP for an unknown connection is also answered with a reject.
        close();
        send(CmOp.REJ_CM);
    }

    @Override
    protected void onEnd() {
        releasePort.accept(local().port());
    }

    private void request() {
        sendUntilAnswered(message(CmOp.REQ, requestData), context().settings().request(), this::failSetUp);
    }

    private boolean hasOneReliableQueuePair() {
        return local().type() == ServiceType.RELIABLE && !local().isSplit();
    }

    private void split() {
        owner().split();
        renew();
    }

    private void requestFromC() {
        requestAnew("a request with two queue pairs", () -> {
            split();
            hideProxyFromC();
        });
    }

    /** Sends a REQ after the owner's call has returned, so that a failure must become an event. */
    private void requestAnew(String what, Runnable preparation) {
        probing = false;
        try {
            preparation.run();
            request();
        } catch (DatException e) {
            end(
                    EventType.UNREACHABLE,
                    peerName() + " needs " + what + ", which this side could not make: " + e.getMessage());
        }
    }

    private void onReply(UdCmMessage reply) {
        if (replied) {
            context().countDuplicate();
            return;
        }
        replied = true;
        cancelTimer();
        context().cPeers().noteReply(listenerCmQp, reply.source());
        Optional<String> failure = connectQueuePair(reply);
        if (failure.isPresent()) {
            end(EventType.UNREACHABLE, failure.get());
            send(CmOp.REJ_CM);
        } else {
            whenConnected(() -> {
                send(CmOp.RTU);
                establish(reply.privateData());
            });
        }
    }
}
