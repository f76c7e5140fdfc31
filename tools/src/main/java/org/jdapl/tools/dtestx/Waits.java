package org.jdapl.tools.dtestx;

import java.time.Duration;
import java.util.Optional;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.Operation;
import org.jdapl.tools.common.Failure;
import org.jdapl.tools.common.Meeting;
import org.jdapl.tools.common.Text;

/** Waits for checked events, for a limited time and only while the peer lives. */
final class Waits {
    static final Duration LIMIT = Duration.ofSeconds(30);

    private final Resources resources;
    private final Runnable requirePeer;
    private final Report report;

    Waits(Resources resources, Runnable requirePeer, Report report) {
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
            throw new Failure("expected " + expected + ", but got " + Text.describe(event));
        }
        return event;
    }

    /** Lets time pass, and fails if the connection ends meanwhile. */
    void stayConnected(Duration time) throws InterruptedException {
        Optional<Event> end = resources.connections.await(time);
        if (end.isPresent()) {
            throw Failure.endedEarly(end.get());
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
            throw Failure.endedEarly(connectionEvent());
        }
        if (event.status() != CompletionStatus.SUCCESS) {
            throw Failure.of(event);
        }
        if (event.operation() != operation || event.length() != length) {
            throw new Failure("expected a " + operation + " of " + length + " bytes, but got a " + event.operation()
                    + " of " + event.length() + "; do both sides have the same flags?");
        }
        report.trace(operation + " completed, " + length + " bytes");
        return event;
    }

    private Event next(EventDispatcher dispatcher, String what) throws InterruptedException {
        long start = System.nanoTime();
        while (true) {
            Optional<Event> event = dispatcher.await(Meeting.TICK);
            if (event.isPresent()) {
                return event.get();
            }
            requirePeer.run();
            if (System.nanoTime() - start > LIMIT.toNanos()) {
                throw new Failure("waited " + LIMIT.toSeconds() + " s in vain for " + what);
            }
        }
    }
}
