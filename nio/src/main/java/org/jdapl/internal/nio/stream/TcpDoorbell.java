package org.jdapl.internal.nio.stream;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.concurrent.locks.ReentrantLock;
import org.jdapl.internal.channel.wait.Watchers;

/**
 * Uses a TCP connection whose data has all been read to wake up the peer, with one byte of any value. So a thread sleeps
 * for rings and sockets in one {@code epoll}, and no second thread stands between it and its peer.
 */
final class TcpDoorbell {
    /** Nobody looks at these bytes, so all connections share them. */
    private static final ByteBuffer SCRATCH = ByteBuffer.allocateDirect(256);

    private static final ByteBuffer ZERO = ByteBuffer.allocateDirect(1);

    private final SocketChannel tcp;
    private final Watchers watchers;
    private final Runnable onEnd;
    private final ByteBuffer outgoing = ZERO.duplicate();
    private final ByteBuffer incoming = SCRATCH.duplicate();
    private final ReentrantLock draining = new ReentrantLock();
    private boolean cannotRing;
    private volatile boolean heard;
    private volatile boolean ended;

    TcpDoorbell(SocketChannel tcp, Watchers watchers, Runnable onEnd) {
        this.tcp = tcp;
        this.watchers = watchers;
        this.onEnd = onEnd;
    }

    /** Returns false if TCP has not taken the byte. */
    synchronized boolean ring() {
        try {
            return !cannotRing && tcp.write(outgoing.clear()) > 0;
        } catch (IOException e) {
            cannotRing = true;
            return false;
        }
    }

    /** Tells whether the peer's doorbells can still come this way. */
    boolean isAudible() {
        return !ended;
    }

    /** Records that TCP is readable. The read is put off, so that it does not delay the data. */
    void heard() {
        if (heard) {
            drain();
        } else {
            heard = true;
        }
    }

    /** Must come before each request for a doorbell, whose byte it could otherwise take. */
    void reset() {
        if (heard) {
            drain();
        }
    }

    private void drain() {
        int count;
        draining.lock();
        try {
            heard = false;
            count = tcp.read(incoming.clear());
        } catch (IOException e) {
            count = -1;
        } finally {
            draining.unlock();
        }
        if (count < 0 && !ended) {
            ended = true;
            onEnd.run();
            watchers.signal();
        } else if (count > 0 && watchers.areSeveral()) {
            // The byte may have been meant for another thread.
            watchers.signal();
        }
    }
}
