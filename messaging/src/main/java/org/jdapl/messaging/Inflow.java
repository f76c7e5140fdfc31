package org.jdapl.messaging;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What one link receives: frames, put in order and joined into messages. */
final class Inflow {
    /** The most frames that all links hold for their turn, of which blocked links get half. Others are dropped, and come again. */
    static final int MOST_HELD = 1024;

    private final Engine engine;
    private final Link link;

    /** The frames that wait, at their numbers' low bits. */
    private @Nullable Packet[] waiting = {};

    /** Bit n stands for the frame expected + n. */
    private long held;

    private int expected;
    private int echo;
    private boolean blocked;
    private boolean refused;

    // The long message that is under way
    private Mailbox.@Nullable Ticket ticket;
    private byte[] message = Mailbox.NO_BYTES;
    private int filled;

    Inflow(Engine engine, Link link) {
        this.engine = engine;
        this.link = link;
    }

    /** Tells whether it keeps anything for the peer's sake. */
    boolean isMidway() {
        return ticket != null || held != 0 || blocked;
    }

    void writeReceipt(Packet packet) {
        packet.setReceipt(expected, held, echo)
                .addFlags((blocked ? Packet.BLOCKED : 0) | (refused ? Packet.REFUSED : 0));
    }

    void saw(int stamp) {
        echo = stamp - echo > 0 ? stamp : echo;
    }

    void onFrame(Packet frame) {
        int index = frame.number() - expected;
        if (index >= Outflow.WINDOW) {
            engine.tally.add(MessengerCounter.FOREIGN_DATAGRAMS, 1);
        } else if (index < 0 || (held & (1L << index)) != 0) {
            engine.tally.add(MessengerCounter.DUPLICATES, 1);
        } else if (index == 0 && take(frame)) {
            takeHeld();
        } else if (link.isOpen() && engine.heldFrames < (blocked ? MOST_HELD / 2 : MOST_HELD)) {
            waiting = waiting.length == 0 ? new Packet[Outflow.WINDOW] : waiting;
            waiting[frame.number() & (Outflow.WINDOW - 1)] = frame.copy();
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
        waiting = new Packet[0];
        blocked = false;
        message = Mailbox.NO_BYTES;
        if (ticket != null) {
            engine.mailbox.cancel(ticket);
            ticket = null;
        }
    }

    private void takeHeld() {
        while ((held & 1) != 0) {
            int slot = expected & (Outflow.WINDOW - 1);
            if (!take(Objects.requireNonNull(waiting[slot]))) {
                return;
            }
            waiting[slot] = null;
            engine.heldFrames--;
        }
    }

    /** Takes the expected frame, unless it has to wait or breaks the link. */
    private boolean take(Packet frame) {
        boolean part = frame.kind() == Packet.PART;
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
        Mailbox.Ticket current = ticket;
        if (current != null && frame.kind() != Packet.ANNOUNCE) {
            frame.copyBodyTo(message, filled);
            filled += frame.bodyLength();
            if (filled == message.length) {
                byte[] whole = message;
                ticket = null;
                message = Mailbox.NO_BYTES;
                engine.mailbox.deliver(current, whole);
            }
        }
        return true;
    }

    private boolean begin(Packet frame) {
        long length = frame.kind() == Packet.ANNOUNCE ? frame.announcedLength() : frame.bodyLength();
        if (frame.kind() == Packet.ANNOUNCE && (length < 1 || length > engine.options.maxMessageSize())) {
            return refuse();
        }
        Mailbox.Want want = new Mailbox.Want(link.peer(), frame.tag(), (int) length);
        Mailbox.Ticket admitted = engine.mailbox.admit(want);
        blocked = admitted == null;
        if (admitted == null) {
            engine.mailbox.await(link, want);
            return false;
        }
        byte[] room = frame.kind() == Packet.ANNOUNCE ? Mailbox.tryAllocate((int) length) : new byte[(int) length];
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
