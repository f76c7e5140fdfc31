package org.jdapl.messaging;

import java.util.ArrayDeque;
import java.util.Queue;

/** A messenger's sends to itself, which are copies under the same rules as any other's. */
final class Loopback implements TagMatcher.Source {
    private final MessengerLoop engine;
    private final Peer self;
    private final Queue<PendingSend> queue = new ArrayDeque<>();

    Loopback(MessengerLoop engine, Peer self) {
        this.engine = engine;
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
        engine.mailbox.forget(this);
        while (!queue.isEmpty()) {
            engine.finish(queue.remove(), cause);
        }
    }

    private void deliver() {
        while (!queue.isEmpty()) {
            PendingSend message = queue.element();
            TagMatcher.MatchRequest want = new TagMatcher.MatchRequest(self, message.tag, message.length);
            int limit = engine.options.maxMessageSize();
            if (message.length <= limit && !engine.mailbox.admits(want)) {
                engine.mailbox.await(this, want);
                return;
            }
            byte[] bytes = message.length <= limit ? TagMatcher.tryAllocate(message.length) : null;
            if (bytes == null) {
                engine.tally.add(MessengerCounter.MESSAGES_REFUSED, 1);
            } else if (!message.copyTo(bytes)) {
                engine.finish(
                        queue.remove(),
                        self.failure(
                                MessagingException.Reason.BROKEN,
                                "could not read a buffer of its message; was its file truncated?"));
                continue;
            } else {
                // A receive may have been cancelled since the look above.
                TagMatcher.Reservation ticket = engine.mailbox.admit(want);
                if (ticket == null) {
                    continue;
                }
                engine.mailbox.deliver(ticket, bytes);
            }
            engine.finish(queue.remove(), bytes == null ? self.tooLarge(message.length, limit) : null);
        }
    }
}
