package org.jdapl.messaging;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import java.util.stream.Stream;

/** Matches messages with receives by tag and sender, in constant time. */
final class TagMatcher {
    static final byte[] NO_BYTES = {};

    final UnexpectedMessages unexpected;
    final Admissions admissions;

    private final MatchIndex index = new MatchIndex();
    private final MessengerCounters counters;
    private long posts;

    TagMatcher(MessengerOptions options, TimerQueue timers, MessengerCounters counters) {
        this.counters = counters;
        unexpected = new UnexpectedMessages(options, index, timers, counters);
        admissions = new Admissions(options, index, timers, counters);
    }

    /** Returns null if the heap has no room, so that a peer cannot stop this messenger by a large message. */
    static byte @Nullable [] tryAllocate(int length) {
        try {
            return new byte[length];
        } catch (OutOfMemoryError e) {
            return null;
        }
    }

    /** Completes a receive with an unexpected message, or else posts it and returns true. */
    boolean post(PostedReceive receive) {
        MatchQueue queue = index.acquire(receive.peer, receive.tag);
        UnexpectedMessages.Entry oldest = queue.messages.first();
        if (oldest != null) {
            if (receive.succeed(oldest.message)) {
                unexpected.remove(oldest);
            }
            index.release(queue);
            return false;
        }
        receive.queue = queue;
        receive.order = posts++;
        queue.receives.addLast(receive.node);
        count(queue, 1);
        admissions.offer(queue);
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
        if (!tryMatch(message, arrival.queue())) {
            unexpected.add(message, arrival.queue(), false);
        }
        admissions.end(arrival);
    }

    /** Takes back messages that no handler has seen. They go ahead of the unexpected ones. */
    void putBack(List<Message> messages) {
        List<Message> unmatched = new ArrayList<>();
        for (Message message : messages) {
            MatchQueue queue = index.acquire(message.sender(), message.tag());
            if (!tryMatch(message, queue)) {
                unmatched.add(message);
            }
            index.release(queue);
        }
        Collections.reverse(unmatched);
        for (Message message : unmatched) {
            MatchQueue queue = index.acquire(message.sender(), message.tag());
            unexpected.add(message, queue, true);
            index.release(queue);
        }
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
                MatchQueue queue = index.acquire(newName, renamed.tag());
                if (!tryMatch(renamed, queue)) {
                    unexpected.add(renamed, queue, false);
                }
                index.release(queue);
            }
        }
    }

    boolean mayResumeWaiting() {
        return admissions.mayResume();
    }

    void resumeWaiting() {
        admissions.resumeWaiting();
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

    private static void count(MatchQueue queue, int change) {
        queue.receiveCount += change;
        if (queue.pattern.peer != null) {
            (queue.scopes.length == 0 ? queue : queue.scopes[MatchIndex.SENDER_SCOPE]).namedReceives += change;
        }
    }
}
