package org.jdapl.internal.mcm;

import java.util.Optional;
import java.util.function.IntConsumer;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.mcm.wire.CmPeer;
import org.jdapl.internal.mcm.wire.UdCmMessage;

/** The side that connects: it repeats its request until a reply or a reject comes. */
final class ActiveUdCmConnection extends UdCmConnection {
    private final IntConsumer releasePort;
    private byte[] requestData = UdCmMessage.NO_DATA;
    private boolean replied;

    ActiveUdCmConnection(
            UdCmContext station,
            int port,
            CmPeer listener,
            IaAddress peerAddress,
            long qualifier,
            IntConsumer releasePort) {
        super(station, station.newParty(station.address(), port), listener, peerAddress, qualifier);
        this.releasePort = releasePort;
    }

    void start(CmEndpoint owner, byte[] privateData) {
        attach(owner, station.tuning().negotiation().mtu());
        requestData = privateData;
        request();
    }

    @Override
    void receiveDuringSetUp(UdCmMessage message) {
        if (message.op() == CmOp.REJ_CM
                && message.source().locality() == Locality.MSS
                && local().type() == ServiceType.RELIABLE
                && !local().isSplit()) {
            requestWithTwoQueuePairs();
            return;
        }
        switch (message.op()) {
            case REP -> takeReply(message);
            case REJ_USER -> end(EventType.PEER_REJECTED, message.privateData(), peerName() + " rejected the request");
            case REJ_CM ->
                end(
                        EventType.NON_PEER_REJECTED,
                        message.source().id() == CmPeer.NO_ID
                                ? "nothing listens at " + peerName()
                                : "the listener at " + peerName() + " could not take the request");
            case DREQ -> end(EventType.NON_PEER_REJECTED, peerName() + " accepted, but left before it was connected");
            case REQ, RTU, DREP -> {}
        }
    }

    @Override
    void failSetUp(String cause) {
        end(EventType.UNREACHABLE, peerName() + " cannot be reached: " + cause);
        send(CmOp.REJ_CM);
    }

    @Override
    void abandonSetUp() {
        // Once is enough: a reply to a forgotten attempt gets the same answer.
        retire();
        send(CmOp.REJ_CM);
    }

    @Override
    void unregister() {
        releasePort.accept(local().port());
    }

    private void request() {
        repeater.start(message(CmOp.REQ, requestData), station.tuning().request(), this::failSetUp);
    }

    private void requestWithTwoQueuePairs() {
        try {
            splitAndRenew();
            request();
        } catch (DatException e) {
            end(EventType.UNREACHABLE, peerName() + " needs a second queue pair on this side: " + e.getMessage());
        }
    }

    private void takeReply(UdCmMessage reply) {
        if (replied) {
            station.countDuplicate();
            return;
        }
        replied = true;
        repeater.stop();
        Optional<String> failure = connectQueuePair(reply, 0);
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
