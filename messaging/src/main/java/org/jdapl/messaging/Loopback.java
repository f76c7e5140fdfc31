package org.jdapl.messaging;

import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Delivers a messenger's sends to itself by copying them. The limits for messages from other peers apply here too. */
final class Loopback implements Arrival.Source {
    private final MessengerLoop loop;
    private final Peer self;
    private final Arrival arrival = new Arrival(this);
    private final Queue<PendingSend> queue = new ArrayDeque<>();

    Loopback(MessengerLoop loop) {
        this.loop = loop;
        self = new Peer(loop.openParams.name(), loop.contact);
    }

    void send(PendingSend message) {
        queue.add(message);
        if (queue.size() == 1) {
            resume();
        }
    }

    @Override
    public void resume() {
        Admissions admissions = loop.matcher.admissions;
        for (PendingSend message = queue.peek(); message != null; message = queue.peek()) {
            if (message.length <= loop.options.maxMessageSize()) {
                admissions.describe(arrival, self.name, message.tag, message.length);
                if (!admissions.admitWhole(arrival)) {
                    return;
                }
            }
            MessagingException failure = deliver(message);
            admissions.end(arrival);
            loop.sendCompletions.add(queue.remove(), failure);
        }
    }

    @Override
    public void onHeldBack(Arrival held) {
        loop.peers.reportHeldBack(self, held);
    }

    void fail(MessagingException cause) {
        loop.matcher.admissions.end(arrival);
        while (!queue.isEmpty()) {
            loop.sendCompletions.add(queue.remove(), cause);
        }
    }

    private @Nullable MessagingException deliver(PendingSend message) {
        int limit = loop.options.maxMessageSize();
        byte[] bytes = message.length <= limit ? PayloadPool.tryAllocate(message.length) : null;
        if (bytes == null) {
            loop.counters.add(MessengerCounter.MESSAGES_REFUSED, 1);
            return self.tooLarge(message.length, limit);
        }
        if (!message.copyTo(bytes)) {
            return message.readFailure();
        }
        loop.matcher.deliver(arrival, new Message(self.name, loop.openParams.incarnation(), message.tag, bytes, null));
        return null;
    }
}
