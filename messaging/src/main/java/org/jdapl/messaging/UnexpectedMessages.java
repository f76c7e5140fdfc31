package org.jdapl.messaging;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The messages that have arrived whole and match no receive, and their expiry. Most are received in the order of their
 * arrival. So the newest wait in a plain list, and enter the queues of their patterns only once a receive passes them over.
 */
final class UnexpectedMessages {
    /** The bytes that each message is charged for the objects that hold it. */
    private static final int OVERHEAD = 128;

    private static final int EXPIRIES_PER_TURN = 1024;

    private final MatchIndex index;
    private final TimerQueue timers;
    private final MessengerCounters counters;

    /** The option {@code unexpectedTimeout}, or 0. */
    private final long timeout;

    private final ListNode<Entry> byAge = new ListNode<>();
    private final TimerQueue.Timer expiry;

    // The list of the messages that are newer than all those in the queues.
    private @Nullable Message oldestUnsorted;
    private @Nullable Message newestUnsorted;

    private int sortedCount;

    /** The number of subscriptions to each tag. A message that only waits for a busy handler does not expire. */
    private final Map<Integer, Integer> subscriptions = new HashMap<>();

    /** A message, which is in the queues of all four patterns that it fits. */
    static final class Entry {
        final Message message;
        private final MatchQueue queue;
        private final ListNode<Entry> exact = new ListNode<>(this);
        private final ListNode<Entry> ofSender = new ListNode<>(this);
        private final ListNode<Entry> ofTag = new ListNode<>(this);
        private final ListNode<Entry> ofAll = new ListNode<>(this);
        private @Nullable ListNode<Entry> age;
        private long expiresAt;

        private Entry(Message message, MatchQueue queue) {
            this.message = message;
            this.queue = queue;
        }

        private ListNode<Entry> node(int scope) {
            return scope == 0 ? exact : scope == 1 ? ofSender : scope == 2 ? ofTag : ofAll;
        }
    }

    UnexpectedMessages(MessengerOptions options, MatchIndex index, TimerQueue timers, MessengerCounters counters) {
        this.index = index;
        this.timers = timers;
        this.counters = counters;
        timeout = options.unexpectedTimeout().orElse(Duration.ZERO).toNanos();
        expiry = timers.newTimer(this::expire);
    }

    /** Returns what a message of some length counts against {@code maxUnexpectedBytes}. */
    static long charge(int length) {
        return (long) length + OVERHEAD;
    }

    void add(Message message) {
        counters.add(MessengerCounter.UNEXPECTED_BYTES, charge(message.length()));
        if (timeout > 0) {
            link(message, false);
            return;
        }
        if (newestUnsorted == null) {
            oldestUnsorted = message;
        } else {
            newestUnsorted.next = message;
        }
        newestUnsorted = message;
    }

    /** Any thread may ask this, as a hint. */
    boolean mayHaveAny() {
        return oldestUnsorted != null || sortedCount > 0;
    }

    void addFirst(Message message) {
        counters.add(MessengerCounter.UNEXPECTED_BYTES, charge(message.length()));
        link(message, true);
    }

    /** Removes the oldest message that fits a pattern. Returns null if there is none, or if the taker declines it. */
    @Nullable
    Message take(@Nullable String peer, long tag, Predicate<Message> taker) {
        Entry entry = findSorted(peer, tag);
        Message unsorted = oldestUnsorted;
        if (entry == null && unsorted != null) {
            if ((tag == unsorted.tag() || tag == MatchQueue.ANY_TAG)
                    && (peer == null || peer.equals(unsorted.sender()))) {
                if (!taker.test(unsorted)) {
                    return null;
                }
                removeOldestUnsorted(unsorted);
                counters.add(MessengerCounter.UNEXPECTED_BYTES, -charge(unsorted.length()));
                return unsorted;
            }
            sort();
            entry = findSorted(peer, tag);
        }
        if (entry == null || !taker.test(entry.message)) {
            return null;
        }
        remove(entry);
        return entry.message;
    }

    void remove(Entry entry) {
        for (int scope = 0; scope < MatchIndex.SCOPES; scope++) {
            entry.node(scope).unlink();
        }
        sortedCount--;
        if (entry.age != null) {
            entry.age.unlink();
        }
        counters.add(MessengerCounter.UNEXPECTED_BYTES, -charge(entry.message.length()));
        index.release(entry.queue);
    }

    /** Returns a peer's messages, oldest first. */
    List<Entry> from(String peer) {
        sort();
        MatchQueue queue = index.find(peer, MatchQueue.ANY_TAG);
        return queue == null ? List.of() : queue.messages.toList();
    }

    private void sort() {
        for (Message message = oldestUnsorted; message != null; message = oldestUnsorted) {
            removeOldestUnsorted(message);
            link(message, false);
        }
    }

    private void removeOldestUnsorted(Message message) {
        oldestUnsorted = message.next;
        message.next = null;
        if (oldestUnsorted == null) {
            newestUnsorted = null;
        }
    }

    private void link(Message message, boolean atFront) {
        MatchQueue queue = index.acquire(message.sender(), message.tag());
        Entry entry = new Entry(message, queue);
        for (int scope = 0; scope < MatchIndex.SCOPES; scope++) {
            if (atFront) {
                queue.scopes[scope].messages.addFirst(entry.node(scope));
            } else {
                queue.scopes[scope].messages.addLast(entry.node(scope));
            }
        }
        sortedCount++;
        if (timeout > 0) {
            startAgeing(entry);
        }
    }

    private @Nullable Entry findSorted(@Nullable String peer, long tag) {
        MatchQueue queue = sortedCount == 0 ? null : index.find(peer, tag);
        return queue == null ? null : queue.messages.first();
    }

    void countSubscriptions(int tag, int change) {
        subscriptions.merge(tag, change, (count, added) -> count + added == 0 ? null : count + added);
    }

    private void startAgeing(Entry entry) {
        entry.age = new ListNode<>(entry);
        entry.expiresAt = timers.now() + timeout;
        byAge.addLast(entry.age);
        expiry.at(entry.expiresAt);
    }

    private void expire() {
        int left = EXPIRIES_PER_TURN;
        for (Entry entry = byAge.first(); entry != null; entry = byAge.first()) {
            if (entry.expiresAt - timers.now() > 0 || left-- == 0) {
                expiry.at(entry.expiresAt);
                return;
            }
            if (subscriptions.containsKey(entry.message.tag())) {
                Objects.requireNonNull(entry.age).unlink();
                startAgeing(entry);
            } else {
                remove(entry);
                counters.add(MessengerCounter.MESSAGES_EXPIRED, 1);
            }
        }
    }
}
