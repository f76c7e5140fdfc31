package org.jdapl.messaging;

import java.util.ArrayDeque;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The sending half of a session: a sliding window with selective acknowledgements (SACK). Messages are split into
 * numbered frames. A frame is retransmitted only if the peer lacks it and has received a packet that was sent later.
 */
final class SendWindow {
    /** The largest window has one frame for each bit of the SACK bitmap. */
    static final int MAX_WINDOW = Long.SIZE;

    private static final int MIN_WINDOW = 8;

    /** A frame counts as lost once a packet that was sent this many packets later has arrived. */
    private static final int REORDER_THRESHOLD = 3;

    /** Once this many frames are unacknowledged, a new short message may wait for others to share its datagram. */
    private static final int FRAMES_BEFORE_BATCHING = 8;

    /** With half the window in a batch, the receiver handles one while the sender fills the next. */
    private static final int BATCH_MESSAGES = MAX_WINDOW / 2;

    /** The offset that marks a frame as the announcement of a long message. */
    private static final int ANNOUNCEMENT = -1;

    private final UdTransport transport;
    private final SendCompletions completions;
    private final MessengerCounters counters;
    private final TimerQueue timers;

    /** The messages that have not been completely split into frames. */
    private final ArrayDeque<PendingSend> queue = new ArrayDeque<>(1);

    // These arrays describe the unacknowledged frames, and are indexed by the low bits of the frame number.
    private final @Nullable PendingSend[] messages = new PendingSend[MAX_WINDOW];
    private final int[] offsets = new int[MAX_WINDOW];
    private final int[] txSeqs = new int[MAX_WINDOW];

    // In both bitmaps, bit n stands for frame oldest + n.
    private long sacked;
    private long lost;

    private int oldest;
    private int next;
    private int window = 2 * MIN_WINDOW;
    private int frameBytes;

    /** The offset of the first queued message's next fragment, once that message has been announced. */
    private int nextOffset = ANNOUNCEMENT;

    private boolean batches;
    private boolean announcing;
    private boolean blocked;

    /** When the peer began to hold back the oldest frame. */
    private long blockedSince;

    SendWindow(MessengerLoop loop) {
        transport = loop.transport;
        completions = loop.sendCompletions;
        counters = loop.counters;
        timers = loop.timers;
    }

