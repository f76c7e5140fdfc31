package org.jdapl.messaging;

import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The receiving half of a session. It puts frames in order, and reassembles messages from their fragments. */
final class ReceiveWindow {
    private final PeerSession session;
    private final TagMatcher matcher;
    private final Admissions admissions;
    private final ReorderQuota quota;
    private final MessengerCounters counters;
    private final int maxMessageSize;
    private final Arrival arrival;
    private final PayloadPool payloads;
    private final Predicate<FrameView> frameConsumer = this::onFrame;

    /** The frames that cannot be consumed yet, indexed by the low bits of their numbers. */
    private @Nullable FrameView[] reorderBuffer = {};

    /** Bit n is set if the reorder buffer has frame {@code expected + n}. */
    private long sackBitmap;

    private int expected;
    private int highestTxSeq;
    private boolean refused;

    // These two describe the long message that is being reassembled.
    private byte[] message = TagMatcher.NO_BYTES;
    private int filled;

    /** Whether the sender has withdrawn the latest message, whose remaining fragments are then dropped. */
    private boolean withdrawn;

    ReceiveWindow(PeerSession session, MessengerLoop loop) {
        this.session = session;
        matcher = loop.matcher;
        admissions = matcher.admissions;
        quota = loop.reorderQuota;
        counters = loop.counters;
        maxMessageSize = loop.options.maxMessageSize();
        payloads = loop.payloads;
        arrival = new Arrival(session);
    }

    /** Returns the next message. */
    Arrival arrival() {
        return arrival;
    }

    /**
     * Tells whether this window holds a partial message or buffered frames, or is blocked. A dead peer would leave such
     * state for ever.
     */
    boolean hasPartialState() {
        return arrival.queue != null || sackBitmap != 0;
    }

    void writeAck(PacketFlyweight packet) {
        packet.setAck(expected, sackBitmap, highestTxSeq)
                .addFlags(
                        (arrival.isWaiting() ? PacketFlyweight.BLOCKED : 0) | (refused ? PacketFlyweight.REFUSED : 0));
    }

    void onTxSeq(int txSeq) {
        highestTxSeq = txSeq - highestTxSeq > 0 ? txSeq : highestTxSeq;
    }

    void onFrames(PacketFlyweight packet) {
        packet.forEachFrame(frameConsumer);
    }

    /** Returns false if the frame has ended the session. */
    private boolean onFrame(FrameView frame) {
        int index = frame.number - expected;
        if (index >= SendWindow.MAX_WINDOW) {
            counters.add(MessengerCounter.FOREIGN_DATAGRAMS, 1);
        } else if (index < 0 || (sackBitmap & (1L << index)) != 0) {
            counters.add(MessengerCounter.DUPLICATES, 1);
        } else if (index == 0 && consume(frame)) {
            drainReorderBuffer();
        } else if (session.isEstablished() && (index > 0 || arrival.isWaiting())) {
            buffer(frame, index);
        }
        return session.isEstablished();
    }

    /** Retries the frame that was blocked. If that frame was dropped, the next ACK makes the sender retransmit it. */
    void drainReorderBuffer() {
        while ((sackBitmap & 1) != 0) {
            int slot = expected & (SendWindow.MAX_WINDOW - 1);
            if (!consume(Objects.requireNonNull(reorderBuffer[slot]))) {
                return;
            }
            reorderBuffer[slot] = null;
            quota.release(1);
        }
    }

    /** Gets the array of an announced message, if that has been put off. Returns false if the heap has no room. */
    boolean tryAllocateMessage() {
        if (arrival.partial && message.length != arrival.length) {
            message = Objects.requireNonNullElse(payloads.take(arrival.length), TagMatcher.NO_BYTES);
            return message.length > 0;
        }
        return true;
    }

    void abandon() {
        quota.release(Long.bitCount(sackBitmap));
        sackBitmap = 0;
        reorderBuffer = new FrameView[0];
        dropMessage();
    }

    private void buffer(FrameView frame, int index) {
        if (quota.tryAcquire(arrival.isWaiting())) {
            try {
                reorderBuffer = reorderBuffer.length == 0 ? new FrameView[SendWindow.MAX_WINDOW] : reorderBuffer;
                reorderBuffer[frame.number & (SendWindow.MAX_WINDOW - 1)] = frame.copy();
                sackBitmap |= 1L << index;
            } catch (OutOfMemoryError e) {
                // The sender retransmits the frame.
                quota.release(1);
            }
        }
    }

    private void dropMessage() {
        message = TagMatcher.NO_BYTES;
        admissions.end(arrival);
    }

    /** Consumes the expected frame. Returns false if the frame has to wait, finds the heap full, or breaks the protocol. */
    private boolean consume(FrameView frame) {
        int kind = frame.kind;
        boolean fragment = kind == PacketFlyweight.FRAGMENT;
        withdrawn = fragment
                ? withdrawn
                : kind == PacketFlyweight.ANNOUNCE && frame.announcedLength() == PacketFlyweight.WITHDRAWN;
        if (withdrawn) {
            dropMessage();
            return advance(false);
        }
        if (fragment != arrival.partial || (fragment && frame.length > arrival.length - filled)) {
            session.abort("has violated the protocol: it sent a frame that does not match the message being received");
            return false;
        }
        return fragment
                ? consumeFragment(frame)
                : kind == PacketFlyweight.MESSAGE ? consumeMessage(frame) : consumeAnnouncement(frame);
    }

    private boolean consumeMessage(FrameView frame) {
        byte[] bytes = PayloadPool.tryAllocate(frame.length);
        if (bytes == null) {
            return false;
        }
        frame.copyTo(bytes, 0);
        Message whole = new Message(session.peer().name, session.remoteIncarnation(), frame.tag, bytes, null);
        if (arrival.queue != null || !matcher.tryDeliver(whole)) {
            admissions.describe(arrival, whole.sender(), frame.tag, frame.length);
            if (!admissions.admitWhole(arrival)) {
                return false;
            }
            matcher.deliver(arrival, whole);
        }
        return advance(false);
    }

    private boolean consumeAnnouncement(FrameView frame) {
        long length = frame.announcedLength();
        if (length < 0 || length > maxMessageSize) {
            return refuse();
        }
        admissions.describe(arrival, session.peer().name, frame.tag, (int) length);
        if (!admissions.admitLong(arrival)) {
            return false;
        }
        // If the array can wait until the ACK has left, the sender fills its window while the array is being zeroed.
        byte[] bytes = PayloadPool.mayAllocateLater((int) length) ? TagMatcher.NO_BYTES : payloads.take((int) length);
        if (bytes == null) {
            return refuse();
        }
        message = bytes;
        filled = 0;
        return advance(false);
    }

    private boolean consumeFragment(FrameView frame) {
        if (!tryAllocateMessage()) {
            return false;
        }
        boolean last = frame.length == message.length - filled;
        arrival.progressed = true;
        if (last && !admissions.admitWhole(arrival)) {
            return false;
        }
        frame.copyTo(message, filled);
        filled += frame.length;
        if (!last) {
            return advance(false);
        }
        byte[] whole = message;
        message = TagMatcher.NO_BYTES;
        matcher.deliver(
                arrival, new Message(session.peer().name, session.remoteIncarnation(), arrival.tag, whole, payloads));
        return advance(false);
    }

    private boolean refuse() {
        dropMessage();
        counters.add(MessengerCounter.MESSAGES_REFUSED, 1);
        return advance(true);
    }

    private boolean advance(boolean asRefused) {
        refused = asRefused;
        expected++;
        sackBitmap >>>= 1;
        return true;
    }
}
