package org.jdapl.internal.nio.stream;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.SocketChannel;
import java.util.concurrent.locks.ReentrantLock;
import org.jdapl.internal.channel.connection.Connection;
import org.jdapl.internal.channel.endpoint.Failure;
import org.jdapl.internal.channel.ring.BufferArrays;
import org.jdapl.internal.channel.ring.RecordWriter;
import org.jdapl.internal.channel.wait.Watchers;
import org.jspecify.annotations.Nullable;

/** The outgoing direction: TCP until the switch, and then the peer's ring. One thread at a time writes. */
final class StreamOutput {
    /** What TCP takes in one write before the reset of a peer that has closed comes back. */
    private static final int DISCARDED_BYTES = 64 << 10;

    private final SocketChannel tcp;
    private final StreamInput input;
    private final Watchers watchers;

    /** Keeps a write to TCP from overlapping the switch, which must count its bytes. */
    private final ReentrantLock lock = new ReentrantLock();

    private volatile @Nullable Ring ring;
    private volatile boolean held;
    private volatile boolean shut;
    private boolean endReported;
    private long tcpBytes;
    private long ringBytes;

    private record Ring(Connection connection, RecordWriter writer) {}

    StreamOutput(SocketChannel tcp, StreamInput input, Watchers watchers) {
        this.tcp = tcp;
        this.input = input;
        this.watchers = watchers;
    }

    long tcpBytes() {
        return tcpBytes;
    }

    long ringBytes() {
        return ringBytes;
    }

    boolean hasMoved() {
        return ring != null;
    }

    /** Tells whether TCP's readiness says anything about this direction. */
    boolean writesTcp() {
        return ring == null && !held;
    }

    /** Tells whether a write would take a byte or throw, whatever room TCP has. */
    boolean isReady() {
        Ring current = ring;
        return current != null && current.writer().isWritable();
    }

    int write(ByteBuffer source) throws IOException {
        Ring current = ringUnlessShut();
        if (current == null) {
            long count = writeTcp(source, null, 0, 0);
            return count >= 0 ? (int) count : write(source);
        }
        int count = current.writer().tryAppend(source);
        if (count == 0 && current.writer().isStopped()) {
            return stopped(current, new ByteBuffer[] {source}, 0, 1);
        }
        written(current, count);
        return count;
    }

    long write(ByteBuffer[] sources, int first, int length) throws IOException {
        Ring current = ringUnlessShut();
        if (current == null) {
            long count = writeTcp(null, sources, first, length);
            return count >= 0 ? count : write(sources, first, length);
        }
        long count = current.writer().tryGather(sources, first, length);
        if (count == 0 && current.writer().isStopped()) {
            return stopped(current, sources, first, length);
        }
        written(current, count);
        return count;
    }

    boolean isShut() {
        return shut;
    }

    /** After the switch TCP stays open, for the doorbells. */
    void shutDown() throws IOException {
        Ring current;
        lock.lock();
        try {
            current = ring;
            if (current == null) {
                tcp.shutdownOutput();
                shut = true;
            } else {
                shut = true;
                current.writer().stop(true);
            }
        } finally {
            lock.unlock();
        }
        hold(false);
        if (current != null) {
            current.connection().flushIfExiting();
        }
    }

    /** While the output is held, TCP takes no bytes. */
    void hold(boolean on) {
        if (held != on) {
            held = on;
            watchers.signal();
        }
    }

    /** Tells the peer how many bytes have gone to TCP, and sends all later ones to its ring. Returns false if that has ended. */
    boolean switchTo(Connection connection) {
        lock.lock();
        try {
            if (!Handover.tryWrite(connection, tcpBytes)) {
                return false;
            }
            if (shut) {
                connection.writer().stop(true);
            }
            ring = new Ring(connection, connection.writer());
        } finally {
            lock.unlock();
        }
        watchers.signal();
        return true;
    }

    private @Nullable Ring ringUnlessShut() throws AsynchronousCloseException {
        if (shut) {
            throw new AsynchronousCloseException();
        }
        return ring;
    }

    /** Writes the buffer if there is one, and otherwise the array. Returns -1 if the switch has come first. */
    private long writeTcp(@Nullable ByteBuffer source, ByteBuffer @Nullable [] sources, int first, int length)
            throws IOException {
        lock.lock();
        try {
            if (ring != null) {
                return -1;
            }
            long count = held ? 0 : sources == null ? tcp.write(source) : tcp.write(sources, first, length);
            tcpBytes += count;
            return count;
        } finally {
            lock.unlock();
        }
    }

    private void written(Ring current, long count) {
        ringBytes += count;
        current.connection().flushIfExiting();
    }

    /** As on TCP, the first write to a peer that has closed succeeds. Programs count on that, for example to end TLS. */
    private int stopped(Ring current, ByteBuffer[] sources, int first, int length) throws IOException {
        Failure cause = current.connection().failure();
        if (shut || cause == null || cause.kind() == Failure.Kind.CLOSED_HERE) {
            throw new AsynchronousCloseException();
        }
        if (BufferArrays.remaining(sources, first, length) == 0) {
            return 0;
        }
        boolean isFirst = !endReported && !input.hasReportedReset();
        endReported = true;
        boolean closed = cause.kind() == Failure.Kind.PEER_CLOSED;
        if (isFirst && closed && current.writer().unconfirmed() == 0) {
            return BufferArrays.skip(sources, first, length, DISCARDED_BYTES);
        }
        // Frameworks know these ends by their texts.
        throw new IOException(
                isFirst && !closed ? "Connection reset by peer" : "Broken pipe", new IOException(cause.reason()));
    }
}
