package org.jdapl.internal.common.io;

import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Queue;
import java.util.function.Consumer;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * Sends on a {@link SeqpacketSocket} without waiting for the peer. Packets for which the socket or the kernel has no
 * room wait in a backlog, and the {@link EpollLoop} calls the socket's handler once there is room again. That handler
 * must call {@link #flush}. This class is not thread-safe, so its owner guards it.
 */
public final class SeqpacketChannel {
    private final SeqpacketSocket socket;
    private final EpollLoop loop;
    private final boolean readsDuringBacklog;
    private final Consumer<DatException> onFailure;
    private final Queue<SeqpacketSocket.Packet> backlog = new ArrayDeque<>();

    /**
     * Takes over a socket, which the owner adds to the loop.
     *
     * @param readsDuringBacklog false to stop reporting input while there is a backlog, as back pressure on the peer
     * @param onFailure is told, inside {@link #send} or {@link #flush}, why a packet was lost. Packets to a peer that has
     *     closed its socket are dropped silently, since the reader sees that end
     */
    public SeqpacketChannel(
            SeqpacketSocket socket, EpollLoop loop, boolean readsDuringBacklog, Consumer<DatException> onFailure) {
        this.socket = socket;
        this.loop = loop;
        this.readsDuringBacklog = readsDuringBacklog;
        this.onFailure = onFailure;
    }

    /** Returns the number of packets that wait for room. */
    public int backlog() {
        return backlog.size();
    }

    /**
     * Sends a packet or queues it. The caller keeps its file, which is duplicated if the packet must wait.
     *
     * @throws DatException if a shortage keeps the file from being passed. Nothing is sent then, and the channel goes
     *     on
     */
    public void send(byte[] bytes, @Nullable FileDescriptor file) {
        int errno = backlog.isEmpty() ? trySend(bytes, file) : Errno.EAGAIN;
        if (errno != 0 && errno != Errno.EAGAIN && file != null) {
            throw Errno.failure(errno, "pass a descriptor to the peer");
        }
        if (errno != 0) {
            enqueue(new SeqpacketSocket.Packet(bytes, file == null ? null : file.duplicate()), errno);
        }
    }

    /** Sends a packet or queues it, and takes over its file. This needs no further descriptor. */
    public void send(SeqpacketSocket.Packet packet) {
        int errno = backlog.isEmpty() ? trySend(packet.bytes(), packet.file()) : Errno.EAGAIN;
        if (errno == 0) {
            packet.close();
        } else {
            enqueue(packet, errno);
        }
    }

    /** Tells whether the packet with this very array is in the backlog. */
    public boolean isQueued(byte[] bytes) {
        return backlog.stream().anyMatch(packet -> packet.bytes() == bytes);
    }

    /** Drops the packet with this very array from the backlog, and tells whether it was there. */
    public boolean withdraw(byte[] bytes) {
        for (Iterator<SeqpacketSocket.Packet> packets = backlog.iterator(); packets.hasNext(); ) {
            SeqpacketSocket.Packet packet = packets.next();
            if (packet.bytes() == bytes) {
                packets.remove();
                packet.close();
                if (backlog.isEmpty()) {
                    loop.select(socket.number(), true, false);
                }
                return true;
            }
        }
        return false;
    }

    /** Sends as much of the backlog as the socket has room for, and tells whether the backlog is empty now. */
    public boolean flush() {
        while (!backlog.isEmpty()) {
            int errno = trySend(backlog.element().bytes(), backlog.element().file());
            if (errno != 0) {
                awaitRoom(errno);
                return false;
            }
            backlog.remove().close();
            if (backlog.isEmpty()) {
                loop.select(socket.number(), true, false);
            }
        }
        return true;
    }

    /** Drops the backlog, removes the socket from the loop, and closes it. */
    public void close() {
        backlog.forEach(SeqpacketSocket.Packet::close);
        backlog.clear();
        loop.remove(socket.number());
        socket.close();
    }

    private void enqueue(SeqpacketSocket.Packet packet, int errno) {
        backlog.add(packet);
        if (backlog.size() == 1) {
            awaitRoom(errno);
        }
    }

    /** Epoll reports room in the socket, but not the end of any other shortage. */
    private void awaitRoom(int errno) {
        loop.select(socket.number(), readsDuringBacklog, errno == Errno.EAGAIN);
        if (errno != Errno.EAGAIN) {
            loop.retryLater(socket.number());
        }
    }

    /** Returns the error number of a shortage, which includes a full socket, or 0 if the packet is sent or lost. */
    private int trySend(byte[] bytes, @Nullable FileDescriptor file) {
        int errno = socket.send(bytes, file);
        if (Errno.isShortage(errno)) {
            return errno;
        }
        if (errno != 0 && errno != Errno.EPIPE && errno != Errno.ECONNRESET) {
            onFailure.accept(Errno.failure(errno, "send to the peer"));
        }
        return 0;
    }
}
