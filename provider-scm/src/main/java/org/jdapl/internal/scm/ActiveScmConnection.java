package org.jdapl.internal.scm;

import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.ConnParams;
import org.jdapl.internal.common.cm.Reasons;
import org.jdapl.internal.common.cm.SocketErrors;
import org.jdapl.internal.common.cm.wire.CmMessage;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jdapl.internal.common.device.QualifierDirectory;
import org.jdapl.internal.value.IpAddresses;
import org.jspecify.annotations.Nullable;

/** The side that connects. It opens the TCP connection, sends a REQ, and confirms the REP with an RTU. */
final class ActiveScmConnection extends ScmConnection {
    /** How long a refused connect waits for the directory, which a stopped process answers late. */
    static final long LOOK_UP_MILLIS = 1000;

    private static final int DIRECTORY_PORT_MASK = 0xffff;

    private final InetSocketAddress target;
    private final long qualifier;
    private final CmEndpoint endpoint;
    private final byte[] privateData;
    private @Nullable GidSelection addresses;
    private @Nullable CompletableFuture<Optional<IaAddress>> lookUp;
    private boolean replied;

    ActiveScmConnection(
            ScmContext context,
            TcpStream stream,
            String peerName,
            InetSocketAddress target,
            long qualifier,
            CmEndpoint endpoint,
            byte[] privateData) {
        super(context, stream, peerName);
        this.target = target;
        this.qualifier = qualifier;
        this.endpoint = endpoint;
        this.privateData = privateData;
    }

    /** Starts the TCP connect. If this host is short of something, this throws and closes the connection. */
    void start() {
        attach(endpoint);
        context().add(this);
        try {
            if (stream().connect(target, this::finishConnect)) {
                sendRequest();
            }
        } catch (IOException e) {
            if (SocketErrors.is(e, SocketErrors.EADDRNOTAVAIL)) {
                // IPv6 has the same error for a lack of ports and for a lack of source addresses.
                if (target.getAddress() instanceof Inet6Address && !IpAddresses.hasRoute(target.getAddress())) {
                    endUnreachable("this host has no IPv6 address from which to reach the peer");
                    return;
                }
                close();
                throw new DatException(
                        ReturnType.INSUFFICIENT_RESOURCES,
                        "cannot connect to " + peerName() + ": " + e.getMessage()
                                + ", so no local TCP port is free; the sysctl"
                                + " net.ipv4.ip_local_port_range sets the range of local ports",
                        e);
            }
            if (SocketErrors.isShortage(e)) {
                close();
                throw SocketErrors.failure(e, "connect to " + peerName());
            }
            connectFailed(e);
        }
    }

    @Override
    public String waitingFor() {
        if (lookUp != null) {
            return targetName() + " refused the connection";
        }
        if (addresses == null) {
            return targetName() + " has neither accepted nor refused the connection";
        }
        if (replied) {
            return "the peer has accepted, but the device has not yet connected this side's queue pair";
        }
        return "the request was sent to " + targetName() + ", and "
                + (stream().available() == 0
                        ? "nothing"
                        : "only " + ScmFrame.preview(stream().unread())) + " came back";
    }

    @Override
    protected void onEnd() {
        super.onEnd();
        if (lookUp != null) {
            lookUp.cancel(false);
        }
    }

    @Override
    void advanceSetUp() {
        if (!replied) {
            readAnswer();
        }
        if (replied
                && state() == State.SETTING_UP
                && (stream().available() > 0 || stream().hasEnded())) {
            endPeerLeft();
        }
    }

    private void readAnswer() {
        try {
            Optional<ScmFrame> answer = ScmFrame.takeAnswer(stream());
            if (answer.isPresent()) {
                onAnswer(answer.get());
            } else if (stream().hasEnded()) {
                end(
                        EventType.NON_PEER_REJECTED,
                        peerName() + " closed the socket at " + targetName()
                                + stream().error()
                                + (stream().available() == 0
                                        ? " without an answer"
                                        : " after sending only "
                                                + ScmFrame.preview(stream().unread())));
            }
        } catch (ProtocolException e) {
            end(
                    EventType.NON_PEER_REJECTED,
                    "the service at " + peerName() + ", on " + targetName() + ", " + e.getMessage());
        }
    }

    @Override
    void abandonSetUp() {
        close();
    }

    @Override
    ServiceType serviceType() {
        return endpoint.serviceType();
    }

