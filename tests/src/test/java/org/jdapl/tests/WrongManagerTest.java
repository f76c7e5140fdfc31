package org.jdapl.tests;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.time.Duration;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** A client and a listener on {@code scif0} that use different connection managers. */
public final class WrongManagerTest {
    private static final String SCM = "ofa-v2-scif0";
    private static final String UCM = "ofa-v2-scif0-u";
    private static final String MCM = "ofa-v2-scif0-m";
    private static final IaAddress LOCALHOST = IaAddress.of("127.0.0.1");

    @DataProvider
    public static Object[][] pairs() {
        return new Object[][] {
            {UCM, MCM, true, "does not use the UCM provider, but MCM"},
            {MCM, UCM, true, "does not use the MCM provider, but UCM"},
            {UCM, MCM, false, "has the form of the MCM provider's"},
            {MCM, UCM, false, "has the form of the UCM provider's"},
            {SCM, UCM, true, "does not use the SCM provider, but UCM"},
            {SCM, MCM, true, "does not use the SCM provider, but MCM"},
            {UCM, SCM, true, "TCP port for the SCM provider"},
            {MCM, SCM, false, "TCP port for the SCM provider"}
        };
    }

    @Test(dataProvider = "pairs")
    public void theClientIsToldWhileTheListenerExists(String client, String server, boolean byHost, String cause) {
        try (TestEndpoint caller = TestEndpoint.open(client);
                TestEndpoint listener = TestEndpoint.open(server)) {
            long qualifier = listener.servicePoint().qualifier();
            String reason =
                    refusal(caller, byHost ? LOCALHOST : listener.adapter().address(), qualifier);
            assertTrue(reason.contains(cause) && reason.contains("the same connection manager"), reason);
            assertEquals(listener.servicePoint().dispatcher().size(), 0);
        }
    }

    @Test
    public void withoutAnyListenerNoManagerIsBlamed() {
        try (TestEndpoint caller = TestEndpoint.open(SCM)) {
            long qualifier = caller.servicePoint().qualifier();
            caller.servicePoint().close();
            String reason = refusal(caller, LOCALHOST, qualifier);
            assertTrue(reason.contains("TCP port " + (qualifier + 1000) + " of 127.0.0.1 refused"), reason);
            assertFalse(reason.contains("connection manager"), reason);
        }
    }

    private static String refusal(TestEndpoint caller, IaAddress address, long qualifier) {
        caller.endpoint().connect(address, qualifier, Duration.ofSeconds(30));
        return caller.expect(EventType.NON_PEER_REJECTED).reason();
    }
}
