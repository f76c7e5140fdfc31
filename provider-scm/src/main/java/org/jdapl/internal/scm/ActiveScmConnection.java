package org.jdapl.internal.scm;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.util.Objects;
import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.ConnParams;
import org.jdapl.internal.common.cm.Reasons;
import org.jdapl.internal.common.cm.wire.CmMessage;
import org.jdapl.internal.common.cm.wire.CmOp;
import org.jspecify.annotations.Nullable;

/** The side that connects: it sends a request, and confirms the reply. */
final class ActiveScmConnection extends ScmConnection {
    private final CmEndpoint endpoint;
    private final byte[] privateData;
    private @Nullable GidSelection addresses;

    /** A step of the TCP connect, which tells whether that is done. */
    private interface Dial {
        boolean step() throws IOException;
    }

    ActiveScmConnection(ScmContext site, TcpStream stream, String peerName, CmEndpoint endpoint, byte[] privateData) {
        super(site, stream, peerName);
        this.endpoint = endpoint;
        this.privateData = privateData;
    }

    void start(InetSocketAddress target) {
        attach(endpoint);
        site.sessions().add(this);
        dial(() -> stream.connect(target, this::finishDial));
    }

    @Override
    void advanceSetUp() {
        try {
            Optional<ScmFrame> answer = ScmFrame.takeAnswer(stream);
            if (answer.isPresent()) {
                take(answer.get());
            } else if (stream.hasEnded()) {
                end(
                        EventType.NON_PEER_REJECTED,
                        peerName + " hung up without an answer: its listener was closed, or its process has ended");
            }
        } catch (ProtocolException e) {
            end(EventType.NON_PEER_REJECTED, peerName + " " + e.getMessage());
        }
    }

    @Override
    boolean peerMayBeConnected() {
        return false;
    }

    private void finishDial() {
        if (!isOver()) {
            dial(() -> stream.finishConnect(this::finishDial));
        }
    }

    private void dial(Dial dial) {
        try {
            if (dial.step()) {
                sendRequest();
            }
        } catch (IOException | DatException e) {
            String cause = Reasons.describe(e);
            // The JDK has one exception for a refusal and for a host that stays silent.
            if (e instanceof ConnectException && !cause.contains("timed out")) {
                endSoon(EventType.NON_PEER_REJECTED, "nothing listens at " + peerName);
            } else {
                endSoon(EventType.UNREACHABLE, peerName + " cannot be reached: " + cause);
            }
        }
    }

    private void sendRequest() throws IOException {
        InetSocketAddress local = stream.local();
        addresses = GidSelection.of(
                site.context().device(), local, endpoint.queuePair().number());
        ConnParams offer = new ConnParams(site.negotiation().mtu(), endpoint.rdmaReadsIn());
        site.context().log().connection(() -> "sending REQ to " + peerName);
        // If this fails, the stream has ended, and the read says so.
        stream.send(addresses
                .message(CmOp.REQ, endpoint.serviceType(), local, offer, privateData)
                .encode(CmMessage.HEADER_BYTES));
        stream.awaitInput(this::read);
    }

    private void take(ScmFrame answer) {
        switch (answer.message().op()) {
            case REP -> takeReply(answer);
            case REJ_USER ->
                end(EventType.PEER_REJECTED, answer.message().privateData(), peerName + " rejected the request");
            default -> end(EventType.NON_PEER_REJECTED, "the listener at " + peerName + " could not take the request");
        }
    }

    private void takeReply(ScmFrame reply) {
        Optional<String> failure = connectQueuePair(Objects.requireNonNull(addresses), reply.message());
        if (failure.isPresent()) {
            end(EventType.UNREACHABLE, failure.get());
        } else if (stream.send(reply.readyToUse())) {
            establish(reply.message().privateData());
        } else {
            end(EventType.NON_PEER_REJECTED, peerName + " accepted, but left before it was connected");
        }
    }
}
