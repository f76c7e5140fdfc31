package org.jdapl.messaging;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What one link receives: frames, put in order and joined into messages. */
final class ReceiveWindow {
    /** The most frames that all links hold for their turn, of which blocked links get half. Others are dropped, and come again. */
    static final int MOST_HELD = 1024;

    private final MessengerLoop engine;
    private final PeerSession link;

    /** The frames that wait, at their numbers' low bits. */
    private @Nullable PacketFlyweight[] waiting = {};

    /** Bit n stands for the frame expected + n. */
    private long held;

    private int expected;
    private int echo;
    private boolean blocked;
    private boolean refused;

    // The long message that is under way
    private TagMatcher.@Nullable Reservation ticket;
    private byte[] message = TagMatcher.NO_BYTES;
    private int filled;

    ReceiveWindow(MessengerLoop engine, PeerSession link) {
        this.engine = engine;
        this.link = link;
    }

    /** Tells whether it keeps anything for the peer's sake. */
    boolean isMidway() {
        return ticket != null || held != 0 || blocked;
    }

    void writeReceipt(PacketFlyweight packet) {
        packet.setReceipt(expected, held, echo)
                .addFlags((blocked ? PacketFlyweight.BLOCKED : 0) | (refused ? PacketFlyweight.REFUSED : 0));
    }

    void saw(int stamp) {
        echo = stamp - echo > 0 ? stamp : echo;
    }

    void onFrame(PacketFlyweight frame) {
        int index = frame.number() - expected;
        if (index >= SendWindow.WINDOW) {
            engine.tally.add(MessengerCounter.FOREIGN_DATAGRAMS, 1);
        } else if (index < 0 || (held & (1L << index)) != 0) {
            engine.tally.add(MessengerCounter.DUPLICATES, 1);
        } else if (index == 0 && take(frame)) {
            takeHeld();
        } else if (link.isOpen() && engine.heldFrames < (blocked ? MOST_HELD / 2 : MOST_HELD)) {
            waiting = waiting.length == 0 ? new PacketFlyweight[SendWindow.WINDOW] : waiting;
            waiting[frame.number() & (SendWindow.WINDOW - 1)] = frame.copy();
            held |= 1L << index;
            engine.heldFrames++;
        }
    }

    /** Tries the frame that was blocked again. If that was dropped, the next receipt asks for it. */
    void resume() {
        blocked = false;
        takeHeld();
    }

    void abandon() {
        engine.heldFrames -= Long.bitCount(held);
        held = 0;
        waiting = new PacketFlyweight[0];
        blocked = false;
        message = TagMatcher.NO_BYTES;
        if (ticket != null) {
            engine.mailbox.cancel(ticket);
            ticket = null;
        }
    }

    private void takeHeld() {
        while ((held & 1) != 0) {
            int slot = expected & (SendWindow.WINDOW - 1);
            if (!take(Objects.requireNonNull(waiting[slot]))) {
                return;
            }
            waiting[slot] = null;
            engine.heldFrames--;
        }
    }

    /** Takes the expected frame, unless it has to wait or breaks the link. */
    private boolean take(PacketFlyweight frame) {
        boolean part = frame.kind() == PacketFlyweight.PART;
        if (part != (ticket != null) || (part && frame.bodyLength() > message.length - filled)) {
            link.breakOff("sent a frame that does not fit its message");
            return false;
        }
        if (!part && !begin(frame)) {
            return false;
        }
        refused = !part && ticket == null;
        expected++;
        held >>>= 1;
        TagMatcher.Reservation current = ticket;
        if (current != null && frame.kind() != PacketFlyweight.ANNOUNCE) {
            frame.copyBodyTo(message, filled);
            filled += frame.bodyLength();
            if (filled == message.length) {
                byte[] whole = message;
                ticket = null;
                message = TagMatcher.NO_BYTES;
                engine.mailbox.deliver(current, whole);
            }
        }
        return true;
    }

    private boolean begin(PacketFlyweight frame) {
        long length = frame.kind() == PacketFlyweight.ANNOUNCE ? frame.announcedLength() : frame.bodyLength();
        if (frame.kind() == PacketFlyweight.ANNOUNCE && (length < 1 || length > engine.options.maxMessageSize())) {
            return refuse();
        }
        TagMatcher.MatchRequest want = new TagMatcher.MatchRequest(link.peer(), frame.tag(), (int) length);
        TagMatcher.Reservation admitted = engine.mailbox.admit(want);
        blocked = admitted == null;
        if (admitted == null) {
            engine.mailbox.await(link, want);
            return false;
        }
        byte[] room = frame.kind() == PacketFlyweight.ANNOUNCE
                ? TagMatcher.tryAllocate((int) length)
                : new byte[(int) length];
        if (room == null) {
            engine.mailbox.cancel(admitted);
            return refuse();
        }
        ticket = admitted;
        message = room;
        filled = 0;
        return true;
    }

    private boolean refuse() {
        blocked = false;
        engine.tally.add(MessengerCounter.MESSAGES_REFUSED, 1);
        return true;
    }
}
