package org.jdapl.tools.dtest.ext;

import java.time.Duration;
import java.util.Optional;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.Operation;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.Text;
import org.jdapl.tools.pair.OutOfBandSync;

/** Waits for checked events, for a limited time and only while the peer lives. */
final class DtestxWaits {
    static final Duration LIMIT = Duration.ofSeconds(30);

    private final DtestxResources resources;
    private final Runnable requirePeer;
    private final DtestxReport report;

    DtestxWaits(DtestxResources resources, Runnable requirePeer, DtestxReport report) {
        this.resources = resources;
        this.requirePeer = requirePeer;
        this.report = report;
    }

    Event connectionEvent() throws InterruptedException {
        Event event = next(resources.connections, "a connection event");
        report.trace("Got " + Text.describe(event));
        return event;
    }

    Event connectionEvent(EventType expected) throws InterruptedException {
        Event event = connectionEvent();
        if (event.type() != expected) {
            throw new CommandException("expected " + expected + ", but got " + Text.describe(event));
        }
        return event;
    }

    /** Lets time pass, and fails if the connection ends meanwhile. */
    void stayConnected(Duration time) throws InterruptedException {
        Optional<Event> end = resources.connections.await(time);
        if (end.isPresent()) {
            throw CommandException.endedEarly(end.get());
        }
    }

    Event request(Operation operation, long length) throws InterruptedException {
        return completion(resources.requests, operation, length);
    }

    Event receive(Operation operation, long length) throws InterruptedException {
        return completion(resources.receives, operation, length);
    }

    private Event completion(EventDispatcher dispatcher, Operation operation, long length) throws InterruptedException {
        Event event = next(dispatcher, "a " + operation);
        if (event.status() == CompletionStatus.FLUSHED) {
            throw CommandException.endedEarly(connectionEvent());
        }
        if (event.status() != CompletionStatus.SUCCESS) {
            throw CommandException.of(event);
        }
        if (event.operation() != operation || event.length() != length) {
            throw new CommandException("expected a " + operation + " of " + length + " bytes, but got a "
                    + event.operation() + " of " + event.length() + "; do both sides have the same flags?");
        }
        report.trace(operation + " completed, " + length + " bytes");
        return event;
    }

    private Event next(EventDispatcher dispatcher, String what) throws InterruptedException {
        long start = System.nanoTime();
        while (true) {
            Optional<Event> event = dispatcher.await(OutOfBandSync.TICK);
            if (event.isPresent()) {
                return event.get();
            }
            requirePeer.run();
            if (System.nanoTime() - start > LIMIT.toNanos()) {
                throw new CommandException("waited " + LIMIT.toSeconds() + " s in vain for " + what);
            }
        }
    }
}
