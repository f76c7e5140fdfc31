package org.jdapl.internal.channel.endpoint;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jdapl.internal.channel.ring.RingRegion;

/**
 * Posts the sends of a connection on iWARP, where a send that finds no receive ends the connection. Each side therefore
 * counts the peer's receives, and holds back what would not find one.
 *
 * <p>iWARP has no immediate data either, so a <em>notice</em> follows the writes of records. It is a send of 16 bytes, in
 * version 1 of the format and little-endian:
 *
 * <pre>
 * 0 the credit for the ring (4) | 4 the receives posted again so far, modulo 2^32 (4) | 8 the bytes written (8)
 * </pre>
 */
public final class IwarpSender {
    public static final int NOTICE_BYTES = 16;

    /** The sends that can be under way. Their buffers take the place of the last receives. */
    static final int SLOTS = 8;

    static final int RECEIVES = RingRegion.MAX_RECEIVES - SLOTS;

    /** Only a notice that returns receives may use the peer's last ones, so the sides cannot both be held up. */
    private static final int RESERVED = 2;

    private static final int RING_CREDIT = 0;
    private static final int REPOSTED = 4;
    private static final int WRITTEN = 8;

    /** The endpoint. */
    interface Poster {
        /** Posts a send from the region, and returns false if the connection has ended. */
        boolean postSend(int offset, int length);
    }

    private final Poster poster;
    private final ByteBuffer bytes;
    private final int capacity;

    /** How many writes the send in each slot stands for. */
    @GuardedBy("this")
    private final int[] writesOfSlot = new int[SLOTS];

    @GuardedBy("this")
    private final Queue<ChannelControl> controls = new ArrayDeque<>(1);

    // These five count modulo 2^32.
    @GuardedBy("this")
    private int sent;

    @GuardedBy("this")
    private int completed;

    @GuardedBy("this")
    private int repostedByPeer;

    @GuardedBy("this")
    private int reposted;

    @GuardedBy("this")
    private int repostsTold;

    @GuardedBy("this")
    private boolean noticeDue;

    @GuardedBy("this")
    private int ringCredit;

    @GuardedBy("this")
    private int untoldWrites;

    @GuardedBy("this")
    private long untoldBytes;

    IwarpSender(RingRegion region, Poster poster) {
        this.poster = poster;
        bytes = region.slice(0, RingRegion.RING).order(ByteOrder.LITTLE_ENDIAN);
        capacity = region.capacity();
    }

    /** Sends a notice of nothing. The passive side of a connection may not send until it has heard the active side. */
    public synchronized void greet() {
        noticeDue = true;
        flush();
    }

    /** Takes the completion of the oldest send, and returns how many writes of records have completed with it. */
    public synchronized int sendCompleted() {
        int writes = writesOfSlot[slotOf(completed++)];
        flush();
        return writes;
    }

    /** Returns the credit for the ring in the notice that a receive holds. */
    public int ringCreditIn(int receive) {
        return bytes.getInt(RingRegion.receiveOffset(receive) + RING_CREDIT);
    }

    /** Takes the notice in a receive. Returns the bytes that the peer has written, or -1 if the notice cannot be true. */
    public synchronized long takeNotice(int receive) {
        int at = RingRegion.receiveOffset(receive);
        int stated = bytes.getInt(at + REPOSTED);
        long written = bytes.getLong(at + WRITTEN);
        if (stated - repostedByPeer < 0 || sent - stated < 0 || written < 0 || written > capacity) {
            return -1;
        }
        repostedByPeer = stated;
        return written;
    }

    /** Follows a write to the peer's ring with a notice, now or when the peer has a receive for one. */
    synchronized void recordsWritten(int length, int credit) {
        untoldWrites++;
        untoldBytes += length;
        ringCredit = credit;
        noticeDue = true;
        flush();
    }

    synchronized void send(ChannelControl message) {
        controls.add(message);
        flush();
    }

    synchronized int queuedControls() {
        return controls.size();
    }

    synchronized void receiveReposted() {
        reposted++;
        flush();
    }

    @GuardedBy("this")
    private void flush() {
        boolean posted = true;
        while (posted && sent - completed < SLOTS) {
            int free = RECEIVES - (sent - repostedByPeer);
            if ((noticeDue && free > RESERVED) || (reposted - repostsTold >= RECEIVES / 2 && free > 0)) {
                posted = postNotice();
            } else {
                posted = free > RESERVED && !controls.isEmpty() && postControl();
            }
        }
    }

    @GuardedBy("this")
    private boolean postNotice() {
        int at = nextBuffer();
        bytes.putInt(at + RING_CREDIT, ringCredit)
                .putInt(at + REPOSTED, reposted)
                .putLong(at + WRITTEN, untoldBytes);
        if (!poster.postSend(at, NOTICE_BYTES)) {
            return false;
        }
        writesOfSlot[slotOf(sent++)] = untoldWrites;
        repostsTold = reposted;
        untoldWrites = 0;
        untoldBytes = 0;
        noticeDue = false;
        return true;
    }

    @GuardedBy("this")
    private boolean postControl() {
        int at = nextBuffer();
        controls.element().writeTo(bytes.slice(at, ChannelControl.BYTES));
        if (!poster.postSend(at, ChannelControl.BYTES)) {
            return false;
        }
        writesOfSlot[slotOf(sent++)] = 0;
        controls.remove();
        return true;
    }

    @GuardedBy("this")
    private int nextBuffer() {
        return RingRegion.receiveOffset(RECEIVES + slotOf(sent));
    }

    private static int slotOf(int send) {
        return send & (SLOTS - 1);
    }
}