    void open(int mtu, boolean takesBatches) {
        batches = takesBatches;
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

    long blockedSince() {
        return blockedSince;
    }

    /** Returns the distinct tags of the messages that have not been acknowledged, as many as fit a frame. */
    IntStream queuedTags() {
        Stream<PendingSend> framed = IntStream.range(0, next - oldest)
                .mapToObj(index -> Objects.requireNonNull(messages[(oldest + index) & (MAX_WINDOW - 1)]));
        return Stream.concat(framed, queue.stream())
                .mapToInt(message -> message.tag)
                .distinct()
                .limit(frameBytes / Integer.BYTES);
    }

    /** Tells whether more than half the window is in use, or a message waits behind a long one. */
    boolean isCongested() {
        return 2 * (next - oldest) > window || queue.size() > 1;
    }

    /** Tells whether the queued messages are part of a stream, and too few for a batch. */
    boolean isFillingBatch() {
        return batches
                && next - oldest >= FRAMES_BEFORE_BATCHING
                && queue.size() < BATCH_MESSAGES
                && (queue.getLast().length + PacketFlyweight.ENTRY_HEADER_BYTES) * (queue.size() + 1L) <= frameBytes;
    }

    boolean hasFrame() {
        return !blocked && (lost != 0 || (!queue.isEmpty() && !announcing && next - oldest < window));
    }

    /** Writes the oldest lost frame, or else the next new frames. */
    void writeFrame(PeerSession session, int txSeq) {
        if (lost == 0 && batches && queue.size() > 1 && tryWriteBatch(session, txSeq)) {
            return;
        }
        int number = lost == 0 ? makeFrame() : takeLost();
        int slot = number & (MAX_WINDOW - 1);
        PendingSend message = Objects.requireNonNull(messages[slot]);
        int offset = offsets[slot];
        txSeqs[slot] = txSeq;
        if (offset != ANNOUNCEMENT && !message.isUnreadable()) {
            int kind = message.length > frameBytes ? PacketFlyweight.FRAGMENT : PacketFlyweight.MESSAGE;
            PacketFlyweight packet = session.begin(kind).setFrame(number, txSeq).setTag(message.tag);
            counters.add(
                    MessengerCounter.UNCOPIED_BYTES,
                    message.addTo(transport, packet, offset, Math.min(frameBytes, message.length - offset)));
        }
        // A frame that cannot be read still has to arrive, or the later ones would wait for it.
        if (offset == ANNOUNCEMENT || message.isUnreadable()) {
            session.begin(PacketFlyweight.ANNOUNCE)
                    .setFrame(number, txSeq)
                    .setTag(message.tag)
                    .appendAnnouncedLength(offset == ANNOUNCEMENT ? message.length : PacketFlyweight.WITHDRAWN);
        }
    }

    /** Tells whether an ACK covers frames that were never sent. */
    boolean acknowledgesUnsent(PacketFlyweight ack) {
        return ack.cumulativeAck() - next > 0;
    }

    /**
     * Processes an ACK, and tells whether it shows progress.
     *
     * @param ackRequestTxSeq the transmit sequence number of the last ACK request. Once the peer has received that
     *     request, no older packet is still in flight
     */
    boolean onAck(PeerSession session, PacketFlyweight ack, int ackRequestTxSeq) {
        int count = ack.cumulativeAck() - oldest;
        if (count < 0 || count > next - oldest) {
            return false;
        }
        for (int left = count; left > 0; left--) {
            acknowledgeOldest(session, left == 1 && ack.has(PacketFlyweight.REFUSED));
        }
        long before = count == MAX_WINDOW ? 0 : sacked >>> count;
        sacked = before | ack.sackBitmap();
        lost = count == MAX_WINDOW ? 0 : (lost >>> count) & ~sacked;
        window = Math.min(MAX_WINDOW, window + count);
        boolean wasBlocked = blocked;
        blocked = ack.has(PacketFlyweight.BLOCKED) && hasUnacknowledged();
        if (!blocked) {
            findLosses(ack.echoedTxSeq(), ackRequestTxSeq, wasBlocked);
        } else if (!wasBlocked || count > 0) {
            blockedSince = timers.now();
        }
        return count > 0 || sacked != before;
    }

    void fail(MessagingException cause) {
        for (; oldest != next; oldest++) {
            int slot = oldest & (MAX_WINDOW - 1);
            PendingSend message = Objects.requireNonNull(messages[slot]);
            messages[slot] = null;
            if (isLastFrame(message, offsets[slot])) {
                completions.add(message, cause);
            }
        }
        lost = 0;
        while (!queue.isEmpty()) {
            completions.add(queue.remove(), cause);
        }
    }

    /** Writes as many short messages as fit. One that proves unreadable stays queued, and is withdrawn by itself. */
    private boolean tryWriteBatch(PeerSession session, int txSeq) {
        // A message of more than half a frame has little to gain.
        if (queue.element().length > frameBytes / 2) {
            return false;
        }
        PacketFlyweight packet = session.begin(PacketFlyweight.BATCH).setFrame(next, txSeq);
        for (PendingSend message = queue.peek(); message != null && next - oldest < window; message = queue.peek()) {
            if (message.isUnreadable()
                    || message.length > frameBytes - packet.bodyLength() - PacketFlyweight.ENTRY_HEADER_BYTES) {
                break;
            }
            int before = packet.length();
            packet.appendEntryHeader(message.tag, message.length);
            message.addTo(transport, packet, 0, message.length);
            if (message.isUnreadable()) {
                packet.truncate(before);
                break;
            }
            txSeqs[makeFrame() & (MAX_WINDOW - 1)] = txSeq;
        }
        return packet.bodyLength() > 0;
    }

    private int makeFrame() {
        PendingSend message = queue.element();
        // One more frame ends a message that has proved unreadable.
        int offset = message.length <= frameBytes ? 0 : message.isUnreadable() ? message.length : nextOffset;
        if (isLastFrame(message, offset)) {
            queue.remove();
            nextOffset = ANNOUNCEMENT;
        } else {
            announcing = offset == ANNOUNCEMENT;
            nextOffset = announcing ? 0 : offset + frameBytes;
        }
        messages[next & (MAX_WINDOW - 1)] = message;
        offsets[next & (MAX_WINDOW - 1)] = offset;
        return next++;
    }

    private int takeLost() {
        int index = Long.numberOfTrailingZeros(lost);
        lost &= lost - 1;
        counters.add(MessengerCounter.DATAGRAMS_RESENT, 1);
        return oldest + index;
    }

    private void acknowledgeOldest(PeerSession session, boolean refused) {
        int slot = oldest++ & (MAX_WINDOW - 1);
        PendingSend message = Objects.requireNonNull(messages[slot]);
        messages[slot] = null;
        if (isLastFrame(message, offsets[slot])) {
            completions.add(message, message.readFailure());
        } else if (offsets[slot] == ANNOUNCEMENT) {
            announcing = false;
            if (refused) {
                nextOffset = ANNOUNCEMENT;
                completions.add(queue.remove(), session.tooLarge(message.length));
            } else if (transport.gathers) {
                message.register(transport.zone(), frameBytes);
            }
        }
    }

    /** Marks lost frames for retransmission. A peer that was blocked may have dropped any frame that it received. */
    private void findLosses(int echoedTxSeq, int ackRequestTxSeq, boolean wasBlocked) {
        boolean foundByAckRequest = false;
        for (int index = 0; index < next - oldest; index++) {
            int txSeq = txSeqs[(oldest + index) & (MAX_WINDOW - 1)];
            long bit = 1L << index;
            boolean beforeAckRequest = echoedTxSeq - ackRequestTxSeq >= 0 && ackRequestTxSeq - txSeq > 0;
            if (((sacked | lost) & bit) == 0
                    && (beforeAckRequest || echoedTxSeq - txSeq >= (wasBlocked ? 0 : REORDER_THRESHOLD))) {
                lost |= bit;
                foundByAckRequest |= beforeAckRequest;
            }
        }
        // If only an ACK request revealed the loss, the receiver was probably overrun and dropped a whole burst.
        if (foundByAckRequest) {
            window = Math.max(MIN_WINDOW, window / 2);
        }
    }

    private boolean isLastFrame(PendingSend message, int offset) {
        return offset != ANNOUNCEMENT && message.length - offset <= frameBytes;
    }
}
