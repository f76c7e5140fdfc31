package org.jdapl.tools.dtestsrq;

import java.time.Duration;
import java.util.Optional;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.tools.common.Connections;
import org.jdapl.tools.common.Failure;
import org.jdapl.tools.common.Meeting;

/** Waits for events, up to the timeout: with datagrams, and on some providers, only silence shows a peer's death. */
final class Waiter implements Connections.Wait {
    private final EventDispatcher connections;
    private final Duration timeout;

    Waiter(EventDispatcher connections, Duration timeout) {
        this.connections = connections;
        this.timeout = timeout;
    }

    @Override
    public Event next(EventDispatcher dispatcher) throws InterruptedException {
        return dispatcher.await(timeout).orElseThrow(this::silence);
    }

    /** Returns the next completion, which is a success. */
    Event nextCompletion(EventDispatcher dispatcher) throws InterruptedException {
        long start = System.nanoTime();
        while (true) {
            // The end of a connection flushes no shared receive. Its completions precede it, hence this order.
            boolean ended = connections.size() > 0;
            Optional<Event> completion = dispatcher.await(Meeting.TICK);
            if (completion.isPresent()) {
                return successful(completion.get());
            }
            if (ended) {
                throw Failure.endedEarly(next(connections));
            }
            if (System.nanoTime() - start > timeout.toNanos()) {
                throw silence();
            }
        }
    }

    private Event successful(Event completion) throws InterruptedException {
        if (completion.status() == CompletionStatus.SUCCESS) {
            return completion;
        }
        if (completion.status() == CompletionStatus.FLUSHED) {
            Optional<Event> end = connections.await(Meeting.TICK);
            if (end.isPresent()) {
                throw Failure.endedEarly(end.get());
            }
        }
        throw Failure.of(completion);
    }

    private Failure silence() {
        return new Failure("the peer has been silent for " + timeout.toSeconds()
                + " s (--timeout); it has died or has other flags, or a datagram was lost");
    }
}