    private void finishConnect() {
        assert holdsControlLock();
        try {
            if (!hasEnded() && stream().finishConnect(this::finishConnect)) {
                sendRequest();
            }
        } catch (IOException e) {
            connectFailed(e);
        }
    }

    private void connectFailed(IOException failure) {
        if (SocketErrors.isRefusal(failure)) {
            reportNoListener();
        } else {
            endUnreachable(Reasons.describe(failure));
        }
    }

    private void endUnreachable(String cause) {
        endSoon(EventType.UNREACHABLE, peerName() + " cannot be reached at " + targetName() + ": " + cause);
    }

    /** On a device with a directory, a listener of ucm or mcm may have the qualifier, and the reason then says so. */
    @SuppressWarnings("FutureReturnValueIgnored") // The timer ends the attempt if nothing else does.
    private void reportNoListener() {
        String reason =
                "nothing listens at " + peerName() + ": " + targetName() + " refused the connection" + loopbackNote();
        Optional<QualifierDirectory> directory = context().device().directory();
        if (directory.isEmpty()) {
            endSoon(EventType.NON_PEER_REJECTED, reason);
            return;
        }
        stream().close();
        setTimer(LOOK_UP_MILLIS, () -> end(EventType.NON_PEER_REJECTED, reason));
        try {
            lookUp = directory.get().lookUp((int) (qualifier & DIRECTORY_PORT_MASK));
        } catch (DatException e) {
            lookUp = CompletableFuture.failedFuture(e);
        }
        lookUp.exceptionally(unknown -> Optional.empty())
                .thenAcceptAsync(
                        holder -> {
                            if (!hasEnded()) {
                                end(
                                        EventType.NON_PEER_REJECTED,
                                        holder.map(other -> Reasons.otherManager(peerName(), other, "SCM"))
                                                .orElse(reason));
                            }
                        },
                        context().scheduler()::execute);
    }

    /** A listener on a card does not listen on 127.0.0.1, which surprises those who try both sides on one host. */
    private String loopbackNote() {
        ScmAddressing own = context().addressing();
        return target.getAddress().isLoopbackAddress() && !own.listensOn(IaAddress.of(target.getAddress()))
                ? "; a listener with this adapter's entry and settings does"
                        + " not listen on this loopback address, but has the address " + own.address()
                : "";
    }

    private void sendRequest() throws IOException {
        InetSocketAddress local = stream().local();
        if (local.equals(target)) {
            // The kernel has given this socket the very port that it connects to, and TCP has connected it to itself.
            reportNoListener();
            return;
        }
        try {
            addresses = GidSelection.of(
                    context().device(), local, endpoint.queuePair().number());
        } catch (DatException e) {
            endSoon(
                    EventType.UNREACHABLE,
                    "this side cannot choose its fabric address for a request to " + peerName() + ": "
                            + e.getMessage());
            return;
        }
        ConnParams params = new ConnParams(context().negotiation().mtu(), endpoint.rdmaReadsIn());
        send(
                CmOp.REQ,
                addresses
                        .message(CmOp.REQ, serviceType(), local, params, privateData)
                        .encode(CmMessage.HEADER_BYTES));
        stream().awaitInput(this::read);
    }

    private String targetName() {
        return "TCP port " + target.getPort() + " of " + IpAddresses.text(target.getAddress());
    }

    private void onAnswer(ScmFrame answer) {
        switch (answer.message().op()) {
            case REP -> onReply(answer);
            case REJ_USER ->
                end(EventType.PEER_REJECTED, answer.message().privateData(), peerName() + " rejected the request");
            default ->
                end(EventType.NON_PEER_REJECTED, "the listener at " + peerName() + " could not take the request");
        }
    }

    private void onReply(ScmFrame reply) {
        replied = true;
        Optional<String> failure = connectQueuePair(Objects.requireNonNull(addresses), reply.message());
        if (failure.isPresent()) {
            end(EventType.UNREACHABLE, failure.get());
        } else {
            whenConnected(() -> confirm(reply));
        }
    }

    private void confirm(ScmFrame reply) {
        if (stream().send(reply.readyToUse())) {
            establish(reply.message().privateData());
        } else {
            endPeerLeft();
        }
    }

    private void endPeerLeft() {
        end(EventType.NON_PEER_REJECTED, peerName() + " accepted, but left before the connection was established");
    }
}
