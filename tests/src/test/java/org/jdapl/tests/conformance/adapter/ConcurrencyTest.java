package org.jdapl.tests.conformance.adapter;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.CompletionStatus.REMOTE_ACCESS;
import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.EventType.COMPLETION;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.TIMED_OUT;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.tests.support.Refusals.assertRefused;
import static org.jdapl.tests.support.Waiting.PATIENCE;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.EventType;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.RequestBatch;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Marker;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Objects that several threads use, and close, at once. */
@Test(groups = Groups.CM)
public final class ConcurrencyTest extends OneProcessCase {
    private static final int THREADS = 3;
    private static final int MESSAGES_EACH = 300;
    private static final int RACES = 8;

    @Factory(dataProvider = "entries")
    public ConcurrencyTest(String entry) {
        super(entry);
    }

    @Test
    public void batchThatThreadsShareNeverMixesTwoRequests() {
        near.connect(far);
        int large = 1 << 16;
        RemoteRegion source = far.useMemory(MemoryKind.ALLOCATED, large).remote();
        LocalMemoryRegion roomy = near.useMemory(MemoryKind.ALLOCATED, large);
        LocalMemoryRegion guarded = near.useMemory(MemoryKind.ALLOCATED, large);
        guarded.fill(0, large, (byte) 1);
        far.memory().fill(0, large, (byte) 2);
        RequestBatch batch = near.endpoint().createBatch();
        AtomicInteger completed = new AtomicInteger();
        Background<Void> refiller = Background.run(() -> {
            for (long round = 0; completed.get() < MESSAGES_EACH; round++) {
                batch.clear();
                long length = round % 2 == 0 ? 8 : large;
                batch.rdmaRead(length == 8 ? guarded : roomy, 0, length, source, 0, length, DEFAULT);
                // Leaves the other thread a moment in which the batch is not empty.
                LockSupport.parkNanos(round % 64 == 0 ? 1 : 0);
            }
        });
        try {
            until("enough reads have completed", () -> {
                batch.post();
                return completed.addAndGet(
                                near.events().poll(event -> assertEquals(event.length(), event.cookie()), 16))
                        >= MESSAGES_EACH;
            });
        } finally {
            completed.set(MESSAGES_EACH);
        }
        refiller.result();
        assertEquals(guarded.getByte(8), 1);
    }

    @Test
    public void peerStopsWritingBeforeCloseReturns() {
        long length = Math.min(4 << 20, largestSize() / 64);
        far.useMemory(MemoryKind.ALLOCATED, length).fill(0, length, (byte) 1);
        for (int race = 0; race < RACES; race++) {
            LocalMemoryRegion target = near.useMemory(MemoryKind.ALLOCATED, length);
            Endpoint writer = far.useDepth(2);
            Endpoint closer = near.useDepth(2);
            near.connect(far);
            AtomicInteger written = new AtomicInteger();
            RemoteRegion remote = target.remote();
            Background<Void> stream = Background.run(() -> until("the connection ends", () -> {
                writer.tryPostRdmaWrite(far.memory(), 0, length, remote, 0, 0, DEFAULT);
                written.addAndGet(far.events().poll(event -> {}, 2));
                return writer.state() == EndpointState.DISCONNECTED;
            }));
            // On scif0, only the later writes are the peer's own copies.
            until("some writes have landed", () -> written.get() >= 3);
            closer.close();
            target.putByteRelease(length - 1, (byte) 7);
            stream.result();
            assertEquals(target.getByteAcquire(length - 1), 7);
            far.events().poll(event -> {}, Integer.MAX_VALUE);
            near.events().poll(event -> {}, Integer.MAX_VALUE);
        }
    }

    @Test
    public void threadsShareAnEndpointAndItsDispatchers() {
        int total = THREADS * MESSAGES_EACH;
        far.useDepth(total);
        near.connect(far);
        LocalMemoryRegion source = near.useMemory(MemoryKind.ALLOCATED, 8L * total);
        LocalMemoryRegion target = far.useMemory(MemoryKind.ALLOCATED, 8L * total);
        List<Runnable> tasks = new ArrayList<>();
        for (int thread = 0; thread < THREADS; thread++) {
            long first = (long) thread * MESSAGES_EACH;
            tasks.add(() -> LongStream.range(first, first + MESSAGES_EACH).forEach(number -> {
                source.putLong(8 * number, number);
                until("there is room", () -> near.endpoint().tryPostSend(source, 8 * number, 8, number, DEFAULT));
            }));
        }
        tasks.add(() ->
                LongStream.range(0, total).forEach(slot -> far.endpoint().postReceive(target, 8 * slot, 8, slot)));
        for (TestEndpoint side : List.of(near, far)) {
            Runnable poller = pollerOfEachCookieOnce(side.events(), total);
            tasks.addAll(List.of(poller, poller));
        }
        together(tasks);
        int[] arrived = new int[THREADS];
        for (long slot = 0; slot < total; slot++) {
            int number = (int) target.getLong(8 * slot);
            assertEquals(number % MESSAGES_EACH, arrived[number / MESSAGES_EACH]++, "the order of one thread's sends");
        }
    }

