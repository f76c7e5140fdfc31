package org.jdapl.tests.faults;

import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.tests.support.DatAssertions.assertAllRefusedAsClosed;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Counter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.RegistrationCache;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.messaging.Message;
import org.jdapl.messaging.MessagingException;
import org.jdapl.messaging.Messenger;
import org.jdapl.messaging.MessengerCounter;
import org.jdapl.tests.faults.TestArena.Kind;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Buffers;
import org.jdapl.tests.support.Peer;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.AfterClass;
import org.testng.annotations.Test;

/** Arenas close before, during and after the use of their buffers, in a JVM of its own. */
public final class ArenaFaults extends FaultCase {
    /** The C library unmaps a block of this size when it is freed, so that a late access is fatal. */
    private static final int LARGE = 40 << 20;

    private static final List<Kind> CLOSEABLE = List.of(Kind.CONFINED, Kind.SHARED);

    private PeerProcess child;

    @AfterClass(alwaysRun = true)
    public void killChild() {
        if (child != null) {
            child.kill();
        }
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void bufferOfAClosedArenaIsRefused(String entry) {
        inChild(entry, side -> {
            RegistrationCache cache = side.zone().createRegistrationCache();
            for (Kind kind : CLOSEABLE) {
                ByteBuffer freed = freedBuffer(kind);
                for (ByteBuffer buffer : List.of(freed, freed.slice(8, 8).asReadOnlyBuffer(), freed.slice(0, 0))) {
                    assertRefused(INVALID_PARAMETER, () -> side.zone().register(buffer), "arena is closed");
                    assertRefused(
                            INVALID_PARAMETER, () -> cache.acquire(buffer, 0, buffer.capacity()), "arena is closed");
                }
                cache.invalidate(freed);
                assertThrows(IllegalStateException.class, () -> RemoteRegion.unpack(freed));
            }
        });
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void closingAnArenaClosesItsRegionsAndRevokesTheirKeys(String entry) {
        inChild(entry, side -> {
            for (Kind kind : CLOSEABLE) {
                TestEndpoint writer = side.sibling();
                TestEndpoint target = side.sibling();
                writer.connect(target);
                TestArena arena = new TestArena(kind);
                LocalMemoryRegion region = target.zone().register(arena.allocate(LARGE), LOCAL_WRITE, REMOTE_WRITE);
                RemoteRegion key = region.remote();
                writer.endpoint().postRdmaWrite(writer.memory(), 0, 8, key, 0, 1);
                writer.expectSuccess(Operation.RDMA_WRITE, 1, 8);
                arena.close();
                assertAllRefusedAsClosed(
                        () -> region.fill(0, LARGE, (byte) 1),
                        () -> region.getLong(0),
                        () -> target.memory().put(0, region, 0, 8),
                        () -> target.endpoint().postSend(region, 0, 8, 2));
                writer.endpoint().postRdmaWrite(writer.memory(), 0, 8, key, 0, 3);
                writer.expectFailure(Operation.RDMA_WRITE, 3, CompletionStatus.REMOTE_ACCESS);
                region.close();
            }
        });
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void cacheForgetsTheBuffersOfAClosedArena(String entry) {
        inChild(entry, side -> {
            RegistrationCache cache = side.zone().createRegistrationCache();
            for (Kind kind : CLOSEABLE) {
                TestArena arena = new TestArena(kind);
                ByteBuffer buffer = arena.allocate(LARGE);
                cache.release(cache.acquire(buffer, 0, 100));
                LocalMemoryRegion held = cache.acquire(buffer, 200, 100);
                arena.close();
                assertTrue(held.isClosed());
                assertEquals(cache.counters().get(Counter.PINNED_BYTES), 0);
                assertRefused(INVALID_PARAMETER, () -> cache.acquire(buffer, 0, 100), "arena is closed");
                cache.release(held);
            }
            assertEquals(cache.counters().get(Counter.CACHE_HITS), 0);
        });
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void freshBuffersOfASegmentHitByAddressUntilTheArenaCloses(String entry) {
        inChild(entry, side -> {
            for (Kind kind : CLOSEABLE) {
                RegistrationCache cache = side.zone().createRegistrationCache();
                TestArena arena = new TestArena(kind);
                Object segment = arena.allocateSegment(LARGE);
                for (int i = 0; i < 2600; i++) {
                    Object part = TestArena.slice(segment, 4096L * (i % 26), 4096);
                    cache.release(cache.acquireByAddress(TestArena.asByteBuffer(part)));
                }
                assertEquals(cache.counters().get(Counter.CACHE_MISSES), 26);
                ByteBuffer view = TestArena.asByteBuffer(segment).limit(100);
                LocalMemoryRegion held =
                        Background.call(() -> cache.acquireByAddress(view)).result();
                assertEquals(cache.counters().get(Counter.CACHE_HITS), 2600 - 26 + 1);
                arena.close();
                assertTrue(held.isClosed());
                assertEquals(cache.counters().get(Counter.PINNED_BYTES), 0);
            }
        });
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void bufferOfAClosedArenaLeavesNewMemoryAtItsAddressAlone(String entry) {
        inChild(entry, side -> {
            RegistrationCache cache = side.zone().createRegistrationCache();
            until("an address is used again", () -> {
                ByteBuffer freed = freedBuffer(Kind.CONFINED);
                try (TestArena arena = new TestArena(Kind.CONFINED)) {
                    ByteBuffer live = arena.allocate(LARGE);
                    LocalMemoryRegion region = cache.acquireByAddress(live);
                    assertRefused(INVALID_PARAMETER, () -> cache.acquireByAddress(freed), "arena is closed");
                    cache.invalidate(freed);
                    assertFalse(region.isClosed());
                    return Buffers.addressOf(live) == Buffers.addressOf(freed);
                }
            });
        });
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void copyRefusesTheBufferOfAClosedOrForeignArena(String entry) {
        inChild(entry, side -> {
            LocalMemoryRegion region = side.memory();
            for (Kind kind : CLOSEABLE) {
                ByteBuffer freed = freedBuffer(kind);
                assertRefused(INVALID_PARAMETER, () -> region.put(0, freed, 0, 8), "from the buffer", "closed");
                assertRefused(INVALID_PARAMETER, () -> region.get(0, freed, 0, 8), "to the buffer", "closed");
            }
            try (TestArena arena = new TestArena(Kind.CONFINED)) {
                ByteBuffer confined = arena.allocate(8).put(5, (byte) 7);
                Background.run(() -> assertRefused(INVALID_PARAMETER, () -> region.put(0, confined), "thread"))
                        .result();
                LocalMemoryRegion registered = side.zone().register(confined);
                ByteBuffer copy = ByteBuffer.allocate(8);
                Background.run(() -> registered.get(0, copy)).result();
                assertEquals(copy.flip(), confined);
            }
        });
    }

    /** The buffer is allocated after an earlier one was registered, and is therefore freed before that one. */
    @Test(dataProvider = "firstOfSharedMemory")
    public void closingAnArenaWaitsForAnotherThreadsAccess(String entry) {
        inChild(entry, side -> {
            for (int round = 0; round < 10; round++) {
                TestArena arena = new TestArena(CLOSEABLE.get(round % 2));
                side.zone().register(arena.allocate(8));
                LocalMemoryRegion region = side.zone().register(arena.allocate(LARGE), LOCAL_WRITE);
                AtomicInteger fills = new AtomicInteger();
                Background<Void> filler = Background.run(() -> assertRefused(INVALID_HANDLE, () -> {
                    while (true) {
                        region.fill(0, LARGE, (byte) fills.incrementAndGet());
                    }
                }));
                until("a fill has finished", () -> fills.get() > 1);
                arena.close();
                filler.result();
            }
        });
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void otherThreadsUseAConfinedBufferOnlyOnceItsOwnerHasRegisteredIt(String entry) {
        inChild(entry, side -> {
            LocalMemoryRegion region;
            try (TestArena arena = new TestArena(Kind.CONFINED)) {
                ByteBuffer buffer = arena.allocate(64).put(5, (byte) 7);
                Background.run(() -> assertRefused(
                                INVALID_PARAMETER, () -> side.zone().register(buffer), "thread"))
                        .result();
                side.zone().register(buffer).close();
                region = Background.call(() -> side.zone().register(buffer)).result();
                assertEquals(Background.call(() -> region.getByte(5)).result(), (byte) 7);
            }
            assertTrue(region.isClosed());
        });
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void regionKeepsAnArenaThatCannotBeClosedAlive(String entry) {
        inChild(entry, side -> {
            for (Kind kind : List.of(Kind.AUTOMATIC, Kind.GLOBAL)) {
                LocalMemoryRegion region = side.zone().register(new TestArena(kind).allocate(LARGE), LOCAL_WRITE);
                System.gc();
                region.fill(0, LARGE, (byte) 3);
                assertEquals(region.view(LARGE - 1, 1).get(), 3);
            }
        });
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void messengerSendsFromEveryOpenArenaAndFailsOnlyTheSendFromAClosedOne(String entry) {
        inChild(entry, side -> {
            try (Messenger a = Messenger.open(side.adapter(), "a");
                    Messenger b = Messenger.open(side.adapter(), "b")) {
                a.setPeer("b", b.contact());
                CompletableFuture<Message> unrelated = a.receive("b", 9);
                for (Messenger receiver : List.of(a, b)) {
                    for (int length : new int[] {64, 100_000}) {
                        for (Kind kind : CLOSEABLE) {
                            assertUnreadable(
                                    a.send(receiver.name(), 1, freedBuffer(kind).limit(length)));
                        }
                        for (Kind kind : Kind.values()) {
                            ByteBuffer buffer =
                                    new TestArena(kind).allocate(length).put(length - 1, (byte) 5);
                            CompletableFuture<Void> send = a.send(receiver.name(), 1, buffer);
                            if (TestArena.INCUBATING && kind == Kind.CONFINED) {
                                send.exceptionally(failure -> null).join();
                                receiver.discardUnexpected("a");
                            } else {
                                assertEquals(result(receiver.receive(1)).payload(), buffer);
                                result(send);
                            }
                        }
                    }
                }
                assertFalse(unrelated.isDone());
            }
        });
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void callbackMayCloseItsConfinedArenaOnceSendHasReturned(String entry) {
        inChild(entry, side -> {
            try (Messenger a = Messenger.open(side.adapter(), "a");
                    Messenger b = Messenger.open(side.adapter(), "b")) {
                a.setPeer("b", b.contact());
                CompletableFuture<Void> reply = b.receive(1).thenCompose(request -> {
                    try (TestArena arena = new TestArena(Kind.CONFINED)) {
                        return b.send("a", 2, arena.allocate(1).put(0, (byte) 42));
                    }
                });
                result(a.send("b", 1));
                if (TestArena.INCUBATING) {
                    // The messenger does not recognize the incubator's confined buffers.
                    assertUnreadable(reply);
                } else {
                    result(reply);
                    assertEquals(result(a.receive(2)).payload(), ByteBuffer.wrap(new byte[] {42}));
                }
            }
        });
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void arenaThatClosesDuringASendFailsOnlyThatSend(String entry) {
        inChild(entry, side -> {
            try (Messenger a = Messenger.open(side.adapter(), "a");
                    Messenger b = Messenger.open(side.adapter(), "b")) {
                a.setPeer("b", b.contact());
                b.setPeer("a", a.contact());
                CompletableFuture<Message> receive = b.receive("a", 1);
                TestArena arena = new TestArena(Kind.SHARED);
                CompletableFuture<Void> send = a.send("b", 1, arena.allocate(200 << 20));
                CompletableFuture<Void> next = a.send("b", 1, ByteBuffer.wrap(new byte[] {42}));
                until("the transfer has begun", () -> a.counters().get(MessengerCounter.UNCOPIED_BYTES) > 0);
                // The receiver's thread is held up, so that the transfer cannot finish before the arena has closed.
                CompletableFuture<Message> hold = b.receive("b", 2);
                CompletableFuture<Void> closed = hold.thenRun(arena::close);
                result(b.send("b", 2));
                result(closed);
                assertUnreadable(send);
                result(next);
                assertEquals(result(receive).payload(), ByteBuffer.wrap(new byte[] {42}));
                assertEquals(a.counters().get(MessengerCounter.PEERS_LOST), 0L);
            }
        });
    }

    private static ByteBuffer freedBuffer(Kind kind) {
        try (TestArena arena = new TestArena(kind)) {
            return arena.allocate(LARGE);
        }
    }

    private static void assertUnreadable(CompletableFuture<Void> send) throws Exception {
        Throwable failure =
                expectThrows(ExecutionException.class, () -> result(send)).getCause();
        assertTrue(
                failure instanceof MessagingException known
                        && known.reason() == MessagingException.Reason.BROKEN
                        && known.getCause() instanceof IllegalStateException,
                "the send ended with " + failure);
    }

    private static <T> T result(CompletableFuture<T> future) throws Exception {
        return future.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    }

    private void inChild(String entry, Peer.Action action) {
        if (child == null) {
            child = PeerProcess.start(entry, Map.of(), List.of(), TestArena.JVM_FLAGS);
        }
        child.run(action);
    }
}
