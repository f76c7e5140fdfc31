package org.jdapl.internal.proxy.wire;

import java.nio.charset.StandardCharsets;
import org.jdapl.internal.common.buffer.RawMemory;

/**
 * What a client and the proxy share about a work queue besides its {@link SlotRing}. Only a QP that was created with
 * {@link Requests.CreatePairWithStatus} has it. Any other has {@link #NONE}, which allows the proxy everything and
 * tells the client nothing.
 *
 * <p>The first two words let a client stop a QP without the proxy's help. The proxy changes a word with a
 * compare-and-set before it connects the QP or takes posts, and the client does so to forbid that. Only one can win.
 *
 * <pre>
 * offset 0    how many posts the proxy has claimed, or -1 once the client has withdrawn the rest
 *        8    in the send queue's status: whether the QP is unconnected, connected or never to be connected
 *      128    how many datagrams the device has dropped
 *      136    1 plus the number of the last request that was found waiting for the peer to post a receive
 *      144    the length of the cause of the queue's failure, and then that cause in UTF-8
 * </pre>
 */
public final class QueueStatus {
    public static final QueueStatus NONE = new QueueStatus(0);
    public static final int BYTES = 1024;

    private static final long CONNECTION = 8;
    private static final long DROPPED = 128;
    private static final long WAITING = 136;
    private static final int CAUSE_LENGTH = 144;
    private static final int CAUSE = CAUSE_LENGTH + Integer.BYTES;

    private static final long WITHDRAWN = -1;
    private static final int UNCONNECTED = 0;
    private static final int CONNECTED = 1;
    private static final int FORBIDDEN = 2;

    private final long base;

    public QueueStatus(long base) {
        this.base = base;
    }

    /** Tells the proxy whether it may connect the QP. After a yes, the client can no longer forbid that. */
    public boolean claimConnection() {
        return base == 0
                || RawMemory.compareAndSetInt(base + CONNECTION, UNCONNECTED, CONNECTED)
                || !isConnectionForbidden();
    }

    /** Forbids the proxy to connect the QP, and tells whether that was in time. */
    public boolean forbidConnection() {
        return base != 0 && RawMemory.compareAndSetInt(base + CONNECTION, UNCONNECTED, FORBIDDEN);
    }

    public boolean isConnectionForbidden() {
        return base != 0 && RawMemory.getIntAcquire(base + CONNECTION) == FORBIDDEN;
    }

    /** Tells the proxy whether it may take more posts, and if so records how many it then has. */
    public boolean claimPosts(long taken, long count) {
        return base == 0 || RawMemory.compareAndSetLong(base, taken, taken + count);
    }

    /** Forbids the proxy to take more posts, if all that it has claimed are finished. Tells whether that was so. */
    public boolean withdrawPosts(long finished) {
        return base != 0 && RawMemory.compareAndSetLong(base, finished, WITHDRAWN);
    }

    /** Starts to count posts from zero, for a QP that is restarted. */
    public void rewind() {
        if (base != 0) {
            RawMemory.putLongRelease(base, 0);
        }
    }

    public long droppedDatagrams() {
        return base == 0 ? 0 : RawMemory.getLongAcquire(base + DROPPED);
    }

    public void setDroppedDatagrams(long count) {
        if (base != 0) {
            RawMemory.putLongRelease(base + DROPPED, count);
        }
    }

    public boolean waitsForPeersReceive(long request) {
        return base != 0 && RawMemory.getLongAcquire(base + WAITING) == request + 1;
    }

    public void setWaitsForPeersReceive(long request, boolean waits) {
        if (base != 0) {
            RawMemory.putLongRelease(base + WAITING, waits ? request + 1 : 0);
        }
    }

    /** Returns the cause of the queue's failure, which may be empty. The caller has seen the failed completion. */
    public String cause() {
        if (base == 0) {
            return "";
        }
        byte[] text = new byte[Math.max(0, Math.min(RawMemory.getInt(base + CAUSE_LENGTH), BYTES - CAUSE))];
        RawMemory.copy(base + CAUSE, text, 0, text.length);
        return new String(text, StandardCharsets.UTF_8);
    }

    /** Writes the cause of a failure, before its completion is published. */
    public void setCause(String cause) {
        if (base != 0) {
            byte[] text = cause.getBytes(StandardCharsets.UTF_8);
            int length = Math.min(text.length, BYTES - CAUSE);
            RawMemory.copy(text, 0, base + CAUSE, length);
            RawMemory.putInt(base + CAUSE_LENGTH, length);
        }
    }
}
