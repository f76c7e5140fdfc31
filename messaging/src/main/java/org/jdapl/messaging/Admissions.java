package org.jdapl.messaging;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Queue;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides which messages may come in. A message is admitted if a receive matches it, or if there is room for it among the
 * unexpected messages. Otherwise it waits at its sender, which is then <em>held back</em>.
 *
 * <p>A long message reserves its receive or its room while it is in transfer. So that it holds up no other sender, it
 * loses the receive to any message that is whole first, and loses either once it stalls. Its last fragment then has to be
 * admitted again.
 *
 * <p>A sender that would otherwise wait for ever may <em>overdraw</em>: its message is admitted as long as the unexpected
 * messages take at most twice their limit.
 */
final class Admissions {
    private static final long LONGEST_STALL_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final MessengerOptions options;
    private final MatchIndex index;
    private final TimerQueue timers;
    private final MessengerCounters counters;
    private final long peerTimeout;
    private final long stallNanos;

    private final NavigableSet<Arrival> waitingBySize =
            new TreeSet<>(Comparator.<Arrival>comparingInt(arrival -> arrival.length)
                    .thenComparingLong(arrival -> arrival.waitingOrder));

    /** The waiting messages that have not been reported, oldest first. */
    private final ListNode<Arrival> unreported = new ListNode<>();

    private final TimerQueue.Timer reportTimer;

    /** The queues that may have both an unclaimed receive and a waiting message. */
    private final Queue<MatchQueue> offering = new ArrayDeque<>();

    /** The messages that have been admitted above the limit, and whose sources have not been resumed. */
    private final Queue<Arrival> overdrawn = new ArrayDeque<>();

    private long waits;

    /** The bytes of the partial messages that have lost their reservations. */
    private long unreservedBytes;

    Admissions(MessengerOptions options, MatchIndex index, TimerQueue timers, MessengerCounters counters) {
        this.options = options;
        this.index = index;
        this.timers = timers;
        this.counters = counters;
        peerTimeout = options.peerTimeout().toNanos();
        stallNanos = Math.min(LONGEST_STALL_NANOS, peerTimeout / 4);
        reportTimer = timers.newTimer(this::reportHeldBack);
    }

    /** Says which message comes next. If that is known already, the message keeps its reservation or its place. */
    void describe(Arrival arrival, String sender, int tag, int length) {
        if (arrival.queue == null || arrival.tag != tag || arrival.length != length) {
            end(arrival);
            arrival.queue = index.acquire(sender, tag);
            arrival.tag = tag;
            arrival.length = length;
        }
    }

    /** Admits the frame that makes a message whole, or makes the message wait. */
    boolean admitWhole(Arrival arrival) {
        boolean admitted = arrival.isReserved() || fits(arrival);
        for (int scope = 0; scope < MatchIndex.SCOPES && !admitted; scope++) {
            admitted = arrival.queue().scopes[scope].receiveCount > 0;
        }
        return admitOrWait(arrival, admitted);
    }

    /** Admits the announcement of a long message, or makes the message wait. */
    boolean admitLong(Arrival arrival) {
        arrival.partial = admitOrWait(arrival, arrival.isReserved() || tryReserve(arrival));
        return arrival.partial;
    }

    /** Forgets a message that has been delivered or abandoned. */
    void end(Arrival arrival) {
        MatchQueue queue = arrival.queue;
        if (queue != null) {
            arrival.partial = false;
            stopWaiting(arrival);
            release(arrival);
            arrival.queue = null;
            index.release(queue);
        }
    }

    /** Moves a message to the new name of its sender. */
    void rename(Arrival arrival, String sender) {
        if (arrival.queue != null) {
            boolean waited = arrival.isWaiting();
            boolean partial = arrival.partial;
            end(arrival);
            describe(arrival, sender, arrival.tag, arrival.length);
            arrival.partial = partial;
            if (waited) {
                startWaiting(arrival);
                List.of(arrival.queue().scopes).forEach(this::offer);
            } else {
                tryReserve(arrival);
            }
            recount(arrival);
        }
    }

    /** Gives up a message's reservation, if it has one. */
    void release(Arrival arrival) {
        MatchQueue claimed = arrival.claimed;
        if (claimed != null) {
            arrival.claimed = null;
            arrival.claim.unlink();
            claimed.claimCount--;
            offer(claimed);
        } else if (arrival.hasRoom) {
            arrival.hasRoom = false;
            counters.add(MessengerCounter.UNEXPECTED_BYTES, -arrival.charge());
        }
        recount(arrival);
    }

    /** Notes that a queue may have a receive for a waiting message. */
    void offer(MatchQueue queue) {
        if (queue.hasWaiters()) {
            offering.add(queue);
        }
    }

    /**
     * Takes back the newest claim on a queue that has lost a receive.
     *
     * @param cancelled whether the application has cancelled the receive. A message in transfer is then kept even above
     *     the limit, because the peer cannot take it back
     */
    void onReceiveRemoved(MatchQueue queue, boolean cancelled) {
        if (queue.claimCount > queue.receiveCount) {
            Arrival newest = Objects.requireNonNull(queue.claims().last());
            release(newest);
            if (!tryReserve(newest) && cancelled && newest.partial) {
                reserveRoom(newest);
            }
        }
    }

    /** Lets a waiting message overdraw, and for a moment also the later ones of its source. */
    void allowOverdraft(Arrival arrival) {
        arrival.overdraws = true;
        arrival.overdraftEnd = timers.now() + peerTimeout / 8;
        overdraw(arrival);
    }

    /** Returns how many messages have begun to wait so far. */
    long waits() {
        return waits;
    }

