package org.jdapl.internal.scm;

import java.util.Objects;
import java.util.Optional;
import org.jdapl.dat.EventType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.cm.wire.CmMessage;
import org.jspecify.annotations.Nullable;

/**
 * The TCP side of one connection. A subclass sets it up; from then on both sides behave alike. The state always changes
 * before the owner hears, because the owner may call back.
 */
abstract class ScmConnection implements CmConnection {
    static final byte[] NO_DATA = {};

    /** How long a silent peer holds up a disconnect. */
    static final long DISCONNECT_MILLIS = 3000;

    private static final byte[] DISCONNECT_MARKER = {0, 0, (byte) 0xde, (byte) 0xad};

    private enum State {
        SETTING_UP,
        CONNECTED,
        DISCONNECTING,
        OVER
    }

    final ScmContext site;
    final TcpStream stream;
    final String peerName;
    private State state = State.SETTING_UP;
    private Scheduler.@Nullable Timer timer;

    /** Absent before an accept, and once the owner has left or heard of the end. */
    private @Nullable CmEndpoint owner;

    ScmConnection(ScmContext site, TcpStream stream, String peerName) {
        this.site = site;
        this.stream = stream;
        this.peerName = peerName;
    }

    /** Goes on with what the stream holds, or with its end. */
    abstract void advanceSetUp();

    /** Tells whether the peer may already take the connection for established. */
    abstract boolean peerMayBeConnected();

    /** Handles what the peer has sent, and waits for more. */
    final void read() {
        if (state == State.OVER) {
            return;
        }
        stream.fill();
        if (state == State.SETTING_UP) {
            advanceSetUp();
        }
        if (state == State.CONNECTED && (stream.available() > 0 || stream.hasEnded())) {
            answerDisconnect();
        } else if (state == State.DISCONNECTING) {
            // C sends its marker before it stops its queue pair, so only the end of the stream counts.
            stream.skip(stream.available());
            if (stream.hasEnded()) {
                end(EventType.DISCONNECTED, "this side disconnected from " + peerName);
            }
        }
        if (state != State.OVER) {
            stream.awaitInput(this::read);
        }
    }

    @Override
    public final void disconnect() {
        if (state == State.CONNECTED) {
            state = State.DISCONNECTING;
            stream.send(DISCONNECT_MARKER);
            stream.endOutput();
            after(
                    DISCONNECT_MILLIS,
                    () -> end(
                            EventType.DISCONNECTED,
                            peerName + " did not confirm the disconnect in " + DISCONNECT_MILLIS + " ms"));
        }
    }

    @Override
    public final void abandon() {
        boolean reliable = owner == null || owner.serviceType() == ServiceType.RELIABLE;
        owner = null;
        if (reliable && (state == State.CONNECTED || (state == State.SETTING_UP && peerMayBeConnected()))) {
            stream.send(DISCONNECT_MARKER);
        }
        retire();
    }

    final boolean isOver() {
        return state == State.OVER;
    }

    final void attach(CmEndpoint endpoint) {
        owner = endpoint;
    }

    /** Connects the owner's queue pair to the sender of a request or a reply, or returns why it could not. */
    final Optional<String> connectQueuePair(GidSelection own, CmMessage message) {
        CmEndpoint endpoint = Objects.requireNonNull(owner);
        GidSelection peer = GidSelection.of(message);
        return site.negotiation()
                .connect(
                        endpoint,
                        own.chosenWith(peer).port(),
                        peer.chosenWith(own),
                        message.params(),
                        endpoint.rdmaReadsIn())
                .map(cause -> "with " + peerName + ", " + cause);
    }

    final void establish(byte[] privateData) {
        state = State.CONNECTED;
        stopTimer();
        site.context().log().connection(() -> "connected to " + peerName);
        Objects.requireNonNull(owner).established(privateData);
    }

    /** Sets the one timer. */
    final void after(long millis, Runnable task) {
        stopTimer();
        timer = site.after(millis, task);
    }

    final void stopTimer() {
        if (timer != null) {
            timer.cancel();
            timer = null;
        }
    }

    /** Closes the socket. */
    final void retire() {
        leave();
        stream.close();
    }

    final void end(EventType type, String reason) {
        end(type, NO_DATA, reason);
    }

    /** Retires, and tells the owner if it has not heard yet. */
    final void end(EventType type, byte[] privateData, String reason) {
        retire();
        tellOwner(type, privateData, reason);
    }

    /** Retires now, and tells the owner once the current call has returned. */
    final void endSoon(EventType type, String reason) {
        retire();
        after(0, () -> end(type, reason));
    }

    /** The peer takes the close for word that this side's queue pair has stopped, so the owner hears first. */
    private void answerDisconnect() {
        leave();
        try {
            tellOwner(EventType.DISCONNECTED, NO_DATA, peerName + " disconnected, or its process has ended");
        } finally {
            stream.send(DISCONNECT_MARKER);
            stream.close();
        }
    }

    private void leave() {
        state = State.OVER;
        stopTimer();
        site.sessions().remove(this);
    }

    private void tellOwner(EventType type, byte[] privateData, String reason) {
        CmEndpoint endpoint = owner;
        owner = null;
        site.context().log().connection(() -> type + ": " + reason);
        if (endpoint != null) {
            endpoint.ended(type, privateData, reason);
        }
    }
}
