package org.jdapl.messaging;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Matches messages with receives by tag and sender. A message is admitted only if a posted receive matches it, or if
 * there is room for it among the unexpected messages.
 */
final class TagMatcher {
    static final byte[] NO_BYTES = {};

    /** The bytes that each unexpected message is charged for the objects that hold it. */
    private static final int OVERHEAD = 128;

    private static final int MIN_PURGE_INTERVAL = 64;

    private final long capacity;
    private final MessengerCounters counters;
    private final Map<Integer, TagQueue> queues = new HashMap<>();
    private final Map<Source, MatchRequest> blocked = new LinkedHashMap<>();
    private boolean changed;
    private int postsUntilPurge = MIN_PURGE_INTERVAL;

    /** A posted receive. If {@code peer} is null, any sender matches. */
    record Receive(@Nullable String peer, int tag, CompletableFuture<Message> future) {
        boolean matches(Peer sender) {
            return peer == null || peer.equals(sender.name);
        }
    }

    /** An incoming message that has yet to be admitted. */
    record MatchRequest(Peer sender, int tag, int length) {
        long charge() {
            return (long) length + OVERHEAD;
        }
    }

    /**
     * The admission of a message. It reserves a matching receive or, if {@code receive} is null, room among the
     * unexpected messages.
     */
    record Reservation(MatchRequest request, @Nullable Receive receive) {}

    /** A source of messages: a session, or the loopback. */
    interface Source {
        /** Called when a message that had to wait can now be admitted. */
        void resume();
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Unexpected(MatchRequest request, byte[] bytes) {}

    /** The posted receives and the unexpected messages of one tag. */
    private record TagQueue(ArrayDeque<Receive> receives, ArrayDeque<Unexpected> messages) {
        boolean isEmpty() {
            return receives.isEmpty() && messages.isEmpty();
        }
    }

    TagMatcher(long capacity, MessengerCounters counters) {
        this.capacity = capacity;
        this.counters = counters;
    }

    /**
     * Returns null if the heap has no room, so that a peer cannot stop this messenger by announcing a large message.
     */
    static byte @Nullable [] tryAllocate(int length) {
        try {
            return new byte[length];
        } catch (OutOfMemoryError e) {
            return null;
        }
    }

    void post(Receive receive) {
        if (!serveFromUnexpected(receive)) {
            queueOf(receive.tag()).receives().add(receive);
            if (--postsUntilPurge == 0) {
                purge();
            }
        }
    }

    boolean admits(MatchRequest request) {
        return request.charge() <= capacity - counters.get(MessengerCounter.UNEXPECTED_BYTES)
                || findReceive(request, false) != null;
    }

    /** Returns null if the message has to wait. */
    @Nullable
    Reservation admit(MatchRequest request) {
        Receive receive = findReceive(request, true);
        if (receive == null) {
            if (!admits(request)) {
                return null;
            }
            counters.add(MessengerCounter.UNEXPECTED_BYTES, request.charge());
        }
        return new Reservation(request, receive);
    }

    void deliver(Reservation reservation, byte[] bytes) {
        MatchRequest request = reservation.request();
        counters.add(MessengerCounter.MESSAGES_RECEIVED, 1);
        Receive receive = reservation.receive();
        if (receive == null) {
            refund(request);
            receive = findReceive(request, true);
        }
        for (; receive != null; receive = findReceive(request, true)) {
            if (receive.future().complete(new Message(request.sender().name, request.tag(), bytes))) {
                return;
            }
        }
        // If the reserved receive was cancelled, the message is kept even above the limit, because the peer cannot take
        // it back.
        counters.add(MessengerCounter.UNEXPECTED_BYTES, request.charge());
        queueOf(request.tag()).messages().add(new Unexpected(request, bytes));
    }

    void cancel(Reservation reservation) {
        Receive receive = reservation.receive();
        if (receive == null) {
            refund(reservation.request());
        } else if (!serveFromUnexpected(receive)) {
            queueOf(receive.tag()).receives().addFirst(receive);
        }
    }

