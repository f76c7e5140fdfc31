package org.jdapl.messaging;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The next message of one source, from its first datagram until it is delivered. A source reuses its instance. */
final class Arrival {
    /** A session, or the loopback. */
    interface Source {
        /** Called when a message that had to wait has been admitted. */
        void resume();

        /** Called once when a message has waited for {@code peerTimeout}. */
        void onHeldBack(Arrival arrival);
    }

    final Source source;

    /** The queue of the message's sender and tag, or null between messages. */
    @Nullable
    MatchQueue queue;

    int tag;
    int length;

    /** Whether a long message has been admitted, and is not whole yet. */
    boolean partial;

    /** Whether a fragment has come since {@link #stallTimer} last fired. */
    boolean progressed;

    // A reservation is either a claim on a queue's receives, or room among the unexpected messages.
    @Nullable
    MatchQueue claimed;

    final ListNode<Arrival> claim = new ListNode<>(this);
    boolean hasRoom;

    /** Whether {@link Admissions} counts this as a partial message that has lost its reservation. */
    boolean unreserved;

    TimerQueue.@Nullable Timer stallTimer;

    /** Links the message into the lists of {@link Admissions} while it waits, and is empty otherwise. */
    List<ListNode<Arrival>> waiting = List.of();

    /** Whether the source has been allowed to exceed the limit, until {@link #overdraftEnd}. */
    boolean overdraws;

    long overdraftEnd;
    long waitingOrder;
    long waitingSince;

    Arrival(Source source) {
        this.source = source;
    }

    MatchQueue queue() {
        return Objects.requireNonNull(queue);
    }

    boolean isReserved() {
        return claimed != null || hasRoom;
    }

    boolean isWaiting() {
        return !waiting.isEmpty();
    }

    long charge() {
        return UnexpectedMessages.charge(length);
    }
}
