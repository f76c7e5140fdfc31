package org.jdapl.tests.faults;

import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertTrue;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Test;

/** A peer that stops in the middle of many connection set-ups, and stays stopped. */
public final class SetUpFaults extends FaultCase {
    /** More than the send queue of ucm and mcm holds. */
    private static final int ATTEMPTS = 600;

    @Test(dataProvider = "sharedMemory")
    public void aStoppedListenerHoldsUpNoOtherConnectAndNoClose(String entry) {
        PeerProcess stopped = PeerProcess.start(entry, Map.of());
        try (TestEndpoint client = TestEndpoint.open(entry)) {
            IaAddress address = stopped.address();
            long qualifier = stopped.qualifier();
            client.connect(stopped);
            stopped.pause();
            for (int i = 0; i < ATTEMPTS; i++) {
                client.useDepth(1).connect(address, qualifier, TIMEOUT.multipliedBy(10));
            }
            assertWorks(client, newTestEndpoint(entry, "remote"));

            TestEndpoint byHost = client.sibling();
            byHost.endpoint().connect(IaAddress.of("127.0.0.1"), qualifier, Duration.ofMillis(200));
            String reason = byHost.expect(EventType.TIMED_OUT).reason();
            assertTrue(reason.contains(address.isFabric() ? "has not given its address" : "TCP port"), reason);
        } finally {
            stopped.kill();
        }
    }

    @Test(dataProvider = "sharedMemory")
    public void aStoppedClientHoldsUpNoOtherAcceptAndNoClose(String entry) {
        PeerProcess stopped = PeerProcess.start(entry, Map.of());
        try (TestEndpoint server = TestEndpoint.open(entry)) {
            PublicServicePoint listener = server.listen(server.newDispatcher(ATTEMPTS));
            String address = server.adapter().address().toString();
            long qualifier = listener.qualifier();
            stopped.run(remote -> {
                for (int i = 0; i < ATTEMPTS; i++) {
                    remote.useDepth(1).connect(IaAddress.of(address), qualifier, TIMEOUT.multipliedBy(10));
                }
            });
            List<ConnectionRequest> requests = new ArrayList<>();
            while (requests.size() < ATTEMPTS) {
                requests.add(Events.expect(listener.dispatcher(), EventType.CONNECTION_REQUEST)
                        .request());
            }
            stopped.pause();
            requests.forEach(request -> request.accept(server.useDepth(1)));
            assertWorks(newTestEndpoint(entry, "local"), server);
        } finally {
            stopped.kill();
        }
    }
}
