package org.jdapl.tests.support;

import static org.jdapl.dat.CompletionStatus.FLUSHED;
import static org.jdapl.dat.EventType.COMPLETION;
import static org.jdapl.dat.EventType.SOFTWARE;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.fail;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.Operation;

/** Takes events from a dispatcher and checks them. */
public final class Events {
    private Events() {}

    /** Waits for the next event, whatever it is. */
    public static Event next(EventDispatcher dispatcher) {
        long start = System.nanoTime();
        Event event = await(dispatcher, TIMEOUT)
                .orElseThrow(() -> new AssertionError("no event came in " + TIMEOUT.toSeconds() + " s"));
        // The last poll of a wait that times out would hide a lost wake-up.
        assertTrue(System.nanoTime() - start < TIMEOUT.toNanos(), "only the timeout ended the wait for an event");
        return event;
    }

    /** Waits for the next event, which must have one of the types. */
    public static Event expect(EventDispatcher dispatcher, EventType... types) {
        Event event = next(dispatcher);
        assertType(event, types);
        return event;
    }

    /** Waits for software events with these cookies, in order. */
    public static void expectSoftware(EventDispatcher dispatcher, long... cookies) {
        for (long cookie : cookies) {
            assertEquals(expect(dispatcher, SOFTWARE).cookie(), cookie);
        }
    }

    /** Watches a dispatcher for a while, in which nothing may come. {@link Marker} shows that nothing is on its way. */
    public static void expectNone(EventDispatcher dispatcher, Duration pause) {
        await(dispatcher, pause).ifPresent(event -> fail("unexpected " + describe(event)));
    }

    /** Takes the events that are queued now. */
    public static List<Event> drain(EventDispatcher dispatcher) {
        List<Event> events = new ArrayList<>();
        for (Optional<Event> event = dispatcher.poll(); event.isPresent(); event = dispatcher.poll()) {
            events.add(event.get());
        }
        return events;
    }

    public static void assertEmpty(EventDispatcher dispatcher) {
        assertEquals(drain(dispatcher).stream().map(Events::describe).toList().toString(), "[]", "queued events");
    }

    public static void assertType(Event event, EventType... types) {
        if (!Arrays.asList(types).contains(event.type())) {
            fail("expected " + Arrays.toString(types) + " but got " + describe(event));
        }
    }

    public static void assertCompletion(
            Event event, Operation operation, long cookie, CompletionStatus status, long length) {
        assertType(event, COMPLETION);
        if (event.operation() != operation
                || event.cookie() != cookie
                || event.status() != status
                || event.length() != length) {
            fail("expected " + describe(operation, cookie, status, length) + " but got " + describe(event));
        }
    }

    /** Asserts that among some completions, those of one operation are flushed and have these cookies, in order. */
    public static void assertFlushed(List<Event> completions, Operation operation, long... cookies) {
        assertEquals(
                completions.stream()
                        .filter(event -> event.operation() == operation)
                        .map(Events::describe)
                        .toList()
                        .toString(),
                Arrays.stream(cookies)
                        .mapToObj(cookie -> describe(operation, cookie, FLUSHED, 0))
                        .toList()
                        .toString());
    }

    private static String describe(Event event) {
        return event.type() == COMPLETION
                ? describe(event.operation(), event.cookie(), event.status(), event.length())
                : event.type() + " (" + event.reason() + ")";
    }

    private static String describe(Operation operation, long cookie, CompletionStatus status, long length) {
        return operation + " " + cookie + " " + status + " of " + length + " bytes";
    }

    private static Optional<Event> await(EventDispatcher dispatcher, Duration timeout) {
        try {
            return dispatcher.await(timeout);
        } catch (InterruptedException e) {
            throw new AssertionError("interrupted while waiting for an event", e);
        }
    }
}
