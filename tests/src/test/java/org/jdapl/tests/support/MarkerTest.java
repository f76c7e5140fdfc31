package org.jdapl.tests.support;

import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import org.jdapl.dat.Operation;
import org.testng.annotations.Test;

/** Shows that the marker finds an event that the pause before it has missed. */
public final class MarkerTest {
    private static final String ENTRY = "ofa-v2-scif0-m";

    @Test
    public void eventThatComesAfterThePauseIsFound() {
        try (TestEndpoint local = TestEndpoint.open(ENTRY);
                TestEndpoint remote = TestEndpoint.open(ENTRY)) {
            local.connect(remote);
            local.receive(8, 1);
            Marker.assertComesFirst(local, remote);

            String report = expectThrows(AssertionError.class, () -> Marker.assertComesFirst(local, lateSender(remote)))
                    .getMessage();

            assertTrue(report.contains("RECEIVE 1 SUCCESS"), report);
        }
    }

    /** Returns a peer that sends only when it is first asked for its part in a marker. */
    private static Peer lateSender(TestEndpoint testEndpoint) {
        return new Peer() {
            private boolean sent;

            @Override
            public <T> T ask(Query<T> query) {
                if (!sent) {
                    sent = true;
                    testEndpoint.send(8, 2);
                    testEndpoint.expectSuccess(Operation.SEND, 2, 8);
                }
                return Peer.of(testEndpoint).ask(query);
            }

            @Override
            public void close() {}
        };
    }
}