    /**
     * Notes that a receive of some pattern has taken an unexpected message. If that has overtaken a waiting message of the
     * pattern, the waiting one overdraws. Shorter messages could otherwise take all the room and all the receives for ever.
     */
    void onTaken(@Nullable String peer, long tag, Message message) {
        MatchQueue queue = waitingBySize.isEmpty() ? null : index.find(peer, tag);
        Arrival oldest = queue != null && queue.hasWaiters() ? queue.waiters().first() : null;
        if (oldest != null && oldest.waitingOrder < message.waitsBefore) {
            overdraw(oldest);
        }
    }

    boolean hasRoomFor(int length) {
        return UnexpectedMessages.charge(length)
                <= options.maxUnexpectedBytes() - counters.get(MessengerCounter.UNEXPECTED_BYTES);
    }

    boolean mayResume() {
        return !overdrawn.isEmpty()
                || !offering.isEmpty()
                || (!waitingBySize.isEmpty() && hasRoomFor(waitingBySize.first().length));
    }

    /** Resumes the sources whose messages can now be admitted. A receive goes to the one that has waited longest. */
    void resumeWaiting() {
        while (mayResume()) {
            if (!overdrawn.isEmpty()) {
                overdrawn.remove().source.resume();
                continue;
            }
            MatchQueue queue = offering.peek();
            if (queue != null && !(queue.hasUnclaimedReceive() && queue.hasWaiters())) {
                offering.remove();
                continue;
            }
            Arrival arrival = queue == null
                    ? waitingBySize.first()
                    : Objects.requireNonNull(queue.waiters().first());
            stopWaiting(arrival);
            tryReserve(arrival);
            arrival.source.resume();
        }
    }

    private boolean admitOrWait(Arrival arrival, boolean admitted) {
        if (admitted) {
            stopWaiting(arrival);
        } else if (!arrival.isWaiting()) {
            startWaiting(arrival);
        }
        return admitted;
    }

    private boolean fits(Arrival arrival) {
        return hasRoomFor(arrival.length)
                || (arrival.overdraws && timers.now() - arrival.overdraftEnd < 0 && mayOverdraw());
    }

    private boolean mayOverdraw() {
        long limit = options.maxUnexpectedBytes();
        return counters.get(MessengerCounter.UNEXPECTED_BYTES) - limit <= limit;
    }

    private void overdraw(Arrival arrival) {
        if (mayOverdraw()) {
            stopWaiting(arrival);
            reserveRoom(arrival);
            overdrawn.add(arrival);
        }
    }

    private boolean tryReserve(Arrival arrival) {
        for (MatchQueue queue : arrival.queue().scopes) {
            if (queue.hasUnclaimedReceive()) {
                queue.claimCount++;
                queue.claims().addLast(arrival.claim);
                arrival.claimed = queue;
                onReserved(arrival);
                return true;
            }
        }
        boolean fits = fits(arrival);
        if (fits) {
            reserveRoom(arrival);
        }
        return fits;
    }

    private void reserveRoom(Arrival arrival) {
        arrival.hasRoom = true;
        counters.add(MessengerCounter.UNEXPECTED_BYTES, arrival.charge());
        onReserved(arrival);
    }

    private void onReserved(Arrival arrival) {
        recount(arrival);
        if (arrival.stallTimer == null) {
            arrival.stallTimer = timers.newTimer(() -> checkProgress(arrival));
        }
        // A timer that is left from an earlier message must not count this one as stalled.
        arrival.progressed = arrival.stallTimer.isSet();
        arrival.stallTimer.after(stallNanos);
    }

    /** The limit on unreserved bytes keeps peers that stall one after another from filling the heap. */
    private void checkProgress(Arrival arrival) {
        if (!arrival.isReserved()) {
            return;
        }
        if (arrival.progressed || (arrival.partial && unreservedBytes >= options.maxMessageSize())) {
            arrival.progressed = false;
            Objects.requireNonNull(arrival.stallTimer).after(stallNanos);
        } else {
            release(arrival);
        }
    }

    private void recount(Arrival arrival) {
        boolean unreserved = arrival.partial && !arrival.isReserved();
        if (unreserved != arrival.unreserved) {
            arrival.unreserved = unreserved;
            unreservedBytes += unreserved ? arrival.length : -arrival.length;
        }
    }

    private void startWaiting(Arrival arrival) {
        List<ListNode<Arrival>> nodes = new ArrayList<>(MatchIndex.SCOPES + 1);
        for (int scope = 0; scope <= MatchIndex.SCOPES; scope++) {
            nodes.add(new ListNode<>(arrival));
            (scope < MatchIndex.SCOPES ? arrival.queue().scopes[scope].waiters() : unreported)
                    .addLast(nodes.get(scope));
        }
        arrival.waiting = nodes;
        arrival.waitingOrder = waits++;
        arrival.waitingSince = timers.now();
        waitingBySize.add(arrival);
        reportTimer.after(peerTimeout);
    }

    private void stopWaiting(Arrival arrival) {
        if (arrival.isWaiting()) {
            arrival.waiting.forEach(ListNode::unlink);
            arrival.waiting = List.of();
            waitingBySize.remove(arrival);
        }
    }

    private void reportHeldBack() {
        for (Arrival oldest = unreported.first(); oldest != null; oldest = unreported.first()) {
            if (timers.now() - oldest.waitingSince < peerTimeout) {
                reportTimer.at(oldest.waitingSince + peerTimeout);
                return;
            }
            oldest.waiting.get(MatchIndex.SCOPES).unlink();
            oldest.source.onHeldBack(oldest);
        }
    }
}
