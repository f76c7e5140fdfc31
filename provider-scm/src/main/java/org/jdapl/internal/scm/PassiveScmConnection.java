package org.jdapl.internal.scm;

import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.util.Objects;
import java.util.Optional;
import org.jdapl.dat.EventType;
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

/** The side that listens: it reads a request, waits for the application's answer, and then for the peer to confirm. */
final class PassiveScmConnection extends ScmConnection implements CmRequest {
    /** How long a caller may take to send its request. */
    static final long REQUEST_MILLIS = 10_000;

    /** How long it may take to confirm a reply: as long as C's datagram handshakes wait. */
    static final long CONFIRM_MILLIS = 410_000;

    private final TcpListener listener;
    private final InetSocketAddress local;
    private final IaAddress caller;
    private @Nullable ScmFrame request;
    private boolean replied;

    /** Why the set-up failed, kept for an accept that comes later. */
    private String failure = "";

    PassiveScmConnection(
            ScmContext site, TcpStream stream, TcpListener listener, InetSocketAddress local, IaAddress caller) {
        super(site, stream, Reasons.peer(caller, listener.qualifier()));
        this.listener = listener;
        this.local = local;
        this.caller = caller;
    }

    void start() {
        site.sessions().add(this);
        after(REQUEST_MILLIS, () -> fail("sent no whole request in " + REQUEST_MILLIS + " ms"));
        read();
    }

    /** Gives up on a caller whose request has still not come, to make room for others. */
    void evict() {
        read();
        if (request == null) {
            fail("sent no whole request before others needed its place");
        }
    }

    @Override
    public IaAddress remoteAddress() {
        return caller;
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
        GidSelection addresses = GidSelection.of(
                        site.context().device(), local, owner.queuePair().number())
                .sharedWith(GidSelection.of(request().message()));
        attach(owner);
        if (!isOver()) {
            connectQueuePair(addresses, request().message()).ifPresent(reason -> {
                failure = reason;
                refuse();
            });
        }
        if (isOver()) {
            endSoon(EventType.ACCEPT_COMPLETION_ERROR, failure);
            return this;
        }
        ConnParams offer =
                new ConnParams(site.negotiation().agreedMtu(request().message().params()), owner.rdmaReadsIn());
        site.context().log().connection(() -> "sending REP to " + peerName);
        // If this fails, the stream has ended, and the read says so.
        stream.send(addresses
                .message(CmOp.REP, serviceType(), local, offer, privateData)
                .encode(request().header().length));
        replied = true;
        after(CONFIRM_MILLIS, () -> fail("did not confirm the connection in " + CONFIRM_MILLIS + " ms"));
        return this;
    }

    @Override
    public void reject(byte[] privateData) {
        decline(CmOp.REJ_USER, privateData);
    }

    @Override
    public void refuse() {
        decline(CmOp.REJ_CM, NO_DATA);
    }

    @Override
    void advanceSetUp() {
        if (request == null) {
            readRequest();
        } else if (replied && stream.available() >= CmMessage.PREFIX_BYTES && isConfirmed()) {
            stream.skip(CmMessage.PREFIX_BYTES);
            establish(NO_DATA);
        } else if (stream.hasEnded() || stream.available() >= (replied ? CmMessage.PREFIX_BYTES : 1)) {
            fail("gave up before the connection was established");
        }
    }

    @Override
    boolean peerMayBeConnected() {
        return replied;
    }

    private boolean isConfirmed() {
        return CmMessage.opOf(stream.unread()).equals(Optional.of(CmOp.RTU));
    }

    private void readRequest() {
        try {
            request = ScmFrame.takeRequest(stream).orElse(null);
        } catch (ProtocolException e) {
            fail(Reasons.describe(e));
            return;
        }
        if (request != null) {
            stopTimer();
            listener.forget(this);
            listener.deliver(this);
        } else if (stream.hasEnded()) {
            fail("hung up before it had sent a request");
        }
    }

    /** Always says so before it closes: after a bare close C tries again, with a request that is hard to read. */
    private void decline(CmOp op, byte[] privateData) {
        if (!isOver()) {
            site.context().log().connection(() -> "sending " + op + " to " + peerName);
            stream.send(CmMessage.echo(request().header(), op, privateData));
            retire();
        }
    }

    private void fail(String deed) {
        failure = peerName + " " + deed;
        listener.forget(this);
        end(EventType.ACCEPT_COMPLETION_ERROR, failure);
    }

    private ScmFrame request() {
        return Objects.requireNonNull(request);
    }
}
