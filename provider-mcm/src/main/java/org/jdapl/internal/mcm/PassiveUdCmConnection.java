package org.jdapl.internal.mcm;

import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.mcm.wire.UdCmMessage;
import org.jspecify.annotations.Nullable;

/** The side that listens. It waits for the application's answer, and then retransmits its REP until the RTU arrives. */
final class PassiveUdCmConnection extends UdCmConnection implements CmRequest {
    private final Table table;
    private final UdCmMessage request;
    private CmOp rejectOp = CmOp.REJ_CM;
    private byte[] rejectData = NO_DATA;
    private @Nullable UdCmMessage reply;

    /** The table that holds the connection. */
    interface Table {
        /** Records that the application has accepted the request. */
        void accepted(RequestKey key);

        /** Removes the connection, and keeps the reject with which duplicates of its REQ are answered. */
        void ended(RequestKey key, TimeWaitTable.Reject forDuplicates);
    }

    PassiveUdCmConnection(UdCmContext context, Table table, UdCmMessage request, long qualifier) {
        super(
                context,
                context.newLocalPeer(
                                context.addressIn(request),
                                request.destination().port())
                        .withType(request.source().type()),
                request.source(),
                context.adapterOf(request.source()),
                qualifier);
        this.table = table;
        this.request = request;
    }

    @Override
    public IaAddress remoteAddress() {
        return context().adapterOf(request.source());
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
        assert holdsControlLock();
        if (request.source().isSplit()) {
            owner.split();
        }
        if (context().cPeers().includes(request.source())) {
            hideProxyFromC();
        }
        attach(owner, context().negotiation().agreedMtu(request.params()));
        if (tryAccept(() -> connectQueuePair(request), this::refuse)) {
            table.accepted(RequestKey.of(request));
            UdCmMessage answer = message(CmOp.REP, privateData.clone());
            whenConnected(() -> {
                reply = answer;
                sendUntilAnswered(answer, context().settings().reply(), this::failSetUp);
            });
        }
        return this;
    }

    @Override
    public void reject(byte[] privateData) {
        sendReject(CmOp.REJ_USER, privateData.clone());
    }

    @Override
    public void refuse() {
        sendReject(CmOp.REJ_CM, NO_DATA);
    }

    /** Tells whether a REQ that has this connection's key also names the queue pairs of its peer. */
    boolean hasEndpointOf(UdCmMessage other) {
        return other.source().receiver().equals(request.source().receiver())
                && other.source().transmitter() == request.source().transmitter();
    }

    /** Ends the connection, whose key the peer has given to a new one. A message would reach the new one, so none is sent. */
    void supersede() {
        if (state() == State.SETTING_UP) {
            failGivenUp();
        } else {
            endDisconnected();
        }
    }

    @Override
    void receiveDuringSetUp(UdCmMessage message) {
        CmOp op = message.op();
        if (op == CmOp.REQ && reply != null) {
            context().countRetransmission();
            context().send(reply);
        } else if ((op == CmOp.RTU || op == CmOp.DREQ) && reply != null) {
            // Only a peer that was connected disconnects, so a DREQ stands in for a lost RTU.
            establish(NO_DATA);
        } else if (op == CmOp.REJ_CM || op == CmOp.DREQ) {
            failGivenUp();
        }
    }

    @Override
    void failSetUp(String cause) {
        failRequest(peerName() + " asked for a connection, but cannot be reached: " + cause);
        send(CmOp.REJ_CM);
    }

    @Override
    void abandonSetUp() {
        if (reply == null) {
            refuse();
        } else {
            // The peer may have received the REP, and so be connected.
            startDisconnect();
        }
    }

    @Override
    protected void onEnd() {
        table.ended(RequestKey.of(request), new TimeWaitTable.Reject(rejectOp, local().id(), rejectData));
    }

    private void failGivenUp() {
        failRequest(peerName() + " gave up before the connection was established");
    }

    private void sendReject(CmOp op, byte[] privateData) {
        assert holdsControlLock();
        if (!hasEnded()) {
            rejectOp = op;
            rejectData = privateData;
            close();
            context().send(message(op, privateData));
        }
    }
}