    @Test
    public void pingPongsOnSeparateEndpointsLoseNoWakeUp() {
        List<Runnable> tasks = new ArrayList<>();
        for (int pair = 0; pair < 2; pair++) {
            TestEndpoint client = near.sibling();
            TestEndpoint server = far.sibling();
            client.connect(server);
            tasks.add(() -> pingPong(client, true));
            tasks.add(() -> pingPong(server, false));
        }
        together(tasks);
    }

    @Test
    public void simultaneousDisconnectsGiveOneTerminalEventEach() {
        for (int race = 0; race < RACES; race++) {
            near.useDepth(1);
            far.useDepth(1);
            near.connect(far);
            near.receive(8, 1);
            together(List.of(near.endpoint()::disconnect, far.endpoint()::disconnect, near.endpoint()::disconnect));
            Events.assertFlushed(near.awaitEnd(DISCONNECTED), RECEIVE, 1);
            far.expectEnd(DISCONNECTED);
        }
        Marker.assertComesFirst(near, far);
        Events.assertEmpty(far.events());
    }

    @Test
    public void acceptRacingWithAnAbandonedAttemptEndsBothSides() {
        for (int race = 0; race < RACES; race++) {
            near.useDepth(1);
            Endpoint passive = far.useDepth(1);
            near.dial(far.servicePoint());
            ConnectionRequest request = far.nextRequest();
            together(List.of(() -> request.accept(passive), near.endpoint()::disconnect));
            for (TestEndpoint side : List.of(near, far)) {
                until("it has ended", () -> side.endpoint().state() == EndpointState.DISCONNECTED);
                List<EventType> types = Events.drain(side.events()).stream()
                        .map(Event::type)
                        .dropWhile(ESTABLISHED::equals)
                        .toList();
                assertTrue(types.size() == 1 && types.get(0).isTerminal(), types.toString());
            }
        }
    }

    @Test
    public void everyPostThatRacesWithCloseIsRefusedOrCompletes() {
        RemoteRegion remote = far.memory().remote();
        LocalMemoryRegion memory = near.memory();
        for (int race = 0; race < RACES; race++) {
            Endpoint endpoint = near.useDepth(64);
            far.useDepth(1);
            near.connect(far);
            AtomicInteger posted = new AtomicInteger();
            Runnable poster = () -> repeatUntilClosed(() -> {
                if (endpoint.tryPostRdmaWrite(memory, 0, 4096, remote, 0, 1, DEFAULT)) {
                    posted.incrementAndGet();
                }
            });
            together(List.of(poster, poster, () -> {
                until("posting has begun", () -> posted.get() > 2);
                endpoint.close();
            }));
            assertEquals(near.awaitEnd(DISCONNECTED).size(), posted.get());
            far.expectEnd(DISCONNECTED);
        }
    }

    @Test(dataProvider = "memoryKinds")
    public void accessThatRacesWithCloseIsRefusedOrHarmless(MemoryKind kind) {
        for (int race = 0; race < RACES; race++) {
            LocalMemoryRegion region = near.useMemory(kind, MIB / 4);
            AtomicInteger fills = new AtomicInteger();
            together(List.of(
                    () -> repeatUntilClosed(() -> region.fill(0, MIB / 4, (byte) fills.incrementAndGet())), () -> {
                        until("filling has begun", () -> fills.get() > 1);
                        region.close();
                        near.useMemory(kind, MIB / 4);
                    }));
            Contents.assertBlank(near.memory());
        }
    }

    @Test(dataProvider = "memoryKinds")
    public void closingARegionStopsAPeerThatIsWritingIt(MemoryKind kind) {
        requireAsTarget(kind);
        int size = (int) (largeSize() / 16);
        near.connect(far);
        near.useMemory(kind, size).fill(0, size, (byte) 1);
        LocalMemoryRegion target = far.useMemory(kind, size);
        ByteBuffer view = target.view(0, size);
        RemoteRegion remote = target.remote();
        AtomicInteger writes = new AtomicInteger();
        Background<CompletionStatus> writer = Background.call(() -> {
            while (true) {
                near.endpoint().postRdmaWrite(near.memory(), 0, size, remote, 0, writes.incrementAndGet());
                CompletionStatus status =
                        Events.expect(near.events(), COMPLETION).status();
                if (status != SUCCESS) {
                    return status;
                }
            }
        });
        until("writing is under way", () -> writes.get() > 3);
        target.close();
        view.put(0, new byte[size]);
        assertEquals(writer.result(), REMOTE_ACCESS);
        assertEquals(view.mismatch(ByteBuffer.allocate(size)), -1, "the first byte written after the close");
    }

