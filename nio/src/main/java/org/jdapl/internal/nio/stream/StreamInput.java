package org.jdapl.internal.nio.stream;

import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.jdapl.internal.channel.connection.StreamReceiver;
import org.jdapl.internal.channel.endpoint.Failure;
import org.jdapl.internal.channel.ring.BufferArrays;
import org.jdapl.internal.channel.wait.Watchers;
import org.jspecify.annotations.Nullable;

/** The incoming direction: as many bytes from TCP as the peer's switch says, and then the ring. One thread at a time reads. */
final class StreamInput {
    private final SocketChannel tcp;
    private final Watchers watchers;

    /** Keeps a read of TCP from overlapping the switch, after which it could take a doorbell for data. */
    private final ReentrantLock lock = new ReentrantLock();

    /** Set once the last of TCP's bytes has been read. */
    private volatile @Nullable StreamReceiver ring;

    private volatile boolean shut;

    /** TCP has ended, but that may have overtaken the peer's switch. */
    private volatile boolean endHeld;

    private volatile boolean ended;
    private volatile boolean failed;
    private volatile boolean resetReported;

    // The lock guards the changes of these.
    private volatile @Nullable StreamReceiver nextRing;
    private long switchAt = Long.MAX_VALUE;
    private boolean switchExpected;
    private boolean switched;
    private long tcpBytes;

    private long ringBytes;

    StreamInput(SocketChannel tcp, Watchers watchers) {
        this.tcp = tcp;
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
    boolean readsTcp() {
        return ring == null && !endHeld;
    }

    /** Tells whether a read would end in something other than 0, whatever TCP has. */
    boolean isReady() {
        StreamReceiver current = ring;
        return shut || ended || (current == null ? failed : current.isReadable());
    }

    int read(ByteBuffer target) throws IOException {
        StreamReceiver current = ring;
        if (current == null || shut || ended) {
            return (int) readTcp(target, null, 0, 0);
        }
        requireWritable(target);
        int count = current.tryRead(target);
        ringBytes += count;
        return count > 0 || (!target.hasRemaining() && !resetReported) ? count : nothingIn(current);
    }

    long read(ByteBuffer[] targets, int first, int length) throws IOException {
        StreamReceiver current = ring;
        if (current == null || shut || ended) {
            return readTcp(null, targets, first, length);
        }
        for (int i = first; i < first + length; i++) {
            requireWritable(targets[i]);
        }
        long count = current.tryRead(targets, first, length);
        ringBytes += count;
        return count > 0 || (BufferArrays.remaining(targets, first, length) == 0 && !resetReported)
                ? count
                : nothingIn(current);
    }

    /** Returns how many bytes have arrived and have not been read. */
    long unread() throws IOException {
        lock.lock();
        try {
            long onTcp =
                    ring != null || shut ? 0 : tcp.socket().getInputStream().available();
            StreamReceiver next = nextRing;
            return onTcp + (next != null && tcpBytes + onTcp >= switchAt ? next.available() : 0);
        } finally {
            lock.unlock();
        }
    }

    boolean hasReportedReset() {
        return resetReported;
    }

    boolean isShut() {
        return shut;
    }

    void shutDown() {
        shut = true;
        watchers.signal();
    }

    /** Says whether the peer may switch. For that long, the end of TCP is not yet the end of the stream. */
    void expectSwitch(boolean expected) {
        lock.lock();
        try {
            switchExpected = expected;
            endHeld = false;
        } finally {
            lock.unlock();
        }
        watchers.signal();
    }

    /** Records the peer's switch. Returns false if more than that many bytes have been read. */
    boolean switchTo(StreamReceiver next, long count) {
        boolean valid;
        lock.lock();
        try {
            valid = count >= tcpBytes;
            switchAt = count;
            switched = true;
            nextRing = valid ? next : null;
            failed |= !valid;
            ring = count == tcpBytes ? next : null;
        } finally {
            lock.unlock();
        }
        expectSwitch(false);
        return valid;
    }

    /** Makes a read that finds nothing on TCP report a reset. */
    void fail() {
        failed = true;
        watchers.signal();
    }

    /** Reads into the buffer if there is one, and otherwise into the array. */
    private long readTcp(@Nullable ByteBuffer target, ByteBuffer @Nullable [] targets, int first, int length)
            throws IOException {
        if (shut) {
            return -1;
        }
        if (resetReported) {
            throw reset();
        }
        long room = targets == null
                ? Objects.requireNonNull(target).remaining()
                : BufferArrays.remaining(targets, first, length);
        if (ended) {
            return room == 0 ? 0 : -1;
        }
        lock.lock();
        try {
            if (ring != null) {
                return 0;
            }
            long count;
            try {
                count = targets == null ? tcp.read(target) : tcp.read(targets, first, length);
            } catch (SocketException reset) {
                // The JDK reports the reset again at each read.
                if (holdEnd()) {
                    return 0;
                }
                resetReported = true;
                throw reset;
            }
            return count < 0 ? tcpEnded() : counted(count, room);
        } finally {
            lock.unlock();
        }
    }

    private long counted(long count, long room) throws SocketException {
        tcpBytes += count;
        if (tcpBytes > switchAt || (count == 0 && room > 0 && failed)) {
            throw reset();
        }
        if (tcpBytes == switchAt) {
            ring = nextRing;
            watchers.signal();
        }
        return count;
    }

    private int tcpEnded() throws SocketException {
        if (shut) {
            return -1;
        }
        if (holdEnd()) {
            return 0;
        }
        if (switched) {
            throw reset();
        }
        ended = true;
        return -1;
    }

    private boolean holdEnd() {
        if (switchExpected && !endHeld) {
            endHeld = true;
            watchers.signal();
        }
        return switchExpected;
    }

    private int nothingIn(StreamReceiver current) throws IOException {
        Failure outcome = current.outcome();
        if (outcome == null) {
            return 0;
        }
        return switch (outcome.kind()) {
            case PEER_CLOSED -> -1;
            case CLOSED_HERE -> throw new AsynchronousCloseException();
            default -> throw (SocketException) reset().initCause(new IOException(outcome.reason()));
        };
    }

    /** Frameworks know a reset by this text. */
    private SocketException reset() {
        resetReported = true;
        return new SocketException("Connection reset");
    }

    private static void requireWritable(ByteBuffer target) {
        if (target.isReadOnly()) {
            throw new IllegalArgumentException("Read-only buffer");
        }
    }
}
