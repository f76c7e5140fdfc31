package org.jdapl.internal.proxy.server.dispatch;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.io.EpollLoop;
import org.jdapl.internal.common.io.SeqpacketChannel;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.proxy.wire.Codec;
import org.jdapl.internal.proxy.wire.Envelope;

/** Sends replies and notices to a client. Any thread may send, with any lock, and never waits for the client. */
public final class OutboundQueue {
    private final long maxBacklog;
    private final Consumer<String> disconnect;
    private volatile boolean extended;

    @GuardedBy("this")
    private final SeqpacketChannel channel;

    @GuardedBy("this")
    private boolean closed;

    /**
     * Takes over a socket. While there is a backlog, the loop does not report the client's requests.
     *
     * @param disconnect ends the client's session for a given reason
     */
    public OutboundQueue(SeqpacketSocket socket, EpollLoop loop, long maxBacklog, Consumer<String> disconnect) {
        this.maxBacklog = maxBacklog;
        this.disconnect = disconnect;
        channel = new SeqpacketChannel(socket, loop, false, failure -> disconnect.accept(failure.getMessage()));
    }

    /** Tells whether the client tags its requests, and so knows the notices that came with tags. */
    public boolean isExtended() {
        return extended;
    }

    public void setExtended() {
        extended = true;
    }

    public void send(Record message) {
        send(new Envelope(message, null));
    }

    /**
     * Sends a message, and takes over its file.
     *
     * @throws DatException if a shortage keeps the file from being passed. Nothing is sent then
     */
    public synchronized void send(Envelope envelope) {
        try (envelope) {
            if (closed) {
                return;
            }
            if (channel.backlog() >= maxBacklog) {
                disconnect.accept("the client has not read its last " + maxBacklog + " messages");
            } else {
                channel.send(Codec.encode(envelope.message(), envelope.tag()), envelope.file());
            }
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
