package org.jdapl.messaging;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The receiving half of a session. It puts frames in order, and reassembles messages from their fragments. */
final class ReceiveWindow {
    private final PeerSession session;
    private final TagMatcher matcher;
    private final ReorderQuota quota;
    private final MessengerCounters counters;
    private final int maxMessageSize;

    /** The frames that cannot be consumed yet, indexed by the low bits of their numbers. */
    private @Nullable PacketFlyweight[] reorderBuffer = {};

    /** Bit n is set if the reorder buffer has frame {@code expected + n}. */
    private long sackBitmap;

    private int expected;
    private int highestTxSeq;
    private boolean blocked;
    private boolean refused;

    // These fields describe the message that is being reassembled.
    private TagMatcher.@Nullable Reservation reservation;
    private byte[] message = TagMatcher.NO_BYTES;
    private int filled;

    /** Whether the sender has withdrawn the latest message, whose remaining fragments are then dropped. */
    private boolean withdrawn;

    ReceiveWindow(
            PeerSession session,
            TagMatcher matcher,
            ReorderQuota quota,
            MessengerCounters counters,
            int maxMessageSize) {
        this.session = session;
        this.matcher = matcher;
        this.quota = quota;
        this.counters = counters;
        this.maxMessageSize = maxMessageSize;
    }

    /**
     * Tells whether this window holds a partial message or buffered frames, or is blocked. A dead peer would leave such
     * state for ever.
     */
    boolean hasPartialState() {
        return reservation != null || sackBitmap != 0 || blocked;
    }

    void writeAck(PacketFlyweight packet) {
        packet.setAck(expected, sackBitmap, highestTxSeq)
                .addFlags((blocked ? PacketFlyweight.BLOCKED : 0) | (refused ? PacketFlyweight.REFUSED : 0));
    }

    void onTxSeq(int txSeq) {
        highestTxSeq = txSeq - highestTxSeq > 0 ? txSeq : highestTxSeq;
    }

    void onFrame(PacketFlyweight frame) {
        int index = frame.number() - expected;
        if (index >= SendWindow.MAX_WINDOW) {
            counters.add(MessengerCounter.FOREIGN_DATAGRAMS, 1);
        } else if (index < 0 || (sackBitmap & (1L << index)) != 0) {
            counters.add(MessengerCounter.DUPLICATES, 1);
        } else if (index == 0 && consume(frame)) {
            drainReorderBuffer();
        } else if (session.isEstablished() && quota.tryAcquire(blocked)) {
            reorderBuffer = reorderBuffer.length == 0 ? new PacketFlyweight[SendWindow.MAX_WINDOW] : reorderBuffer;
            reorderBuffer[frame.number() & (SendWindow.MAX_WINDOW - 1)] = frame.copy();
            sackBitmap |= 1L << index;
        }
    }

    /** Retries the frame that was blocked. If that frame was dropped, the next ACK makes the sender retransmit it. */
    void resume() {
        blocked = false;
        drainReorderBuffer();
    }

    void abandon() {
        quota.release(Long.bitCount(sackBitmap));
        sackBitmap = 0;
        reorderBuffer = new PacketFlyweight[0];
        blocked = false;
        dropPartialMessage();
    }

    private void advance() {
        expected++;
        sackBitmap >>>= 1;
    }

    private void dropPartialMessage() {
        message = TagMatcher.NO_BYTES;
        if (reservation != null) {
            matcher.cancel(reservation);
            reservation = null;
        }
    }

    private void drainReorderBuffer() {
        while ((sackBitmap & 1) != 0) {
            int slot = expected & (SendWindow.MAX_WINDOW - 1);
            if (!consume(Objects.requireNonNull(reorderBuffer[slot]))) {
                return;
            }
            reorderBuffer[slot] = null;
            quota.release(1);
        }
    }

    /** Consumes the expected frame. Returns false if the frame has to wait, or if it breaks the protocol. */
    private boolean consume(PacketFlyweight frame) {
        boolean fragment = frame.kind() == PacketFlyweight.FRAGMENT;
        withdrawn = fragment
                ? withdrawn
                : frame.kind() == PacketFlyweight.ANNOUNCE && frame.announcedLength() == PacketFlyweight.WITHDRAWN;
        if (withdrawn) {
            dropPartialMessage();
            matcher.forget(session);
            blocked = false;
            refused = false;
            advance();
            return true;
        }
        if (fragment != (reservation != null) || (fragment && frame.bodyLength() > message.length - filled)) {
            session.abort("sent a frame that does not fit its message");
            return false;
        }
        if (!fragment && !beginMessage(frame)) {
            return false;
        }
        refused = !fragment && reservation == null;
        advance();
        TagMatcher.Reservation current = reservation;
        if (current != null && frame.kind() != PacketFlyweight.ANNOUNCE) {
            frame.copyBodyTo(message, filled);
            filled += frame.bodyLength();
            if (filled == message.length) {
                byte[] whole = message;
                reservation = null;
                message = TagMatcher.NO_BYTES;
                matcher.deliver(current, whole);
            }
        }
        return true;
    }

    private boolean beginMessage(PacketFlyweight frame) {
        long length = frame.kind() == PacketFlyweight.ANNOUNCE ? frame.announcedLength() : frame.bodyLength();
        if (frame.kind() == PacketFlyweight.ANNOUNCE && (length < 0 || length > maxMessageSize)) {
            return refuse();
        }
        TagMatcher.MatchRequest request = new TagMatcher.MatchRequest(session.peer(), frame.tag(), (int) length);
        TagMatcher.Reservation admitted = matcher.admit(request);
        blocked = admitted == null;
        if (admitted == null) {
            matcher.await(session, request);
            return false;
        }
        byte[] buffer = frame.kind() == PacketFlyweight.ANNOUNCE
                ? TagMatcher.tryAllocate((int) length)
                : new byte[(int) length];
        if (buffer == null) {
            matcher.cancel(admitted);
            return refuse();
        }
        reservation = admitted;
        message = buffer;
        filled = 0;
        return true;
    }

    private boolean refuse() {
        blocked = false;
        counters.add(MessengerCounter.MESSAGES_REFUSED, 1);
        return true;
    }
}
