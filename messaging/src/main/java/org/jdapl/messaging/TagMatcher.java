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

/** Matches messages with receives. A message is let in only if a receive wants it, or there is room among the unexpected ones. */
final class TagMatcher {
    static final byte[] NO_BYTES = {};

    /** What the objects around a message's bytes are charged as. */
    private static final int OVERHEAD = 128;

    private static final int LEAST_PURGE = 64;

    private final long capacity;
    private final MessengerCounters tally;
    private final Map<Integer, TagQueue> boxes = new HashMap<>();
    private final Map<Source, MatchRequest> blocked = new LinkedHashMap<>();
    private boolean changed;
    private int postsUntilPurge = LEAST_PURGE;

    /** A receive, from any peer if that is null. */
    record Receive(@Nullable String peer, int tag, CompletableFuture<Message> future) {
        boolean wants(Peer sender) {
            return peer == null || peer.equals(sender.name);
        }
    }

    /** A message that asks to come in. */
    record MatchRequest(Peer sender, int tag, int length) {
        long charge() {
            return (long) length + OVERHEAD;
        }
    }

    /** Leave to come in: a receive that is set aside for it, or else room. */
    record Reservation(MatchRequest want, @Nullable Receive receive) {}

    /** Where messages come from. */
    interface Source {
        /** Hears that a message which had to wait would now be let in. */
        void resume();
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Unexpected(MatchRequest want, byte[] bytes) {}

    /** What waits under one tag. */
    private record TagQueue(ArrayDeque<Receive> receives, ArrayDeque<Unexpected> messages) {
        boolean isEmpty() {
            return receives.isEmpty() && messages.isEmpty();
        }
    }

    TagMatcher(long capacity, MessengerCounters tally) {
        this.capacity = capacity;
        this.tally = tally;
    }

    /** Returns null if the heap has no room, which a peer must not be able to turn into this messenger's end. */
    static byte @Nullable [] tryAllocate(int length) {
        try {
            return new byte[length];
        } catch (OutOfMemoryError e) {
            return null;
        }
    }

    void post(Receive receive) {
        if (!serveFromUnexpected(receive)) {
            boxOf(receive.tag()).receives().add(receive);
            if (--postsUntilPurge == 0) {
                purge();
            }
        }
    }

    boolean admits(MatchRequest want) {
        return want.charge() <= capacity - tally.get(MessengerCounter.UNEXPECTED_BYTES)
                || findReceive(want, false) != null;
    }

    /** Returns null if the message has to wait. */
    @Nullable
    Reservation admit(MatchRequest want) {
        Receive receive = findReceive(want, true);
        if (receive == null) {
            if (!admits(want)) {
                return null;
            }
            tally.add(MessengerCounter.UNEXPECTED_BYTES, want.charge());
        }
        return new Reservation(want, receive);
    }

    void deliver(Reservation ticket, byte[] bytes) {
        MatchRequest want = ticket.want();
        tally.add(MessengerCounter.MESSAGES_RECEIVED, 1);
        Receive receive = ticket.receive();
        if (receive == null) {
            refund(want);
            receive = findReceive(want, true);
        }
        for (; receive != null; receive = findReceive(want, true)) {
            if (receive.future().complete(new Message(want.sender().name, want.tag(), bytes))) {
                return;
            }
        }
        // If its receive was cancelled meanwhile, this passes the cap, since the peer cannot take it back.
        tally.add(MessengerCounter.UNEXPECTED_BYTES, want.charge());
        boxOf(want.tag()).messages().add(new Unexpected(want, bytes));
    }

    void cancel(Reservation ticket) {
        Receive receive = ticket.receive();
        if (receive == null) {
            refund(ticket.want());
        } else if (!serveFromUnexpected(receive)) {
            boxOf(receive.tag()).receives().addFirst(receive);
        }
    }

