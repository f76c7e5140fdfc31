package org.jdapl.messaging;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Matches messages with receives by tag and sender, in constant time. */
final class TagMatcher {
    static final byte[] NO_BYTES = {};

    final UnexpectedMessages unexpected;
    final Admissions admissions;

    private final MatchIndex index = new MatchIndex();
    private final MessengerCounters counters;
    private long posts;
    private int posted;

    TagMatcher(MessengerOptions options, TimerQueue timers, MessengerCounters counters) {
        this.counters = counters;
        unexpected = new UnexpectedMessages(options, index, timers, counters);
        admissions = new Admissions(options, index, timers, counters);
    }

    /** Completes a receive with an unexpected message, or else posts it and returns true. */
    boolean post(PostedReceive receive) {
        // A receive that is cancelled just now leaves the message in its place.
        if (take(receive.peer, receive.tag, receive::succeed) != null || receive.isDecided()) {
            return false;
        }
        MatchQueue queue = index.acquire(receive.peer, receive.tag);
        receive.queue = queue;
        receive.order = posts++;
        queue.receives.addLast(receive.node);
        count(queue, 1);
        admissions.offer(queue);
        return true;
    }

    /** Removes the oldest unexpected message that fits a pattern. Returns null if there is none. */
    @Nullable
    Message take(@Nullable String peer, long tag) {
        return take(peer, tag, message -> true);
    }

    private @Nullable Message take(@Nullable String peer, long tag, Predicate<Message> taker) {
        Message message = unexpected.take(peer, tag, taker);
        if (message != null) {
            admissions.onTaken(peer, tag, message);
        }
        return message;
    }

    /** Delivers a whole message that has no reservation, unless it has to wait. */
    boolean tryDeliver(Message message) {
        if (!tryMatch(message)) {
            if (!admissions.hasRoomFor(message.length())) {
                return false;
            }
            keep(message);
        }
        counters.add(MessengerCounter.MESSAGES_RECEIVED, 1);
        return true;
    }

    /** Removes a receive that the application has cancelled, if it is still posted. */
    void withdraw(PostedReceive receive) {
        remove(receive, true);
    }

    /** Delivers a message that has been admitted and is whole. */
    void deliver(Arrival arrival, Message message) {
        counters.add(MessengerCounter.MESSAGES_RECEIVED, 1);
        admissions.release(arrival);
        if (!tryMatch(message)) {
            keep(message);
        }
        admissions.end(arrival);
    }

    /** Takes back messages that no handler has seen. They go ahead of the unexpected ones. */
    void putBack(List<Message> messages) {
        Deque<Message> unmatched = new ArrayDeque<>();
        for (Message message : messages) {
            if (!tryMatch(message)) {
                unmatched.push(message);
            }
        }
        unmatched.forEach(unexpected::addFirst);
    }

    void discard(String peer) {
        unexpected.from(peer).forEach(unexpected::remove);
    }

    /** Gives the unexpected messages of one messenger its new name, and matches them again. */
    void rename(String oldName, long incarnation, String newName) {
        for (UnexpectedMessages.Entry entry : unexpected.from(oldName)) {
            if (entry.message.senderIncarnation() == incarnation) {
                Message renamed = entry.message.withSender(newName);
                unexpected.remove(entry);
                if (!tryMatch(renamed)) {
                    keep(renamed);
                }
            }
        }
    }

    /** Tells whether a receive names a peer. */
    boolean awaits(String peer) {
        MatchQueue queue = index.find(peer, MatchQueue.ANY_TAG);
        return queue != null && queue.namedReceives > 0;
    }

    /** Tells whether a receive for exactly this tag would take a message from a peer. */
    boolean wants(String peer, int tag) {
        return Stream.of(index.find(peer, tag), index.find(null, tag))
                .anyMatch(queue -> queue != null && queue.hasUnclaimedReceive());
    }

    /** Fails the receives that name a peer. */
    void fail(String peer, MessagingException cause) {
        MatchQueue anyTag = index.find(peer, MatchQueue.ANY_TAG);
        if (anyTag != null && anyTag.namedReceives > 0) {
            List<MatchQueue> queues = anyTag.narrower().toList();
            queues.add(anyTag);
            fail(queues, cause);
        }
    }

    void failAll(MessagingException cause) {
        fail(index.all(), cause);
    }

    private void keep(Message message) {
        message.waitsBefore = admissions.waits();
        unexpected.add(message);
    }

    private void fail(List<MatchQueue> queues, MessagingException cause) {
        queues.stream()
                .flatMap(queue -> queue.receives.toList().stream())
                .sorted(Comparator.comparingLong(receive -> receive.order))
                .forEachOrdered(receive -> {
                    remove(receive, false);
                    receive.fail(cause);
                });
    }

    /** Completes the oldest receive that a message fits, if there is one. */
    private boolean tryMatch(Message message) {
        if (posted == 0) {
            return false;
        }
        MatchQueue queue = index.acquire(message.sender(), message.tag());
        boolean matched = tryMatch(message, queue);
        index.release(queue);
        return matched;
    }

    private boolean tryMatch(Message message, MatchQueue queue) {
        while (true) {
            PostedReceive oldest = null;
            for (MatchQueue scope : queue.scopes) {
                PostedReceive first = scope.receives.first();
                if (first != null && (oldest == null || first.order < oldest.order)) {
                    oldest = first;
                }
            }
            if (oldest == null) {
                return false;
            }
            boolean taken = oldest.succeed(message);
            remove(oldest, !taken);
            if (taken) {
                return true;
            }
        }
    }

    private void remove(PostedReceive receive, boolean cancelled) {
        MatchQueue queue = receive.queue;
        if (queue != null) {
            receive.queue = null;
            receive.node.unlink();
            count(queue, -1);
            admissions.onReceiveRemoved(queue, cancelled);
            index.release(queue);
        }
    }

    private void count(MatchQueue queue, int change) {
        posted += change;
        queue.receiveCount += change;
        if (queue.pattern.peer != null) {
            (queue.scopes.length == 0 ? queue : queue.scopes[MatchIndex.SENDER_SCOPE]).namedReceives += change;
        }
    }
}
