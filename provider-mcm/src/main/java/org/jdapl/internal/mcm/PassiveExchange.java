package org.jdapl.internal.mcm;

import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.handshake.Connection;
import org.jdapl.internal.common.handshake.ConnectionOwner;
import org.jdapl.internal.common.handshake.IncomingRequest;
import org.jdapl.internal.common.handshake.Op;
import org.jspecify.annotations.Nullable;

/** The side that listens: it waits for the application's answer, then repeats its reply until the peer is ready. */
final class PassiveExchange extends Exchange implements IncomingRequest {
    private final PassiveSide side;
    private final Message request;
    private Op refusal = Op.REJ_CM;
    private byte[] refusalData = Message.NO_DATA;
    private @Nullable Message reply;

    /** Why the set-up failed, kept for an accept that comes later. */
    private String failure = "";

    PassiveExchange(Station station, PassiveSide side, Message request, long qualifier) {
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
    public Connection accept(ConnectionOwner owner, byte[] privateData) {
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
            Message answer = message(Op.REP, privateData.clone());
            whenConnected(() -> {
                reply = answer;
                repeater.start(answer, station.tuning().reply(), this::failSetUp);
            });
        }
        return this;
    }

    @Override
    public void reject(byte[] privateData) {
        decline(Op.REJ_USER, privateData.clone());
    }

    @Override
    public void refuse() {
        decline(Op.REJ_CM, Message.NO_DATA);
    }

    @Override
    void receiveDuringSetUp(Message message) {
        Op op = message.op();
        if (op == Op.REQ && reply != null) {
            station.countRetry();
            station.send(reply);
        } else if ((op == Op.RTU || op == Op.DREQ) && reply != null) {
            // Only a peer that was connected disconnects, so a DREQ stands in for a lost RTU.
            establish(Message.NO_DATA);
        } else if (op == Op.REJ_CM || op == Op.DREQ) {
            fail(peerName() + " gave up before the connection was established");
        }
    }

    @Override
    void failSetUp(String cause) {
        fail(peerName() + " asked for a connection, but cannot be reached: " + cause);
        send(Op.REJ_CM);
    }

    @Override
    void abandonSetUp() {
        // The peer may have the reply, and be connected.
        startDisconnect();
    }

    @Override
    void unregister() {
        side.finished(this, request, new Refusals.Refusal(refusal, local().id(), refusalData));
    }

    private void decline(Op op, byte[] privateData) {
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
