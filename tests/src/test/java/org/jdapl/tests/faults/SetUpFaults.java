package org.jdapl.tests.faults;

import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.dat.ServiceType;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Entries;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.TestScale;
import org.testng.annotations.Test;

/** A peer that floods a connection manager, or that stops in the middle of many set-ups and stays stopped. */
public final class SetUpFaults extends FaultCase {
    /** More than the send queue of ucm and mcm holds. */
    private static final int ATTEMPTS = 600;

    /** The flood, in the peer's process. */
    private static Background<Void> flood;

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
            assertTrue(
                    reason.contains(address.isFabric() ? "has not replied with its adapter's address" : "TCP port"),
                    reason);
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

    @Test(dataProvider = "sharedMemory")
    public void aFloodThatNeverEndsHoldsUpNoConnectOrTimeout(String entry) {
        PeerProcess flooder = PeerProcess.start(entry, Map.of());
        try (TestEndpoint server = TestEndpoint.open(entry)) {
            String address = server.adapter().address().toString();
            long qualifier = server.listen(server.newDispatcher(1)).qualifier();
            flooder.run(remote -> {
                Runnable round = floodRound(remote, Entries.kindOf(entry), IaAddress.of(address), qualifier);
                round.run();
                flood = Background.run(() -> {
                    while (true) {
                        round.run();
                    }
                });
            });
            TestEndpoint other = newTestEndpoint(entry, "local");
            Duration timeout = Duration.ofMillis(20);
            long latest = 0;
            for (int i = 0; i < TestScale.of(3, 10, 100); i++) {
                assertWorks(other, server);
                PublicServicePoint silent = other.listen(other.newDispatcher(1));
                Endpoint caller = server.useDepth(1);
                long start = System.nanoTime();
                caller.connect(other.adapter().address(), silent.qualifier(), timeout);
                server.expect(EventType.TIMED_OUT);
                latest = Math.max(latest, System.nanoTime() - start - timeout.toNanos());
            }
            flooder.run(remote -> {
                if (flood.isDone()) {
                    flood.result();
                }
            });
            figure(entry, "ms by which a timeout was late in a flood", latest / 1_000_000);
        } finally {
            flooder.kill();
        }
    }

    /** Returns a burst of what the adapter's CM must read: silent sockets, garbage, or requests that it refuses. */
    private static Runnable floodRound(TestEndpoint flooder, String kind, IaAddress address, long qualifier) {
        if (kind.equals("scm")) {
            return () -> {
                try (Socket socket = new Socket(address.host(), (int) qualifier + 1000)) {
                    // A reset leaves no port of this host in TIME_WAIT.
                    socket.setSoLinger(true, 0);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            };
        }
        if (kind.equals("ucm")) {
            // Only ucm has the Q_Key of datagram endpoints.
            Endpoint sender = flooder.useEndpoint(options -> options.serviceType(ServiceType.DATAGRAM));
            AddressHandle target = flooder.zone().createAddressHandle(address);
            return () -> {
                sender.postSendTo(target, flooder.memory(), 0, 200, 0);
                flooder.expect(EventType.COMPLETION);
            };
        }
        return () -> {
            try (Endpoint caller = flooder.zone().createEndpoint(flooder.events())) {
                caller.connect(address, qualifier, TIMEOUT);
            }
            flooder.events().poll(event -> {}, 16);
        };
    }
}
