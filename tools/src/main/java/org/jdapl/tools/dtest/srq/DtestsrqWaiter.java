package org.jdapl.tools.dtest.srq;

import java.time.Duration;
import java.util.Optional;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.dtest.common.ConnectionSet;
import org.jdapl.tools.pair.OutOfBandSync;

/** Waits for events, up to the timeout: with datagrams, and on some providers, only silence shows a peer's death. */
final class DtestsrqWaiter implements ConnectionSet.Wait {
    private final EventDispatcher connections;
    private final Duration timeout;

    DtestsrqWaiter(EventDispatcher connections, Duration timeout) {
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
            Optional<Event> completion = dispatcher.await(OutOfBandSync.TICK);
            if (completion.isPresent()) {
                return successful(completion.get());
            }
            if (ended) {
                throw CommandException.endedEarly(next(connections));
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
            Optional<Event> end = connections.await(OutOfBandSync.TICK);
            if (end.isPresent()) {
                throw CommandException.endedEarly(end.get());
            }
        }
        throw CommandException.of(completion);
    }

    private CommandException silence() {
        return new CommandException("the peer has been silent for " + timeout.toSeconds()
                + " s (--timeout); it has died or has other flags, or a datagram was lost");
    }
}
