package org.jdapl.tests.faults;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.Operation;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.ReturnType;
import org.jdapl.registry.Dat;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Entries;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.TestScale;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.Test;

/** A peer that is killed at a random moment, or stopped for long. */
@Test(groups = Groups.SMOKE)
public final class PeerFaults extends FaultCase {
    private static final int LENGTH = 100_000;

    /**
     * Not every connection manager lets a client tell a dead listener from a slow one, so its timeout is all that is
     * promised.
     */
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);

    @Test(dataProvider = "entries")
    public void survivorLearnsOfAKillAndFlushesAll(String entry) {
        Random random = new Random(SEED);
        long slowest = 0;
        Set<String> moments = new TreeSet<>();
        int first = Math.floorMod(entry.hashCode(), 2);
        for (int round = first; round < first + TestScale.of(1, 4, 60); round++) {
            // With these settings, an accept towards a dead client is given up in seconds.
            try (TestEndpoint survivor =
                    SharedAdapters.newTestEndpoint(entry, "survivor", Map.of("dapl.ucm.retry", "6"))) {
                slowest = Math.max(slowest, kill(entry, survivor, round % 2 == 0, random, moments));
            }
        }
        figure(
                entry,
                "longest wait for the news of a kill",
                TimeUnit.NANOSECONDS.toMillis(slowest) + " ms, in the states " + moments);
        if (TestScale.CHOSEN == TestScale.SOAK && Dat.query(entry).supports(Capability.PEER_DEATH_DETECTION)) {
            assertTrue(slowest < TimeUnit.SECONDS.toNanos(1), slowest + " ns");
        }
    }

    @Test(dataProvider = "sharedMemory")
    public void peerThatIsStoppedLosesNothing(String entry) throws InterruptedException {
        int count = 12;
        try (TestEndpoint local = newTestEndpoint(entry, "local");
                PeerProcess peer = PeerProcess.shared(entry)) {
            local.useMemory(MemoryKind.ALLOCATED, (long) count * LENGTH);
            Contents.write(local.memory(), 0, (long) count * LENGTH, 1);
            local.connect(peer);
            peer.run(remote -> {
                remote.useMemory(MemoryKind.REGISTERED, (long) count * LENGTH);
                IntStream.range(0, count / 2)
                        .forEach(i -> remote.endpoint().postReceive(remote.memory(), 2L * i * LENGTH, LENGTH, i));
            });
            RemoteRegion target = peer.memory();
            IaAddress address = peer.address();
            long qualifier = peer.qualifier();
            peer.pause();
            for (int i = 0; i < count / 2; i++) {
                local.endpoint()
                        .postRdmaWrite(local.memory(), (2L * i + 1) * LENGTH, LENGTH, target, (2L * i + 1) * LENGTH, i);
                local.endpoint().postSend(local.memory(), 2L * i * LENGTH, LENGTH, i);
            }
            TestEndpoint client = local.sibling();
            client.endpoint().connect(address, qualifier, TIMEOUT);
            assertEquals(local.events().await(Duration.ofMillis(TestScale.of(500, 500, 30_000))), Optional.empty());
            peer.resume();
            peer.run(remote -> {
                IntStream.range(0, count / 2).forEach(i -> remote.expectSuccess(Operation.RECEIVE, i, LENGTH));
                Contents.assertHolds(remote.memory(), 0, (long) count * LENGTH, 1);
                remote.useDepth(1);
                remote.accept();
            });
            client.expect(EventType.ESTABLISHED);
            for (int i = 0; i < count / 2; i++) {
                local.expectSuccess(Operation.RDMA_WRITE, i, LENGTH);
                local.expectSuccess(Operation.SEND, i, LENGTH);
            }
        }
    }

    @Test(dataProvider = "sharedMemory")
    public void gracefulDisconnectFromAStoppedPeerEndsByItsOwnTimeout(String entry) {
        try (TestEndpoint local = newTestEndpoint(entry, "local");
                PeerProcess peer = PeerProcess.shared(entry)) {
            local.connect(peer);
            peer.pause();
            local.endpoint().disconnectGracefully(Duration.ofMillis(10));

            String reason = local.expect(EventType.DISCONNECTED).reason();
            assertTrue(reason.endsWith("had not confirmed the disconnect by the timeout"), reason);
            peer.resume();
            peer.run(remote -> remote.expectEnd(EventType.DISCONNECTED));
        }
    }

    /** Returns how long after the kill a connection that had been established ended. */
    private static long kill(String entry, TestEndpoint survivor, boolean listens, Random random, Set<String> moments) {
        PeerProcess peer = PeerProcess.start(entry, Map.of());
        try {
            long peersQualifier = peer.qualifier();
            String address = (listens ? survivor.adapter().address() : peer.address()).toString();
            long qualifier = listens ? survivor.servicePoint().qualifier() : peersQualifier;
            peer.run(
                    remote -> Background.call(() -> new Rounds(remote, !listens, address, qualifier).run(() -> false)));
            Rounds rounds = new Rounds(survivor, listens, address, qualifier);
            AtomicBoolean killed = new AtomicBoolean();
            Background<Void> thread = Background.call(() -> rounds.run(killed::get));
            until("a round has ended", () -> rounds.count.get() > 1 || thread.isDone());
            LockSupport.parkNanos(random.nextLong(rounds.lastNanos + 1));
            moments.add(String.valueOf(rounds.current.state()));
            long start = System.nanoTime();
            killed.set(true);
            peer.kill();
            thread.result();
            if (Entries.isProxied(entry)) {
                // The proxy holds the qualifier until it has noticed the death.
                until("the qualifier is free", () -> listensOn(peersQualifier, survivor));
            } else {
                assertTrue(listensOn(peersQualifier, survivor), "the dead peer's qualifier is still in use");
            }
            return rounds.timedOut ? 0 : Math.max(0, rounds.endedAt - start);
        } finally {
            peer.kill();
        }
    }

    private static boolean listensOn(long qualifier, TestEndpoint testEndpoint) {
        try {
            testEndpoint.adapter().createPublicServicePoint(qualifier, testEndpoint.events());
            return true;
        } catch (DatException e) {
            assertEquals(e.type(), ReturnType.CONN_QUAL_IN_USE, e.getMessage());
            return false;
        }
    }

    /**
     * Connects, transfers and disconnects, again and again, and checks that each operation of each connection completes
     * once.
     */
    private static final class Rounds {
        final AtomicInteger count = new AtomicInteger();
        volatile Endpoint current;
        volatile long lastNanos;
        volatile long endedAt;
        volatile boolean timedOut;

        private final TestEndpoint testEndpoint;
        private final boolean listens;
        private final IaAddress address;
        private final long qualifier;

        Rounds(TestEndpoint testEndpoint, boolean listens, String address, long qualifier) {
            this.testEndpoint = testEndpoint;
            this.listens = listens;
            this.address = IaAddress.of(address);
            this.qualifier = qualifier;
            testEndpoint.useMemory(MemoryKind.ALLOCATED, LENGTH);
            current = testEndpoint.endpoint();
        }

        Void run(BooleanSupplier over) throws InterruptedException {
            while (!over.getAsBoolean()) {
                long start = System.nanoTime();
                try (Endpoint endpoint = testEndpoint.zone().createEndpoint(testEndpoint.events())) {
                    current = endpoint;
                    if (begin(endpoint)) {
                        exchange(endpoint);
                        endedAt = System.nanoTime();
                        lastNanos = endedAt - start;
                        count.incrementAndGet();
                    }
                }
            }
            return null;
        }

        private boolean begin(Endpoint endpoint) throws InterruptedException {
            if (!listens) {
                endpoint.connect(address, qualifier, CONNECT_TIMEOUT);
                return true;
            }
            Optional<Event> request = testEndpoint.servicePoint().dispatcher().await(Waiting.QUIET);
            request.ifPresent(event -> event.request().accept(endpoint));
            return request.isPresent();
        }

        private void exchange(Endpoint endpoint) throws InterruptedException {
            CompletionTracker tracker = new CompletionTracker();
            timedOut = false;
            while (!tracker.hasEnded()) {
                tracker.post(cookie -> endpoint.tryPostReceive(testEndpoint.memory(), 0, LENGTH, cookie, DEFAULT));
                if (endpoint.state() == EndpointState.CONNECTED && !listens && tracker.successes() > 20) {
                    endpoint.disconnect();
                } else if (endpoint.state() == EndpointState.CONNECTED) {
                    tracker.post(cookie -> endpoint.tryPostSend(
                            testEndpoint.memory(), 0, 1 + cookie * 9973 % LENGTH, cookie, DEFAULT));
                }
                testEndpoint
                        .events()
                        .await(
                                event -> {
                                    timedOut |= event.type() == EventType.TIMED_OUT;
                                    tracker.onEvent(event);
                                },
                                16,
                                Duration.ofMillis(1));
            }
            tracker.assertAllCompleted(testEndpoint.events());
        }
    }
}
