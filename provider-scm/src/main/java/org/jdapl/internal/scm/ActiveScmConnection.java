package org.jdapl.internal.scm;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.util.Objects;
import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.ConnParams;
import org.jdapl.internal.common.cm.Reasons;
import org.jdapl.internal.common.cm.wire.CmMessage;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jspecify.annotations.Nullable;

/** The side that connects. It opens the TCP connection, sends a REQ, and confirms the REP with an RTU. */
final class ActiveScmConnection extends ScmConnection {
    private final CmEndpoint endpoint;
    private final byte[] privateData;
    private @Nullable GidSelection addresses;
    private boolean replied;

    /** A non-blocking step of the TCP connect, which returns whether the socket is now connected. */
    private interface ConnectStep {
        boolean run() throws IOException;
    }

    ActiveScmConnection(
            ScmContext context, TcpStream stream, String peerName, CmEndpoint endpoint, byte[] privateData) {
        super(context, stream, peerName);
        this.endpoint = endpoint;
        this.privateData = privateData;
    }

    void start(InetSocketAddress target) {
        attach(endpoint);
        context().add(this);
        advanceConnect(() -> stream().connect(target, this::finishConnect));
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
                        peerName() + " closed the socket without an answer: its listener was closed, or its process"
                                + " has ended");
            }
        } catch (ProtocolException e) {
            end(EventType.NON_PEER_REJECTED, peerName() + " " + e.getMessage());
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
        if (!hasEnded()) {
            advanceConnect(() -> stream().finishConnect(this::finishConnect));
        }
    }

    private void advanceConnect(ConnectStep step) {
        try {
            if (step.run()) {
                sendRequest();
            }
        } catch (IOException | DatException e) {
            String cause = Reasons.describe(e);
            // The JDK throws the same exception for a refused connection and for a timeout.
            if (e instanceof ConnectException && !cause.contains("timed out")) {
                endSoon(EventType.NON_PEER_REJECTED, "nothing listens at " + peerName());
            } else {
                endSoon(EventType.UNREACHABLE, peerName() + " cannot be reached: " + cause);
            }
        }
    }

    private void sendRequest() throws IOException {
        InetSocketAddress local = stream().local();
        addresses =
                GidSelection.of(context().device(), local, endpoint.queuePair().number());
        ConnParams params = new ConnParams(context().negotiation().mtu(), endpoint.rdmaReadsIn());
        send(
                CmOp.REQ,
                addresses
                        .message(CmOp.REQ, serviceType(), local, params, privateData)
                        .encode(CmMessage.HEADER_BYTES));
        stream().awaitInput(this::read);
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
        end(EventType.NON_PEER_REJECTED, peerName() + " accepted, but left before it was connected");
    }
}
