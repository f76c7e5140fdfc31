package org.jdapl.tests.faults;

import static org.jdapl.tests.support.Waiting.QUIET;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jdapl.channel.Access;
import org.jdapl.channel.ChannelListener;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.Network;
import org.jdapl.channel.NetworkOptions;
import org.jdapl.channel.PeerLostException;
import org.jdapl.dat.Counter;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Peer;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.Proc;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.TestScale;
import org.testng.annotations.Test;

/** What a process with channels holds on to, and how it waits. Each case has a JVM of its own, which nothing else disturbs. */
public final class ChannelFaults extends FaultCase {
    private static final int MIB = 1 << 20;

    @Test(dataProvider = "firstOfSharedMemory", groups = Groups.SMOKE)
    public void aRingThatRestsGivesItsPagesBackAndNeedsNoThread(String entry) {
        inChild(entry, side -> {
            try (Network network = Network.on(side.adapter())) {
                ChannelListener listener = network.listen(0);
                MessageChannel client = network.connect(listener.address(), TIMEOUT);
                MessageChannel server = listener.accept(TIMEOUT).orElseThrow();
                long before = sharedKib();
                ByteBuffer message = ByteBuffer.allocate(100_000);
                for (int round = 0; round < 2; round++) {
                    for (int i = 0; i < 20; i++) {
                        assertTrue(client.trySend(message.clear().putInt(99_996, i)));
                        assertEquals(server.receive(TIMEOUT).orElseThrow().getInt(99_996), i);
                    }
                    assertTrue(sharedKib() - before > 900, "the ring was not used in full");
                    until("the pages are free", () -> sharedKib() - before <= 0);
                    assertEquals(server.receive(QUIET), Optional.empty());
                    assertTrue(sharedKib() - before <= 0, "a look at the resting ring has touched a page");
                }
                long pid = ProcessHandle.current().pid();
                until("the network's threads sleep for good", () -> {
                    long switches = Proc.switchesOf(pid, "jdapl-channel");
                    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1200));
                    return Proc.switchesOf(pid, "jdapl-channel") == switches;
                });
            }
        });
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void aRingThatRestsGivesBackThePageInWhichItEnds(String entry) {
        inChild(entry, side -> {
            try (Network network = Network.on(
                    side.adapter(), NetworkOptions.builder().ringSize(64 << 10).build())) {
                ChannelListener listener = network.listen(0);
                MessageChannel client = network.connect(listener.address(), TIMEOUT);
                MessageChannel server = listener.accept(TIMEOUT).orElseThrow();
                long before = sharedKib();
                for (int i = 0; i < 1000; i++) {
                    assertTrue(client.trySend(ByteBuffer.allocate(100)));
                    assertEquals(server.receive(TIMEOUT).orElseThrow().remaining(), 100);
                }
                until("the pages are free", () -> sharedKib() - before <= 0);
            }
        });
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void aLongStreamIsWholeWhileItsRingGrowsAndShrinks(String entry) {
        inChild(entry, side -> {
            try (Network network = Network.on(side.adapter())) {
                ChannelListener listener = network.listen(0);
                MessageChannel client = network.connect(listener.address(), TIMEOUT);
                MessageChannel server = listener.accept(TIMEOUT).orElseThrow();
                long before = sharedKib();
                SplittableRandom random = new SplittableRandom(SEED);
                byte[] noise = new byte[MIB];
                random.nextBytes(noise);
                ByteBuffer source = ByteBuffer.allocateDirect(MIB).put(noise);
                ByteBuffer target = ByteBuffer.allocateDirect(MIB);
                // A trial of the large window comes whatever its outcome will be.
                for (int sinceGrown = 0, sent = 0; sinceGrown < 2000; sent++) {
                    int start = random.nextInt(MIB / 2);
                    assertTrue(client.trySend(source.limit(start + 100_000 + random.nextInt(100_000))
                            .position(start)));
                    assertEquals(server.receive(target.clear(), TIMEOUT), source.remaining());
                    assertEquals(target.flip().mismatch(source), -1);
                    sinceGrown += sinceGrown > 0 || (sent % 100 == 0 && sharedKib() - before > 8 << 10) ? 1 : 0;
                }
                until("the pages are free", () -> sharedKib() - before <= 0);
            }
        });
    }

    @Test(dataProvider = "entriesOrDevices")
    public void closedChannelsAndNetworksLeaveNothing(String entry) {
        inChild(entry, side -> {
            useChannels(side, 2);
            int descriptors = Proc.descriptors().size();
            int mappings = Proc.sharedMappings().size();
            long regions = side.adapter().counters().get(Counter.PINNED_BYTES);
            useChannels(side, TestScale.of(3, 200, 5000));
            assertEquals(side.adapter().counters().get(Counter.PINNED_BYTES), regions);
            until("the threads have ended", () -> !Proc.hasThread("jdapl-channel"));
            until("the descriptors are closed", () -> Proc.descriptors().size() <= descriptors);
            until("the mappings are gone", () -> Proc.sharedMappings().size() <= mappings);
        });
    }

    /** With one carrier, a wait that pinned it would stop all the others. Java 17 has no virtual threads, and gets ordinary ones. */
    @Test(dataProvider = "firstOfSharedMemory")
    public void manyVirtualThreadsWaitOnOneCarrier(String entry) {
        List<String> oneCarrier =
                List.of("-Djdk.virtualThreadScheduler.parallelism=1", "-Djdk.virtualThreadScheduler.maxPoolSize=1");
        inChild(entry, oneCarrier, side -> {
            ExecutorService threads = Runtime.version().feature() < 21
                    ? Executors.newCachedThreadPool()
                    : (ExecutorService) Executors.class
                            .getMethod("newVirtualThreadPerTaskExecutor")
                            .invoke(null);
            try (Network network = Network.on(
                    side.adapter(), NetworkOptions.builder().ringSize(4096).build())) {
                ChannelListener listener = network.listen(0);
                List<Future<Boolean>> ends = new ArrayList<>();
                for (int i = 0; i < 50; i++) {
                    ends.add(threads.submit(() -> {
                        MessageChannel server = listener.accept(TIMEOUT).orElseThrow();
                        return server.send(server.receive(TIMEOUT).orElseThrow(), TIMEOUT);
                    }));
                }
                for (int i = 0; i < 50; i++) {
                    ByteBuffer message = ByteBuffer.allocate(50_000).putInt(49_996, i);
                    ends.add(threads.submit(() -> {
                        MessageChannel client = network.connect(listener.address(), TIMEOUT);
                        return client.send(message, TIMEOUT)
                                && client.receive(TIMEOUT).orElseThrow().equals(message);
                    }));
                }
                for (Future<Boolean> end : ends) {
                    assertTrue(end.get());
                }
            }
        });
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void jmxShowsANetworkWhileItIsOpen(String entry) {
        inChild(entry, side -> {
            MBeanServer server = ManagementFactory.getPlatformMBeanServer();
            ObjectName any = new ObjectName("org.jdapl:type=Network,entry=" + entry + ",*");
            try (Network network = Network.on(side.adapter())) {
                assertTrue(network.connect(network.listen(0).address(), TIMEOUT).send(new byte[5], TIMEOUT));
                ObjectName name = server.queryNames(any, null).iterator().next();
                assertEquals(server.getAttribute(name, "MessagesSent"), 1L);
                assertEquals(server.getAttribute(name, "BytesSent"), 5L);
                assertEquals(server.getAttribute(name, "OpenChannels"), 1L);
            }
            assertEquals(server.queryNames(any, null), Set.of());
        });
    }

    @Test(dataProvider = "entriesOrDevices")
    public void aCloseSaysIfThePeerDiedWithoutTheLastMessages(String entry) throws Exception {
        PeerProcess child = PeerProcess.start(entry, Map.of());
        try (TestEndpoint side = newTestEndpoint(entry, "local");
                Network network = Network.on(side.adapter())) {
            String address =
                    child.ask(place -> Network.on(place.adapter()).listen(0).address());
            MessageChannel channel = network.connect(address, TIMEOUT);
            child.pause();
            for (int i = 0; i < 5000; i++) {
                assertTrue(channel.trySend(new byte[8]));
            }
            child.kill();
            until("the death is known", () -> network.counters().getPeersLost() == 1);
            String message =
                    expectThrows(PeerLostException.class, channel::close).getMessage();
            assertTrue(message.contains("may not have arrived"), message);
        } finally {
            child.kill();
        }
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void aBufferThatOtherThreadsCannotUseIsRefused(String entry) {
        inChild(entry, TestArena.JVM_FLAGS, side -> {
            try (Network network = Network.on(side.adapter())) {
                MessageChannel channel = network.connect(network.listen(0).address(), TIMEOUT);
                TestArena shared = new TestArena(TestArena.Kind.SHARED);
                ByteBuffer freed = shared.allocate(100);
                shared.close();
                expectThrows(IllegalStateException.class, () -> channel.expose(freed));
                expectThrows(IllegalStateException.class, () -> channel.trySend(freed));
                try (TestArena confined = new TestArena(TestArena.Kind.CONFINED)) {
                    ByteBuffer mine = confined.allocate(100);
                    assertTrue(channel.trySend(mine));
                    // The incubator's scopes cannot be recognized.
                    if (!TestArena.INCUBATING) {
                        expectThrows(
                                IllegalArgumentException.class,
                                () -> channel.sendAsync(mine).join());
                        expectThrows(IllegalArgumentException.class, () -> channel.expose(mine));
                    }
                }
            }
        });
    }

    /** Some channels are closed, some aborted, and some left to the network, each with memory exposed. */
    private static void useChannels(TestEndpoint side, int count) throws IOException, InterruptedException {
        try (Network network = Network.on(
                side.adapter(), NetworkOptions.builder().ringSize(4096).build())) {
            ChannelListener listener = network.listen(0);
            for (int i = 0; i < count; i++) {
                MessageChannel client = network.connect(listener.address(), TIMEOUT);
                MessageChannel server = listener.accept(TIMEOUT).orElseThrow();
                client.read(server.exposeNew(10, Access.READ).handle(), 0, ByteBuffer.allocate(10))
                        .join();
                if (i % 3 == 0) {
                    client.close();
                } else if (i % 3 == 1) {
                    server.abort();
                }
            }
        }
    }

    private static long sharedKib() {
        return Long.parseLong(Proc.status("RssShmem").replaceAll("\\D", ""));
    }

    private static void inChild(String entry, Peer.Action action) {
        inChild(entry, List.of(), action);
    }

    private static void inChild(String entry, List<String> flags, Peer.Action action) {
        PeerProcess child = PeerProcess.start(entry, Map.of(), List.of(), flags);
        try {
            child.run(action);
        } finally {
            child.kill();
        }
    }
}
