package org.jdapl.internal.proxy.server.resource;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.jdapl.internal.common.io.EpollLoop;
import org.jdapl.internal.common.io.SeqpacketSocket;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.proxy.wire.Codec;
import org.jdapl.internal.proxy.wire.Envelope;

/** Sends to a client from any thread, without waiting for it. */
public final class OutboundQueue {
    /** Far more than a client that reads ever leaves. */
    private static final int MAX_BACKLOG = 1 << 14;

    private final SeqpacketSocket socket;
    private final EpollLoop poller;
    private final Consumer<String> failure;
    private final Queue<SeqpacketSocket.Packet> backlog = new ArrayDeque<>();
    private boolean closed;

    public OutboundQueue(SeqpacketSocket socket, EpollLoop poller, Consumer<String> failure) {
        this.socket = socket;
        this.poller = poller;
        this.failure = failure;
    }

    public void send(Record message) {
        send(new Envelope(message, null));
    }

    /** Takes over the file. */
    public synchronized void send(Envelope envelope) {
        if (closed || backlog.size() >= MAX_BACKLOG) {
            envelope.close();
            failure.accept("it has left " + MAX_BACKLOG + " messages unread");
            return;
        }
        backlog.add(new SeqpacketSocket.Packet(Codec.encode(envelope.message()), envelope.file()));
        if (backlog.size() == 1 && !sendBacklog()) {
            // Its requests wait meanwhile.
            poller.select(socket.number(), false, true);
        }
    }

    /** Sends what the socket has had no room for, and tells whether that is done. */
    public synchronized boolean catchUp() {
        if (!backlog.isEmpty() && sendBacklog()) {
            poller.select(socket.number(), true, false);
        }
        return backlog.isEmpty();
    }

    public synchronized void close() {
        closed = true;
        backlog.forEach(SeqpacketSocket.Packet::close);
        backlog.clear();
        poller.remove(socket.number());
        socket.close();
    }

    private boolean sendBacklog() {
        while (!backlog.isEmpty()) {
            int errno = socket.send(backlog.element().bytes(), backlog.element().file());
            if (errno == Errno.EAGAIN) {
                return false;
            }
            backlog.remove().close();
            if (errno != 0 && errno != Errno.EPIPE && errno != Errno.ECONNRESET) {
                failure.accept(Errno.failure(errno, "send to it").getMessage());
            }
        }
        return true;
    }
}
