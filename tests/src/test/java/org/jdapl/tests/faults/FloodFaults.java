package org.jdapl.tests.faults;

import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.NON_PEER_REJECTED;
import static org.jdapl.dat.EventType.TIMED_OUT;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EventType;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.tests.support.Cards;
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
    public void slowListenerGivesEachClientOneResult(String entry) {
        try (TestEndpoint local = newTestEndpoint(entry, "local");
                TestEndpoint remote = newTestEndpoint(entry, "remote")) {
            PublicServicePoint listener = remote.listen(remote.newDispatcher(CALLERS));
            Map<Endpoint, Boolean> hasLongTimeout = new HashMap<>();
            for (int i = 0; i < CALLERS; i++) {
                Endpoint client = local.useDepth(1);
                hasLongTimeout.put(client, i % 2 == 0);
                client.connect(
                        remote.adapter().address(),
                        listener.qualifier(),
                        i % 2 == 0 ? TIMEOUT.multipliedBy(2) : Duration.ofMillis(1 + i / 5));
            }
            // Each endpoint is closed at once, so a second event would name a freed endpoint.
            for (int i = 0; i < CALLERS / 2; i++) {
                Endpoint timedOut = Events.expect(local.events(), TIMED_OUT).endpoint();
                assertEquals(hasLongTimeout.remove(timedOut), Boolean.FALSE);
                timedOut.close();
            }

            Set<Endpoint> accepting = new HashSet<>();
            Set<Endpoint> established = new HashSet<>();
            // On iWARP a late accept gives a connection that ends at once.
            boolean iwarp = Cards.isIwarp(local.adapter().attributes());
            until(
                    () -> hasLongTimeout.size() + " callers and " + (CALLERS / 2 - established.size())
                            + " accepts are done",
                    () -> {
                        listener.dispatcher()
                                .poll(
                                        event -> {
                                            accepting.add(remote.useDepth(1));
                                            event.request().accept(remote.endpoint());
                                        },
                                        10);
                        local.events()
                                .poll(
                                        event -> {
                                            assertEquals(event.type(), ESTABLISHED, event.toString());
                                            assertEquals(hasLongTimeout.remove(event.endpoint()), Boolean.TRUE);
                                        },
                                        CALLERS);
                        remote.events()
                                .poll(
                                        event -> {
                                            assertTrue(
                                                    accepting.remove(event.endpoint())
                                                            || (iwarp && established.remove(event.endpoint())),
                                                    "a second result: " + event);
                                            if (event.type() == ESTABLISHED) {
                                                established.add(event.endpoint());
                                            } else {
                                                event.endpoint().close();
                                            }
                                        },
                                        CALLERS);
                        return hasLongTimeout.isEmpty()
                                && accepting.isEmpty()
                                && (!iwarp || established.size() <= CALLERS / 2);
                    });
            assertEquals(established.size(), CALLERS / 2);
            Marker.assertComesFirst(local, remote);
            Events.assertEmpty(remote.events());
        }
    }

    @Test(dataProvider = "entries")
    public void fullRequestQueueRejectsTheSurplusAndLivesOn(String entry) {
        int room = 10;
        try (TestEndpoint local = newTestEndpoint(entry, "local");
                TestEndpoint remote = newTestEndpoint(entry, "remote")) {
            PublicServicePoint listener = remote.listen(remote.newDispatcher(room));
            for (int i = 0; i < CALLERS; i++) {
                local.useDepth(1);
                local.startConnect(listener);
            }
            for (int i = room; i < CALLERS; i++) {
                Events.expect(local.events(), NON_PEER_REJECTED).endpoint().close();
            }
            for (int i = 0; i <= room; i++) {
                if (i == room) {
                    local.useDepth(1);
                    local.startConnect(listener);
                }
                Events.expect(listener.dispatcher(), EventType.CONNECTION_REQUEST)
                        .request()
                        .accept(remote.useDepth(1));
                Events.expect(local.events(), ESTABLISHED);
                remote.expect(ESTABLISHED);
            }
            Events.assertEmpty(listener.dispatcher());
        }
    }
}
