package org.jdapl.messaging;

import java.util.ArrayDeque;
import java.util.Queue;

/** Delivers a messenger's sends to itself by copying them. The limits for messages from other peers apply here too. */
final class Loopback implements TagMatcher.Source {
    private final TagMatcher matcher;
    private final SendCompletions completions;
    private final MessengerCounters counters;
    private final int maxMessageSize;
    private final Peer self;
    private final Queue<PendingSend> queue = new ArrayDeque<>();

    Loopback(
            TagMatcher matcher,
            SendCompletions completions,
            MessengerCounters counters,
            int maxMessageSize,
            Peer self) {
        this.matcher = matcher;
        this.completions = completions;
        this.counters = counters;
        this.maxMessageSize = maxMessageSize;
        this.self = self;
    }

    void send(PendingSend message) {
        queue.add(message);
        if (queue.size() == 1) {
            deliver();
        }
    }

    @Override
    public void resume() {
        deliver();
    }

    void fail(MessagingException cause) {
        matcher.forget(this);
        while (!queue.isEmpty()) {
            completions.add(queue.remove(), cause);
        }
    }

    private void deliver() {
        while (!queue.isEmpty()) {
            PendingSend message = queue.element();
            TagMatcher.MatchRequest request = new TagMatcher.MatchRequest(self, message.tag, message.length);
            if (message.length <= maxMessageSize && !matcher.admits(request)) {
                matcher.await(this, request);
                return;
            }
            byte[] bytes = message.length <= maxMessageSize ? TagMatcher.tryAllocate(message.length) : null;
            if (bytes == null) {
                counters.add(MessengerCounter.MESSAGES_REFUSED, 1);
            } else if (!message.copyTo(bytes)) {
                completions.add(queue.remove(), message.readFailure());
                continue;
            } else {
                // The matching receive may have been cancelled since the check above.
                TagMatcher.Reservation reservation = matcher.admit(request);
                if (reservation == null) {
                    continue;
                }
                matcher.deliver(reservation, bytes);
            }
            completions.add(queue.remove(), bytes == null ? self.tooLarge(message.length, maxMessageSize) : null);
        }
    }
}