    @Test
    public void adapterClosesUnderThreadsThatUseIt() {
        try (TestEndpoint own = TestEndpoint.open(entry)) {
            own.connect(far);
            RemoteRegion remote = far.memory().remote();
            LocalMemoryRegion memory = own.memory();
            AtomicInteger completions = new AtomicInteger();
            Runnable closer = () -> {
                until("work is under way", () -> completions.get() > 20);
                own.adapter().close();
            };
            together(List.of(
                    () -> repeatUntilClosed(
                            () -> own.endpoint().tryPostRdmaWrite(memory, 0, 64, remote, 0, 1, DEFAULT)),
                    () -> repeatUntilClosed(
                            () -> completions.addAndGet(own.events().poll(event -> {}, 8))),
                    () -> repeatUntilClosed(
                            () -> own.zone().allocate(4096, REMOTE_WRITE).close()),
                    () -> repeatUntilClosed(
                            () -> own.zone().createEndpoint(own.events()).close()),
                    closer,
                    closer));
            far.expectEnd(DISCONNECTED);
        }
    }

    @Test
    public void acceptRacingWithTheTimeoutGivesOneOutcome() {
        long start = System.nanoTime();
        near.connect(far);
        long handshake = System.nanoTime() - start;
        for (int round = 1; round <= 12; round++) {
            TestEndpoint caller = near.sibling();
            TestEndpoint answerer = far.sibling();
            PublicServicePoint listener = answerer.servicePoint();
            Duration timeout = Duration.ofNanos(handshake * round / 12);
            caller.endpoint().connect(far.adapter().address(), listener.qualifier(), timeout);
            until(
                    "it asks or gives up",
                    () -> listener.dispatcher().size() + caller.events().size() > 0);
            Optional<Event> request = listener.dispatcher().poll();
            request.ifPresent(event -> event.request().accept(answerer.endpoint()));

            if (caller.expect(ESTABLISHED, TIMED_OUT).type() == ESTABLISHED) {
                answerer.expect(ESTABLISHED);
                Marker.assertComesFirst(caller, answerer);
                assertEquals(caller.endpoint().state(), EndpointState.CONNECTED);
            } else if (request.isPresent()) {
                until("the accept has ended", () -> answerer.endpoint().state() == EndpointState.DISCONNECTED);
                Events.assertEmpty(caller.events());
            }
        }
    }

    /** Returns a task for several threads, which between them must see each cookie once. */
    private static Runnable pollerOfEachCookieOnce(EventDispatcher events, int total) {
        AtomicIntegerArray seen = new AtomicIntegerArray(total);
        AtomicInteger count = new AtomicInteger();
        EventHandler handler = event -> {
            assertEquals(event.status(), SUCCESS);
            assertEquals(seen.incrementAndGet((int) event.cookie()), 1, "events with cookie " + event.cookie());
        };
        return () -> until("all have completed", () -> count.addAndGet(events.poll(handler, 8)) == total);
    }

    /** Pauses for random times, so that messages arrive at every stage of the other side's going to sleep. */
    private static void pingPong(TestEndpoint side, boolean serves) {
        Random random = new Random(serves ? 1 : 2);
        for (int turn = 0; turn < 400; turn++) {
            if (serves == (turn % 2 == 0)) {
                LockSupport.parkNanos(random.nextInt(200_000) - 50_000L);
                side.endpoint().postSend(side.memory(), 8, 8, turn, SUPPRESS);
            } else {
                side.receive(8, turn);

                side.expectSuccess(RECEIVE, turn, 8);
            }
        }
    }

    private static void repeatUntilClosed(Runnable use) {
        assertRefused(
                INVALID_HANDLE,
                () -> until("it is closed", () -> {
                    use.run();
                    return false;
                }),
                "closed");
    }

    private static void together(List<Runnable> tasks) {
        CyclicBarrier start = new CyclicBarrier(tasks.size());
        List<Background<Object>> running = tasks.stream()
                .map(task -> Background.call(() -> {
                    start.await();
                    task.run();
                    return null;
                }))
                .toList();
        running.forEach(task -> task.result(PATIENCE.multipliedBy(2)));
    }
}
