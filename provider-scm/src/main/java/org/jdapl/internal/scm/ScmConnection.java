package org.jdapl.internal.scm;

import java.util.Optional;
import org.jdapl.dat.EventType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.AbstractCmConnection;
import org.jdapl.internal.common.cm.wire.CmMessage;
import org.jdapl.internal.common.cm.wire.CmOp;

/**
 * The TCP side of one connection. A subclass does the set-up, after which both sides behave alike: a side disconnects by
 * sending a marker, and confirms a disconnect by closing its socket.
 */
abstract class ScmConnection extends AbstractCmConnection {
    /** How long a disconnect waits for the peer to close its socket. */
    static final long DISCONNECT_TIMEOUT_MILLIS = 3000;

    private static final byte[] DISCONNECT_MARKER = {0, 0, (byte) 0xde, (byte) 0xad};

    private final ScmContext context;
    private final TcpStream stream;
    private boolean peerDisconnected;

    ScmConnection(ScmContext context, TcpStream stream, String peerName) {
        super(context.scheduler(), context.log(), peerName);
        this.context = context;
        this.stream = stream;
    }

    /** Continues the set-up with the bytes that have arrived, or with the end of the stream. */
    abstract void advanceSetUp();

    /** Ends the set-up because the owner has abandoned the connection. */
    abstract void abandonSetUp();

    /** Returns the service type, which both endpoints share. */
    abstract ServiceType serviceType();

    final ScmContext context() {
        return context;
    }

    final TcpStream stream() {
        return stream;
    }

    /** Handles what the peer has sent, and waits for more. */
    final void read() {
        assert holdsControlLock();
        if (hasEnded()) {
            return;
        }
        stream.fill();
        if (state() == State.SETTING_UP) {
            advanceSetUp();
        }
        if (state() == State.CONNECTED && (stream.available() > 0 || stream.hasEnded())) {
            peerDisconnected = true;
            end(
                    EventType.DISCONNECTED,
                    peerName()
                            + (stream.available() > 0
                                    ? " disconnected"
                                    : " closed its socket without a disconnect" + stream.error()));
        } else if (state() == State.DISCONNECTING) {
            // C sends its marker before it stops its queue pair, so only the end of the stream counts.
            stream.skip(stream.available());
            if (stream.hasEnded()) {
                end(EventType.DISCONNECTED, "this side disconnected from " + peerName());
            }
        }
        if (!hasEnded()) {
            stream.awaitInput(this::read);
        }
    }

    /** Sends a message. If the write fails, the stream has ended, and the next read reports that. */
    final void send(CmOp op, byte[] message) {
        context.log().connection(() -> "sending " + op + " to " + peerName());
        stream.send(message);
    }

    /** Connects the owner's queue pair to the sender of a REQ or a REP, or returns why that failed. */
    final Optional<String> connectQueuePair(GidSelection own, CmMessage message) {
        GidSelection peer = GidSelection.of(message);
        return context.negotiation()
                .connect(
                        owner(),
                        own.chosenWith(peer).port(),
                        peer.chosenWith(own),
                        message.params(),
                        owner().rdmaReadsIn())
                .map(cause -> "cannot set up the connection with " + peerName() + ": " + cause);
    }

    @Override
    protected final void onDisconnect() {
        stream.send(DISCONNECT_MARKER);
        stream.endOutput();
        setTimer(
                DISCONNECT_TIMEOUT_MILLIS,
                () -> end(
                        EventType.DISCONNECTED,
                        peerName() + " did not confirm the disconnect in " + DISCONNECT_TIMEOUT_MILLIS + " ms"));
    }

    @Override
    protected final void onAbandon() {
        if (state() == State.SETTING_UP) {
            abandonSetUp();
        } else {
            closeConnected();
        }
    }

    /** Closes a connection that the peer may regard as established. */
    final void closeConnected() {
        if (serviceType() == ServiceType.RELIABLE && state() != State.DISCONNECTING) {
            stream.send(DISCONNECT_MARKER);
        }
        close();
    }

    @Override
    protected void onEnd() {
        context.remove(this);
        if (!peerDisconnected) {
            stream.close();
        }
    }

    /** The peer takes the close to mean that this side's queue pair has stopped, so the owner is notified first. */
    @Override
    protected final void afterEnd(State previous) {
        if (peerDisconnected) {
            stream.send(DISCONNECT_MARKER);
            stream.close();
        }
    }
}
