package org.jdapl.internal.mcm;

import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.mcm.wire.UdCmMessage;
import org.jspecify.annotations.Nullable;

/** The side that listens: it waits for the application's answer, then repeats its reply until the peer is ready. */
final class PassiveUdCmConnection extends UdCmConnection implements CmRequest {
    private final PassiveConnections side;
    private final UdCmMessage request;
    private CmOp refusal = CmOp.REJ_CM;
    private byte[] refusalData = UdCmMessage.NO_DATA;
    private @Nullable UdCmMessage reply;

    /** Why the set-up failed, kept for an accept that comes later. */
    private String failure = "";

    PassiveUdCmConnection(UdCmContext station, PassiveConnections side, UdCmMessage request, long qualifier) {
        super(
                station,
                station.newParty(
                                station.addressIn(request),
                                request.destination().port())
                        .withType(request.source().type()),
                request.source(),
                station.adapterOf(request.source()),
                qualifier);
        this.side = side;
        this.request = request;
    }

    @Override
    public IaAddress remoteAddress() {
        return station.adapterOf(request.source());
    }

    @Override
    public byte[] privateData() {
        return request.privateData();
    }

    @Override
    public ServiceType serviceType() {
        return request.source().type();
    }

    @Override
    public CmConnection accept(CmEndpoint owner, byte[] privateData) {
        if (request.source().isSplit()) {
            owner.split();
        }
        attach(owner, station.tuning().negotiation().agreedMtu(request.offer()));
        if (!isOver()) {
            connectQueuePair(request, station.readsTakenForGranted(request)).ifPresent(reason -> {
                failure = reason;
                refuse();
            });
        }
        if (isOver()) {
            repeater.soon(() -> end(EventType.ACCEPT_COMPLETION_ERROR, failure));
        } else {
            side.answered(this);
            UdCmMessage answer = message(CmOp.REP, privateData.clone());
            whenConnected(() -> {
                reply = answer;
                repeater.start(answer, station.tuning().reply(), this::failSetUp);
            });
        }
        return this;
    }

    @Override
    public void reject(byte[] privateData) {
        decline(CmOp.REJ_USER, privateData.clone());
    }

    @Override
    public void refuse() {
        decline(CmOp.REJ_CM, UdCmMessage.NO_DATA);
    }

    @Override
    void receiveDuringSetUp(UdCmMessage message) {
        CmOp op = message.op();
        if (op == CmOp.REQ && reply != null) {
            station.countRetry();
            station.send(reply);
        } else if ((op == CmOp.RTU || op == CmOp.DREQ) && reply != null) {
            // Only a peer that was connected disconnects, so a DREQ stands in for a lost RTU.
            establish(UdCmMessage.NO_DATA);
        } else if (op == CmOp.REJ_CM || op == CmOp.DREQ) {
            fail(peerName() + " gave up before the connection was established");
        }
    }

    @Override
    void failSetUp(String cause) {
        fail(peerName() + " asked for a connection, but cannot be reached: " + cause);
        send(CmOp.REJ_CM);
    }

    @Override
    void abandonSetUp() {
        // The peer may have the reply, and be connected.
        startDisconnect();
    }

    @Override
    void unregister() {
        side.finished(this, request, new TimeWaitTable.Refusal(refusal, local().id(), refusalData));
    }

    private void decline(CmOp op, byte[] privateData) {
        if (!isOver()) {
            refusal = op;
            refusalData = privateData;
            retire();
            station.send(message(op, privateData));
        }
    }

    private void fail(String reason) {
        failure = reason;
        end(EventType.ACCEPT_COMPLETION_ERROR, reason);
    }
}