    void discard(String peer) {
        for (TagQueue box : boxes.values()) {
            box.messages().removeIf(message -> {
                boolean fromPeer = message.want().sender().name.equals(peer);
                if (fromPeer) {
                    refund(message.want());
                }
                return fromPeer;
            });
        }
        purge();
    }

    void await(Source source, MatchRequest want) {
        blocked.put(source, want);
    }

    void forget(Source source) {
        blocked.remove(source);
    }

    boolean hasNews() {
        return changed && !blocked.isEmpty();
    }

    /** Lets blocked sources try again, from the one that has waited longest. */
    void resumeBlocked() {
        while (changed && !blocked.isEmpty()) {
            changed = false;
            for (Source source : List.copyOf(blocked.keySet())) {
                MatchRequest want = blocked.get(source);
                if (want != null && admits(want)) {
                    blocked.remove(source);
                    source.resume();
                }
            }
        }
        changed = false;
    }

    /** Has blocked sources tried again, since a peer's name has changed. */
    void rematch() {
        changed = true;
        for (TagQueue box : List.copyOf(boxes.values())) {
            List.copyOf(box.receives()).stream()
                    .filter(this::serveFromUnexpected)
                    .forEach(box.receives()::remove);
        }
    }

    /** Returns the peers that receives are waiting for. */
    Set<String> awaitedPeers() {
        return receives()
                .filter(receive -> receive.peer() != null && !receive.future().isDone())
                .map(Receive::peer)
                .collect(Collectors.toSet());
    }

    /** Fails the receives that name a peer, or all if that is null. */
    void fail(@Nullable String peer, MessagingException cause) {
        receives()
                .filter(receive -> peer == null || peer.equals(receive.peer()))
                .toList()
                .forEach(receive -> receive.future().completeExceptionally(cause));
        purge();
    }

    private Stream<Receive> receives() {
        return boxes.values().stream().flatMap(box -> box.receives().stream());
    }

    /** Tells whether the receive has ended. */
    private boolean serveFromUnexpected(Receive receive) {
        changed = true;
        TagQueue box = boxes.get(receive.tag());
        if (box != null) {
            for (Iterator<Unexpected> messages = box.messages().iterator(); messages.hasNext(); ) {
                Unexpected message = messages.next();
                if (receive.wants(message.want().sender())) {
                    if (receive.future()
                            .complete(new Message(message.want().sender().name, receive.tag(), message.bytes()))) {
                        messages.remove();
                        refund(message.want());
                        dropIfEmpty(receive.tag(), box);
                    }
                    break;
                }
            }
        }
        return receive.future().isDone();
    }

    private @Nullable Receive findReceive(MatchRequest want, boolean take) {
        TagQueue box = boxes.get(want.tag());
        if (box == null) {
            return null;
        }
        for (Iterator<Receive> receives = box.receives().iterator(); receives.hasNext(); ) {
            Receive receive = receives.next();
            if (receive.future().isDone()) {
                receives.remove();
            } else if (receive.wants(want.sender())) {
                if (take) {
                    receives.remove();
                    dropIfEmpty(want.tag(), box);
                }
                return receive;
            }
        }
        dropIfEmpty(want.tag(), box);
        return null;
    }

    /** Drops receives that were cancelled, seldom enough that it costs each post a constant. */
    private void purge() {
        boxes.values()
                .forEach(box ->
                        box.receives().removeIf(receive -> receive.future().isDone()));
        boxes.values().removeIf(TagQueue::isEmpty);
        postsUntilPurge = LEAST_PURGE + boxes.size() + (int) receives().count();
    }

    private void refund(MatchRequest want) {
        tally.add(MessengerCounter.UNEXPECTED_BYTES, -want.charge());
        changed = true;
    }

    private TagQueue boxOf(int tag) {
        return boxes.computeIfAbsent(tag, unused -> new TagQueue(new ArrayDeque<>(1), new ArrayDeque<>(1)));
    }

    private void dropIfEmpty(int tag, TagQueue box) {
        if (box.isEmpty()) {
            boxes.remove(tag);
        }
    }
}
