package org.jdapl.messaging;

import java.util.ArrayDeque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What one link sends: messages cut into numbered frames, of which a window may be unacknowledged. A frame is sent again
 * only when the peer lacks it and has seen something that was sent later.
 */
final class SendWindow {
    /** As many as a receipt has bits. */
    static final int WINDOW = Long.SIZE;

    private static final int LEAST_WINDOW = 8;

    /** By how many datagrams a frame may be overtaken before it counts as lost. */
    private static final int REORDERING = 3;

    /** In place of an offset. */
    private static final int ANNOUNCEMENT = -1;

    private final MessengerLoop engine;

    /** Those with frames yet to be made. */
    private final ArrayDeque<PendingSend> queue = new ArrayDeque<>(1);

    // Of each unacknowledged frame, at its number's low bits
    private final @Nullable PendingSend[] messages = new PendingSend[WINDOW];
    private final int[] offsets = new int[WINDOW];
    private final int[] stamps = new int[WINDOW];

    // Bit n stands for the frame oldest + n.
    private long held;
    private long lost;

    private int oldest;
    private int next;
    private int window = 2 * LEAST_WINDOW;
    private int frameBytes;

    /** The offset of the next part of the first queued message, once that has been announced. */
    private int framed = ANNOUNCEMENT;

    private boolean announcing;
    private boolean blocked;

    SendWindow(MessengerLoop engine) {
        this.engine = engine;
    }

    void open(int mtu) {
        frameBytes = mtu - PacketFlyweight.HEADER_BYTES;
    }

    void add(PendingSend message) {
        queue.add(message);
    }

    boolean hasUnacknowledged() {
        return next != oldest;
    }

    boolean isBlocked() {
        return blocked;
    }

    boolean hasFrame() {
        return !blocked && (lost != 0 || (!queue.isEmpty() && !announcing && next - oldest < window));
    }

    /** Writes the frame that is due. */
    void writeFrame(PeerSession link, int stamp) {
        int number = lost == 0 ? makeFrame() : takeLost();
        int slot = number & (WINDOW - 1);
        PendingSend message = Objects.requireNonNull(messages[slot]);
        int offset = offsets[slot];
        int kind = offset == ANNOUNCEMENT
                ? PacketFlyweight.ANNOUNCE
                : message.length > frameBytes ? PacketFlyweight.PART : PacketFlyweight.MESSAGE;
        PacketFlyweight packet = link.begin(kind).setFrame(number, stamp).setTag(message.tag);
        stamps[slot] = stamp;
        if (offset == ANNOUNCEMENT) {
            packet.appendAnnouncedLength(message.length);
        } else {
            engine.tally.add(
                    MessengerCounter.UNCOPIED_BYTES,
                    message.addTo(engine.port, packet, offset, Math.min(frameBytes, message.length - offset)));
        }
    }

    /** Tells whether a receipt speaks of frames that were never sent. */
    boolean isAhead(PacketFlyweight receipt) {
        return receipt.expected() - next > 0;
    }

    /**
     * Takes a receipt, and tells whether it shows progress.
     *
     * @param probe the stamp of the last probe, which nothing older is still on its way behind
     */
    boolean onReceipt(PeerSession link, PacketFlyweight receipt, int probe) {
        int count = receipt.expected() - oldest;
        if (count < 0 || count > next - oldest) {
            return false;
        }
        for (int left = count; left > 0; left--) {
            acknowledgeOldest(link, left == 1 && receipt.has(PacketFlyweight.REFUSED));
        }
        long before = count == WINDOW ? 0 : held >>> count;
        held = before | receipt.held();
        lost = count == WINDOW ? 0 : (lost >>> count) & ~held;
        window = Math.min(WINDOW, window + count);
        boolean wasBlocked = blocked;
        blocked = receipt.has(PacketFlyweight.BLOCKED) && hasUnacknowledged();
        if (!blocked) {
            findLosses(receipt.echo(), probe, wasBlocked);
        }
        return count > 0 || held != before;
    }

    void fail(MessagingException cause) {
        for (; oldest != next; oldest++) {
            int slot = oldest & (WINDOW - 1);
            PendingSend message = Objects.requireNonNull(messages[slot]);
            messages[slot] = null;
            if (isLastFrame(message, offsets[slot])) {
                engine.finish(message, cause);
            }
        }
        lost = 0;
        while (!queue.isEmpty()) {
            engine.finish(queue.remove(), cause);
        }
    }

    private int makeFrame() {
        PendingSend message = queue.element();
        int offset = message.length <= frameBytes ? 0 : framed;
        if (isLastFrame(message, offset)) {
            queue.remove();
            framed = ANNOUNCEMENT;
        } else {
            announcing = offset == ANNOUNCEMENT;
            framed = announcing ? 0 : offset + frameBytes;
        }
        messages[next & (WINDOW - 1)] = message;
        offsets[next & (WINDOW - 1)] = offset;
        return next++;
    }

    private int takeLost() {
        int index = Long.numberOfTrailingZeros(lost);
        lost &= lost - 1;
        engine.tally.add(MessengerCounter.DATAGRAMS_RESENT, 1);
        return oldest + index;
    }

    private void acknowledgeOldest(PeerSession link, boolean refused) {
        int slot = oldest++ & (WINDOW - 1);
        PendingSend message = Objects.requireNonNull(messages[slot]);
        messages[slot] = null;
        if (isLastFrame(message, offsets[slot])) {
            engine.finish(message, null);
        } else if (offsets[slot] == ANNOUNCEMENT) {
            announcing = false;
            if (refused) {
                framed = ANNOUNCEMENT;
                engine.finish(queue.remove(), link.tooLarge(message.length));
            } else if (engine.port.gathers) {
                message.register(engine.port.zone, frameBytes);
            }
        }
    }

    /** A peer that was blocked may have dropped any frame that it has seen. */
    private void findLosses(int echo, int probe, boolean wasBlocked) {
        boolean foundByProbe = false;
        for (int index = 0; index < next - oldest; index++) {
            int stamp = stamps[(oldest + index) & (WINDOW - 1)];
            long bit = 1L << index;
            boolean probed = echo - probe >= 0 && probe - stamp > 0;
            if (((held | lost) & bit) == 0 && (probed || echo - stamp >= (wasBlocked ? 0 : REORDERING))) {
                lost |= bit;
                foundByProbe |= probed;
            }
        }
        // A loss that nothing but a probe showed is likely that of a whole burst, at a receiver that is overrun.
        if (foundByProbe) {
            window = Math.max(LEAST_WINDOW, window / 2);
        }
    }

    private boolean isLastFrame(PendingSend message, int offset) {
        return offset != ANNOUNCEMENT && message.length - offset <= frameBytes;
    }
}
