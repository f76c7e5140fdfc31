package org.jdapl.messaging;

import java.util.ArrayDeque;
import java.util.Queue;

/** A messenger's sends to itself, which are copies under the same rules as any other's. */
final class Loopback implements Mailbox.Source {
    private final Engine engine;
    private final Peer self;
    private final Queue<Outgoing> queue = new ArrayDeque<>();

    Loopback(Engine engine, Peer self) {
        this.engine = engine;
        this.self = self;
    }

    void send(Outgoing message) {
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
            Outgoing message = queue.element();
            Mailbox.Want want = new Mailbox.Want(self, message.tag, message.length);
            int limit = engine.options.maxMessageSize();
            if (message.length <= limit && !engine.mailbox.admits(want)) {
                engine.mailbox.await(this, want);
                return;
            }
            byte[] bytes = message.length <= limit ? Mailbox.tryAllocate(message.length) : null;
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
                Mailbox.Ticket ticket = engine.mailbox.admit(want);
                if (ticket == null) {
                    continue;
                }
                engine.mailbox.deliver(ticket, bytes);
            }
            engine.finish(queue.remove(), bytes == null ? self.tooLarge(message.length, limit) : null);
        }
    }
}