    void discard(String peer) {
        for (TagQueue queue : queues.values()) {
            queue.messages().removeIf(message -> {
                boolean fromPeer = message.request().sender().name.equals(peer);
                if (fromPeer) {
                    refund(message.request());
                }
                return fromPeer;
            });
        }
        purge();
    }

    void await(Source source, MatchRequest request) {
        blocked.put(source, request);
    }

    void forget(Source source) {
        blocked.remove(source);
    }

    boolean mayResumeBlocked() {
        return changed && !blocked.isEmpty();
    }

    /**
     * Resumes the blocked sources whose messages can now be admitted, starting with the source that has waited longest.
     */
    void resumeBlocked() {
        while (changed && !blocked.isEmpty()) {
            changed = false;
            for (Source source : List.copyOf(blocked.keySet())) {
                MatchRequest request = blocked.get(source);
                if (request != null && admits(request)) {
                    blocked.remove(source);
                    source.resume();
                }
            }
        }
        changed = false;
    }

    /** Matches receives and blocked sources again, after a peer's name has changed. */
    void rematch() {
        changed = true;
        for (TagQueue queue : List.copyOf(queues.values())) {
            List.copyOf(queue.receives()).stream()
                    .filter(this::serveFromUnexpected)
                    .forEach(queue.receives()::remove);
        }
    }

    /** Returns the peers that receives are waiting for. */
    Set<String> awaitedPeers() {
        return receives()
                .filter(receive -> receive.peer() != null && !receive.future().isDone())
                .map(Receive::peer)
                .collect(Collectors.toSet());
    }

    /** Fails the receives that name a peer, or all receives if {@code peer} is null. */
    void fail(@Nullable String peer, MessagingException cause) {
        receives()
                .filter(receive -> peer == null || peer.equals(receive.peer()))
                .toList()
                .forEach(receive -> receive.future().completeExceptionally(cause));
        purge();
    }

    private Stream<Receive> receives() {
        return queues.values().stream().flatMap(queue -> queue.receives().stream());
    }

    /** Completes a receive with an unexpected message if one matches. Returns whether the receive is done. */
    private boolean serveFromUnexpected(Receive receive) {
        changed = true;
        TagQueue queue = queues.get(receive.tag());
        if (queue != null) {
            for (Iterator<Unexpected> messages = queue.messages().iterator(); messages.hasNext(); ) {
                Unexpected message = messages.next();
                if (receive.matches(message.request().sender())) {
                    if (receive.future()
                            .complete(new Message(message.request().sender().name, receive.tag(), message.bytes()))) {
                        messages.remove();
                        refund(message.request());
                        dropIfEmpty(receive.tag(), queue);
                    }
                    break;
                }
            }
        }
        return receive.future().isDone();
    }

    private @Nullable Receive findReceive(MatchRequest request, boolean take) {
        TagQueue queue = queues.get(request.tag());
        if (queue == null) {
            return null;
        }
        for (Iterator<Receive> receives = queue.receives().iterator(); receives.hasNext(); ) {
            Receive receive = receives.next();
            if (receive.future().isDone()) {
                receives.remove();
            } else if (receive.matches(request.sender())) {
                if (take) {
                    receives.remove();
                    dropIfEmpty(request.tag(), queue);
                }
                return receive;
            }
        }
        dropIfEmpty(request.tag(), queue);
        return null;
    }

    /** Drops cancelled receives. Posts trigger this rarely enough that its amortized cost is constant. */
    private void purge() {
        queues.values()
                .forEach(queue ->
                        queue.receives().removeIf(receive -> receive.future().isDone()));
        queues.values().removeIf(TagQueue::isEmpty);
        postsUntilPurge = MIN_PURGE_INTERVAL + queues.size() + (int) receives().count();
    }

    private void refund(MatchRequest request) {
        counters.add(MessengerCounter.UNEXPECTED_BYTES, -request.charge());
        changed = true;
    }

    private TagQueue queueOf(int tag) {
        return queues.computeIfAbsent(tag, unused -> new TagQueue(new ArrayDeque<>(1), new ArrayDeque<>(1)));
    }

    private void dropIfEmpty(int tag, TagQueue queue) {
        if (queue.isEmpty()) {
            queues.remove(tag);
        }
    }
}
