package org.jdapl.internal.scm;

import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.util.Objects;
import java.util.Optional;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.CmRequest;
import org.jdapl.internal.common.cm.ConnParams;
import org.jdapl.internal.common.cm.Reasons;
import org.jdapl.internal.common.cm.wire.CmMessage;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jspecify.annotations.Nullable;

/** The side that listens. It reads a REQ, waits for the application's answer, sends the REP, and waits for the RTU. */
final class PassiveScmConnection extends ScmConnection implements CmRequest {
    /** How long a peer may take to send its REQ. */
    static final long REQUEST_TIMEOUT_MILLIS = 10_000;

    /** How long a peer may take to confirm the REP. C's ucm and mcm providers wait as long. */
    static final long RTU_TIMEOUT_MILLIS = 410_000;

    private final Acceptor acceptor;
    private final InetSocketAddress local;
    private final IaAddress peerAddress;
    private @Nullable ScmFrame request;
    private boolean replied;

    /** Keeps track of a connection until its REQ has arrived. */
    interface Acceptor {
        /** Takes a connection whose REQ is complete, and has it answered. */
        void requestArrived(PassiveScmConnection connection);

        /** Forgets a connection whose set-up has failed. */
        void setUpFailed(PassiveScmConnection connection);
    }

    PassiveScmConnection(
            ScmContext context,
            TcpStream stream,
            Acceptor acceptor,
            long qualifier,
            InetSocketAddress local,
            IaAddress peerAddress) {
        super(context, stream, Reasons.peer(peerAddress, qualifier));
        this.acceptor = acceptor;
        this.local = local;
        this.peerAddress = peerAddress;
    }

    void start() {
        context().add(this);
        setTimer(REQUEST_TIMEOUT_MILLIS, () -> fail("sent no complete request in " + REQUEST_TIMEOUT_MILLIS + " ms"));
        read();
    }

    /**
     * Drops the peer, unless its REQ has arrived by now.
     *
     * @param occasion completes "before ..."
     */
    void evict(String occasion) {
        read();
        if (request == null && !hasEnded()) {
            fail("sent no complete request before " + occasion);
        }
    }

    @Override
    public IaAddress remoteAddress() {
        return peerAddress;
    }

    @Override
    public byte[] privateData() {
        return request().message().privateData();
    }

    @Override
    public ServiceType serviceType() {
        return request().message().source().address().type();
    }

    @Override
    public CmConnection accept(CmEndpoint owner, byte[] privateData) {
        assert holdsControlLock();
        GidSelection addresses = GidSelection.of(
                        context().device(), local, owner.queuePair().number())
                .sharedWith(GidSelection.of(request().message()));
        attach(owner);
        if (!tryAccept(() -> connectQueuePair(addresses, request().message()), this::refuse)) {
            return this;
        }
        ConnParams params = new ConnParams(
                context().negotiation().agreedMtu(request().message().params()), owner.rdmaReadsIn());
        byte[] reply = addresses
                .message(CmOp.REP, serviceType(), local, params, privateData)
                .encode(request().header().length);
        whenConnected(() -> {
            send(CmOp.REP, reply);
            replied = true;
            setTimer(RTU_TIMEOUT_MILLIS, () -> fail("did not confirm the connection in " + RTU_TIMEOUT_MILLIS + " ms"));
        });
        return this;
    }

    @Override
    public void reject(byte[] privateData) {
        sendReject(CmOp.REJ_USER, privateData);
    }

    @Override
    public void refuse() {
        sendReject(CmOp.REJ_CM, NO_DATA);
    }

    @Override
    void advanceSetUp() {
        if (request == null) {
            readRequest();
        } else if (replied && stream().available() >= CmMessage.PREFIX_BYTES && startsWithRtu()) {
            stream().skip(CmMessage.PREFIX_BYTES);
            establish(NO_DATA);
        } else if (stream().hasEnded() || stream().available() >= (replied ? CmMessage.PREFIX_BYTES : 1)) {
            fail("gave up before the connection was established" + stream().error());
        }
    }

    @Override
    void abandonSetUp() {
        if (replied) {
            closeConnected();
        } else {
            refuse();
        }
    }

    private boolean startsWithRtu() {
        return CmMessage.opOf(stream().unread()).equals(Optional.of(CmOp.RTU));
    }

    private void readRequest() {
        try {
            request = ScmFrame.takeRequest(stream()).orElse(null);
        } catch (ProtocolException e) {
            fail(Reasons.describe(e));
            return;
        }
        if (request != null) {
            cancelTimer();
            acceptor.requestArrived(this);
        } else if (stream().hasEnded()) {
            fail("closed the socket before it had sent a request");
        }
    }

    /** Sends a reject before closing. After a bare close, C would try again with a request that is hard to parse. */
    private void sendReject(CmOp op, byte[] privateData) {
        assert holdsControlLock();
        if (!hasEnded()) {
            send(op, CmMessage.echo(request().header(), op, privateData));
            close();
        }
    }

    private void fail(String whatThePeerDid) {
        assert holdsControlLock();
        acceptor.setUpFailed(this);
        failRequest(peerName() + " " + whatThePeerDid);
    }

    private ScmFrame request() {
        return Objects.requireNonNull(request);
    }
}
