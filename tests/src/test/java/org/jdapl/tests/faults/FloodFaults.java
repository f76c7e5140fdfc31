package org.jdapl.tests.faults;

import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.EventType.TIMED_OUT;
import static org.jdapl.tests.support.Waiting.PATIENCE;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EventType;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Marker;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.TestScale;
import org.testng.annotations.Test;

/** Many connects at once. */
@Test(groups = Groups.SMOKE)
public final class FloodFaults extends FaultCase {
    private static final int CALLERS = TestScale.of(40, 1000, 1000);

    @Test(dataProvider = "entries")
    public void slowListenerGivesEachCallerOneResult(String entry) {
        try (TestEndpoint near = newSide(entry, "near");
                TestEndpoint far = newSide(entry, "far")) {
            PublicServicePoint listener = far.listen(far.newDispatcher(CALLERS));
            Map<Endpoint, Boolean> patient = new HashMap<>();
            for (int i = 0; i < CALLERS; i++) {
                Endpoint caller = near.useDepth(1);
                patient.put(caller, i % 2 == 0);
                caller.connect(
                        far.adapter().address(),
                        listener.qualifier(),
                        i % 2 == 0 ? PATIENCE.multipliedBy(2) : Duration.ofMillis(1 + i / 5));
            }
            // Each is closed at once, so a second event would name a freed endpoint.
            for (int i = 0; i < CALLERS / 2; i++) {
                Endpoint impatient = Events.expect(near.events(), TIMED_OUT).endpoint();
                assertEquals(patient.remove(impatient), Boolean.FALSE);
                impatient.close();
            }

            Set<Endpoint> accepting = new HashSet<>();
            AtomicInteger established = new AtomicInteger();
            until(
                    () -> patient.size() + " callers and " + (CALLERS / 2 - established.get()) + " accepts are done",
                    () -> {
                        listener.dispatcher()
                                .poll(
                                        event -> {
                                            accepting.add(far.useDepth(1));
                                            event.request().accept(far.endpoint());
                                        },
                                        10);
                        near.events()
                                .poll(
                                        event -> {
                                            assertEquals(event.type(), ESTABLISHED, event.toString());
                                            assertEquals(patient.remove(event.endpoint()), Boolean.TRUE);
                                        },
                                        CALLERS);
                        far.events()
                                .poll(
                                        event -> {
                                            assertTrue(accepting.remove(event.endpoint()), "a second result: " + event);
                                            if (event.type() == ESTABLISHED) {
                                                established.incrementAndGet();
                                            } else {
                                                event.endpoint().close();
                                            }
                                        },
                                        CALLERS);
                        return patient.isEmpty() && accepting.isEmpty();
                    });
            assertEquals(established.get(), CALLERS / 2);
            Marker.assertComesFirst(near, far);
            Events.assertEmpty(far.events());
        }
    }

    @Test(dataProvider = "entries")
    public void fullRequestQueueRejectsTheSurplusAndLivesOn(String entry) {
        int room = 10;
        try (TestEndpoint near = newSide(entry, "near");
                TestEndpoint far = newSide(entry, "far")) {
            PublicServicePoint listener = far.listen(far.newDispatcher(room));
            for (int i = 0; i < CALLERS; i++) {
                near.useDepth(1);
                near.dial(listener);
            }
            for (int i = room; i < CALLERS; i++) {
                Events.expect(near.events(), NON_PEER_REJECTED).endpoint().close();
            }
            for (int i = 0; i <= room; i++) {
                if (i == room) {
                    near.useDepth(1);
                    near.dial(listener);
                }
                Events.expect(listener.dispatcher(), EventType.CONNECTION_REQUEST)
                        .request()
                        .accept(far.useDepth(1));
                Events.expect(near.events(), ESTABLISHED);
                far.expect(ESTABLISHED);
            }
            Events.assertEmpty(listener.dispatcher());
        }
    }
}
