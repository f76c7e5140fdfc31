package org.jdapl.tests.support;

import static org.jdapl.dat.EventType.ENDPOINT_BROKEN;
import static org.testng.Assert.assertFalse;

import org.jdapl.dat.Event;
import org.jdapl.dat.EventType;

/** Waits for asynchronous events. Adapters are shared, so this passes over late ones of earlier cases. */
public final class AsyncEvents {
    private AsyncEvents() {}

    /** Waits for the next event of a type. */
    public static Event expect(TestEndpoint testEndpoint, EventType type) {
        Event event;
        do {
            event = Events.next(testEndpoint.adapter().asyncDispatcher());
        } while (event.type() != type);
        return event;
    }

    /** Waits until the current endpoint is reported as broken, with a reason. */
    public static void expectBroken(TestEndpoint testEndpoint) {
        Event event;
        do {
            event = expect(testEndpoint, ENDPOINT_BROKEN);
        } while (!event.endpoint().equals(testEndpoint.endpoint()));
        assertFalse(event.reason().isBlank());
    }
}
