package org.jdapl.internal.proxy.server;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.PacketSocket;
import org.jdapl.internal.common.os.Poller;
import org.jdapl.internal.proxy.wire.Codec;
import org.jdapl.internal.proxy.wire.Envelope;

/** Sends to a client from any thread, without waiting for it. */
final class Line {
    /** Far more than a client that reads ever leaves. */
    private static final int MAX_BACKLOG = 1 << 14;

    private final PacketSocket socket;
    private final Poller poller;
    private final Consumer<String> failure;
    private final Queue<PacketSocket.Packet> backlog = new ArrayDeque<>();
    private boolean closed;

    Line(PacketSocket socket, Poller poller, Consumer<String> failure) {
        this.socket = socket;
        this.poller = poller;
        this.failure = failure;
    }

    void send(Record message) {
        send(new Envelope(message, null));
    }

    /** Takes over the file. */
    synchronized void send(Envelope envelope) {
        if (closed || backlog.size() >= MAX_BACKLOG) {
            envelope.close();
            failure.accept("it has left " + MAX_BACKLOG + " messages unread");
            return;
        }
        backlog.add(new PacketSocket.Packet(Codec.encode(envelope.message()), envelope.file()));
        if (backlog.size() == 1 && !sendBacklog()) {
            // Its requests wait meanwhile.
            poller.select(socket.number(), false, true);
        }
    }

    /** Sends what the socket has had no room for, and tells whether that is done. */
    synchronized boolean catchUp() {
        if (!backlog.isEmpty() && sendBacklog()) {
            poller.select(socket.number(), true, false);
        }
        return backlog.isEmpty();
    }

    synchronized void close() {
        closed = true;
        backlog.forEach(PacketSocket.Packet::close);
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
