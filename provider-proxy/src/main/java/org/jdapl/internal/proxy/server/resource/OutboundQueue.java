package org.jdapl.internal.proxy.server.resource;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.function.Consumer;
import org.jdapl.internal.common.io.EpollLoop;
import org.jdapl.internal.common.io.SeqpacketChannel;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.proxy.wire.Codec;
import org.jdapl.internal.proxy.wire.Envelope;

/** Sends replies and notices to a client. Any thread may send, with any lock, and never waits for the client. */
public final class OutboundQueue {
    /** This is far more than a client that keeps reading ever leaves unread. */
    private static final int MAX_BACKLOG = 1 << 14;

    private final Consumer<String> disconnect;

    @GuardedBy("this")
    private final SeqpacketChannel channel;

    @GuardedBy("this")
    private boolean closed;

    /**
     * Takes over a socket. While there is a backlog, the loop does not report the client's requests.
     *
     * @param disconnect ends the client's session for a given reason
     */
    public OutboundQueue(SeqpacketSocket socket, EpollLoop loop, Consumer<String> disconnect) {
        this.disconnect = disconnect;
        channel = new SeqpacketChannel(socket, loop, false, failure -> disconnect.accept(failure.getMessage()));
    }

    public void send(Record message) {
        send(new Envelope(message, null));
    }

    /** Sends a message, and takes over its file. */
    public synchronized void send(Envelope envelope) {
        if (closed) {
            envelope.close();
        } else if (channel.backlog() >= MAX_BACKLOG) {
            envelope.close();
            disconnect.accept("the client has not read its last " + MAX_BACKLOG + " messages");
        } else {
            channel.send(new SeqpacketSocket.Packet(Codec.encode(envelope.message()), envelope.file()));
        }
    }

    /** Sends as much of the backlog as the socket has room for, and tells whether the backlog is empty now. */
    public synchronized boolean flush() {
        return channel.flush();
    }

    public synchronized void close() {
        closed = true;
        channel.close();
    }
}
