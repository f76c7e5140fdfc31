package org.jdapl.tests.faults;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.tests.support.Waiting.PATIENCE;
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

    /** A caller cannot tell a dead listener from a slow one on every handshake, so its timeout is all that is promised. */
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);

    @Test(dataProvider = "entries")
    public void survivorLearnsOfAKillAndFlushesAll(String entry) {
        Random random = new Random(SEED);
        long slowest = 0;
        Set<String> moments = new TreeSet<>();
        int first = Math.floorMod(entry.hashCode(), 2);
        for (int round = first; round < first + TestScale.of(1, 4, 60); round++) {
            // So that an accept towards a dead caller is given up in seconds.
            try (TestEndpoint survivor = SharedAdapters.newSide(entry, "survivor", Map.of("dapl.ucm.retry", "6"))) {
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
        try (TestEndpoint near = newSide(entry, "near");
                PeerProcess peer = PeerProcess.shared(entry)) {
            near.useMemory(MemoryKind.ALLOCATED, (long) count * LENGTH);
            Contents.write(near.memory(), 0, (long) count * LENGTH, 1);
            near.connect(peer);
            peer.run(side -> {
                side.useMemory(MemoryKind.REGISTERED, (long) count * LENGTH);
                IntStream.range(0, count / 2)
                        .forEach(i -> side.endpoint().postReceive(side.memory(), 2L * i * LENGTH, LENGTH, i));
            });
            RemoteRegion target = peer.memory();
            IaAddress address = peer.address();
            long qualifier = peer.qualifier();
            peer.pause();
            for (int i = 0; i < count / 2; i++) {
                near.endpoint()
                        .postRdmaWrite(near.memory(), (2L * i + 1) * LENGTH, LENGTH, target, (2L * i + 1) * LENGTH, i);
                near.endpoint().postSend(near.memory(), 2L * i * LENGTH, LENGTH, i);
            }
            TestEndpoint caller = near.sibling();
            caller.endpoint().connect(address, qualifier, PATIENCE);
            assertEquals(near.events().await(Duration.ofMillis(TestScale.of(500, 500, 30_000))), Optional.empty());
            peer.resume();
            peer.run(side -> {
                IntStream.range(0, count / 2).forEach(i -> side.expectSuccess(Operation.RECEIVE, i, LENGTH));
                Contents.assertHolds(side.memory(), 0, (long) count * LENGTH, 1);
                side.useDepth(1);
                side.accept();
            });
            caller.expect(EventType.ESTABLISHED);
            for (int i = 0; i < count / 2; i++) {
                near.expectSuccess(Operation.RDMA_WRITE, i, LENGTH);
                near.expectSuccess(Operation.SEND, i, LENGTH);
            }
        }
    }

    /** Returns how long after the kill a connection that had been established ended. */
    private static long kill(String entry, TestEndpoint survivor, boolean listens, Random random, Set<String> moments) {
        PeerProcess peer = PeerProcess.start(entry, Map.of());
        try {
            long peersQualifier = peer.qualifier();
            String address = (listens ? survivor.adapter().address() : peer.address()).toString();
            long qualifier = listens ? survivor.servicePoint().qualifier() : peersQualifier;
            peer.run(side -> Background.call(() -> new Rounds(side, !listens, address, qualifier).run(() -> false)));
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
                // The proxy holds it, until it has noticed the death.
                until("the qualifier is free", () -> listensOn(peersQualifier, survivor));
            } else {
                assertTrue(listensOn(peersQualifier, survivor), "the dead peer's qualifier is still in use");
            }
            return rounds.timedOut ? 0 : Math.max(0, rounds.endedAt - start);
        } finally {
            peer.kill();
        }
    }

    private static boolean listensOn(long qualifier, TestEndpoint side) {
        try {
            side.adapter().createPublicServicePoint(qualifier, side.events());
            return true;
        } catch (DatException e) {
            assertEquals(e.type(), ReturnType.CONN_QUAL_IN_USE, e.getMessage());
            return false;
        }
    }

    /** Connects, transfers and disconnects, again and again, and checks the books of each connection. */
    private static final class Rounds {
        final AtomicInteger count = new AtomicInteger();
        volatile Endpoint current;
        volatile long lastNanos;
        volatile long endedAt;
        volatile boolean timedOut;

        private final TestEndpoint side;
        private final boolean listens;
        private final IaAddress address;
        private final long qualifier;

        Rounds(TestEndpoint side, boolean listens, String address, long qualifier) {
            this.side = side;
            this.listens = listens;
            this.address = IaAddress.of(address);
            this.qualifier = qualifier;
            side.useMemory(MemoryKind.ALLOCATED, LENGTH);
            current = side.endpoint();
        }

        Void run(BooleanSupplier over) throws InterruptedException {
            while (!over.getAsBoolean()) {
                long start = System.nanoTime();
                try (Endpoint endpoint = side.zone().createEndpoint(side.events())) {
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
            Optional<Event> request = side.servicePoint().dispatcher().await(Waiting.QUIET);
            request.ifPresent(event -> event.request().accept(endpoint));
            return request.isPresent();
        }

        private void exchange(Endpoint endpoint) throws InterruptedException {
            CompletionTracker books = new CompletionTracker();
            timedOut = false;
            while (!books.hasEnded()) {
                books.post(cookie -> endpoint.tryPostReceive(side.memory(), 0, LENGTH, cookie, DEFAULT));
                if (endpoint.state() == EndpointState.CONNECTED && !listens && books.successes() > 20) {
                    endpoint.disconnect();
                } else if (endpoint.state() == EndpointState.CONNECTED) {
                    books.post(cookie ->
                            endpoint.tryPostSend(side.memory(), 0, 1 + cookie * 9973 % LENGTH, cookie, DEFAULT));
                }
                side.events()
                        .await(
                                event -> {
                                    timedOut |= event.type() == EventType.TIMED_OUT;
                                    books.onEvent(event);
                                },
                                16,
                                Duration.ofMillis(1));
            }
            books.settle(side.events());
        }
    }
}
