package org.jdapl.messaging;

import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Sends whose outcome is known. Their futures complete in order, once the device no longer reads their buffers. */
final class SendCompletions {
    private final MessengerCounters counters;
    private final Queue<PendingSend> finished = new ArrayDeque<>();

    SendCompletions(MessengerCounters counters) {
        this.counters = counters;
    }

    void add(PendingSend message, @Nullable MessagingException failure) {
        message.failure = failure;
        finished.add(message);
    }

    boolean isDue(long datagramsCompleted) {
        return !finished.isEmpty() && finished.element().sendsNeeded <= datagramsCompleted;
    }

    /** Completes the sends that depend on no more than the transport's first {@code datagramsCompleted} datagrams. */
    void completeUpTo(long datagramsCompleted) {
        while (isDue(datagramsCompleted)) {
            PendingSend message = finished.remove();
            counters.add(MessengerCounter.MESSAGES_SENT, message.failure == null ? 1 : 0);
            message.finish(message.failure);
        }
    }
}
