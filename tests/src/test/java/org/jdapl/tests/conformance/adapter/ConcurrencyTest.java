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
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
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
        local.connect(remote);
        int large = 1 << 16;
        RemoteRegion source = remote.useMemory(MemoryKind.ALLOCATED, large).remote();
        LocalMemoryRegion roomy = local.useMemory(MemoryKind.ALLOCATED, large);
        LocalMemoryRegion guarded = local.useMemory(MemoryKind.ALLOCATED, large);
        guarded.fill(0, large, (byte) 1);
        remote.memory().fill(0, large, (byte) 2);
        RequestBatch batch = local.endpoint().createBatch();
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
                                local.events().poll(event -> assertEquals(event.length(), event.cookie()), 16))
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
        remote.useMemory(MemoryKind.ALLOCATED, length).fill(0, length, (byte) 1);
        for (int race = 0; race < RACES; race++) {
            LocalMemoryRegion target = local.useMemory(MemoryKind.ALLOCATED, length);
            Endpoint writer = remote.useDepth(2);
            Endpoint closer = local.useDepth(2);
            local.connect(remote);
            AtomicInteger written = new AtomicInteger();
            RemoteRegion remoteRegion = target.remote();
            Background<Void> stream = Background.run(() -> until("the connection ends", () -> {
                writer.tryPostRdmaWrite(remote.memory(), 0, length, remoteRegion, 0, 0, DEFAULT);
                written.addAndGet(remote.events().poll(event -> {}, 2));
                return writer.state() == EndpointState.DISCONNECTED;
            }));
            // On scif0, only the later writes are the peer's own copies.
            until("some writes have landed", () -> written.get() >= 3);
            closer.close();
            target.putByteRelease(length - 1, (byte) 7);
            stream.result();
            assertEquals(target.getByteAcquire(length - 1), 7);
            remote.events().poll(event -> {}, Integer.MAX_VALUE);
            local.events().poll(event -> {}, Integer.MAX_VALUE);
        }
    }

    @Test
    public void threadsShareAnEndpointAndItsDispatchers() {
        int total = THREADS * MESSAGES_EACH;
        remote.useDepth(total);
        local.connect(remote);
        LocalMemoryRegion source = local.useMemory(MemoryKind.ALLOCATED, 8L * total);
        LocalMemoryRegion target = remote.useMemory(MemoryKind.ALLOCATED, 8L * total);
        List<Runnable> tasks = new ArrayList<>();
        for (int thread = 0; thread < THREADS; thread++) {
            long first = (long) thread * MESSAGES_EACH;
            tasks.add(() -> LongStream.range(first, first + MESSAGES_EACH).forEach(number -> {
                source.putLong(8 * number, number);
                until("there is room", () -> local.endpoint().tryPostSend(source, 8 * number, 8, number, DEFAULT));
            }));
        }
        Runnable receives = () ->
                LongStream.range(0, total).forEach(slot -> remote.endpoint().postReceive(target, 8 * slot, 8, slot));
        if (local.sendsWait()) {
            tasks.add(receives);
        } else {
            receives.run();
        }
        for (TestEndpoint testEndpoint : List.of(local, remote)) {
            Runnable poller = pollerOfEachCookieOnce(testEndpoint.events(), total);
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
            TestEndpoint client = local.sibling();
            TestEndpoint server = remote.sibling();
            if (!local.sendsWait()) {
                client.receive(8, 1);
                server.receive(8, 0);
            }
            client.connect(server);
            tasks.add(() -> pingPong(client, true));
            tasks.add(() -> pingPong(server, false));
        }
        together(tasks);
    }

    @Test
    public void simultaneousDisconnectsGiveOneTerminalEventEach() {
        for (int race = 0; race < RACES; race++) {
            local.useDepth(1);
            remote.useDepth(1);
            local.connect(remote);
            local.receive(8, 1);
            together(
                    List.of(local.endpoint()::disconnect, remote.endpoint()::disconnect, local.endpoint()::disconnect));
            Events.assertFlushed(local.awaitEnd(DISCONNECTED), RECEIVE, 1);
            remote.expectEnd(DISCONNECTED);
        }
        Marker.assertComesFirst(local, remote);
        Events.assertEmpty(remote.events());
    }

    @Test
    public void acceptRacingWithAnAbandonedAttemptEndsBothSides() {
        for (int race = 0; race < RACES; race++) {
            local.useDepth(1);
            Endpoint passive = remote.useDepth(1);
            local.startConnect(remote.servicePoint());
            ConnectionRequest request = remote.nextRequest();
            together(List.of(() -> request.accept(passive), local.endpoint()::disconnect));
            for (TestEndpoint testEndpoint : List.of(local, remote)) {
                until("it has ended", () -> testEndpoint.endpoint().state() == EndpointState.DISCONNECTED);
                List<EventType> types = Events.drain(testEndpoint.events()).stream()
                        .map(Event::type)
                        .dropWhile(ESTABLISHED::equals)
                        .toList();
                assertTrue(types.size() == 1 && types.get(0).isTerminal(), types.toString());
            }
        }
    }

    @Test
    public void everyPostThatRacesWithCloseIsRefusedOrCompletes() {
        RemoteRegion remoteRegion = remote.memory().remote();
        LocalMemoryRegion memory = local.memory();
        for (int race = 0; race < RACES; race++) {
            Endpoint endpoint = local.useDepth(64);
            remote.useDepth(1);
            local.connect(remote);
            AtomicInteger posted = new AtomicInteger();
            Runnable poster = () -> repeatUntilClosed(() -> {
                if (endpoint.tryPostRdmaWrite(memory, 0, 4096, remoteRegion, 0, 1, DEFAULT)) {
                    posted.incrementAndGet();
                }
            });
            together(List.of(poster, poster, () -> {
                until("posting has begun", () -> posted.get() > 2);
                endpoint.close();
            }));
            assertEquals(local.awaitEnd(DISCONNECTED).size(), posted.get());
            remote.expectEnd(DISCONNECTED);
        }
    }

    @Test(dataProvider = "memoryKinds")
    public void accessThatRacesWithCloseIsRefusedOrHarmless(MemoryKind kind) {
        for (int race = 0; race < RACES; race++) {
            LocalMemoryRegion region = local.useMemory(kind, MIB / 4);
            AtomicInteger fills = new AtomicInteger();
            together(List.of(
                    () -> repeatUntilClosed(() -> region.fill(0, MIB / 4, (byte) fills.incrementAndGet())), () -> {
                        until("filling has begun", () -> fills.get() > 1);
                        region.close();
                        local.useMemory(kind, MIB / 4);
                    }));
            Contents.assertBlank(local.memory());
        }
    }

    @Test(dataProvider = "memoryKinds")
    public void closingARegionStopsAPeerThatIsWritingIt(MemoryKind kind) {
        requireAsTarget(kind);
        int size = (int) (largeSize() / 16);
        local.connect(remote);
        local.useMemory(kind, size).fill(0, size, (byte) 1);
        LocalMemoryRegion target = remote.useMemory(kind, size);
        ByteBuffer view = target.view(0, size);
        RemoteRegion remoteRegion = target.remote();
        AtomicInteger writes = new AtomicInteger();
        Background<CompletionStatus> writer = Background.call(() -> {
            while (true) {
                local.endpoint().postRdmaWrite(local.memory(), 0, size, remoteRegion, 0, writes.incrementAndGet());
                Event event = Events.next(local.events());
                if (!local.isAcknowledged() && event.type().isTerminal()) {
                    continue;
                }
                Events.assertType(event, COMPLETION);
                CompletionStatus status = event.status();
                if (status != SUCCESS) {
                    return status;
                }
            }
        });
        until("writing is under way", () -> writes.get() > 3);
        target.close();
        view.put(0, new byte[size]);
        CompletionStatus failure = writer.result();
        assertTrue(failure == REMOTE_ACCESS || !local.isAcknowledged(), failure.toString());
        assertEquals(view.mismatch(ByteBuffer.allocate(size)), -1, "the first byte written after the close");
    }

    @Test
    public void adapterClosesUnderThreadsThatUseIt() {
        try (TestEndpoint own = TestEndpoint.open(entry)) {
            own.connect(remote);
            RemoteRegion remoteRegion = remote.memory().remote();
            LocalMemoryRegion memory = own.memory();
            AtomicInteger completions = new AtomicInteger();
            Runnable closer = () -> {
                until("work is under way", () -> completions.get() > 20);
                own.adapter().close();
            };
            together(List.of(
                    () -> repeatUntilClosed(
                            () -> own.endpoint().tryPostRdmaWrite(memory, 0, 64, remoteRegion, 0, 1, DEFAULT)),
                    () -> repeatUntilClosed(
                            () -> completions.addAndGet(own.events().poll(event -> {}, 8))),
                    () -> repeatUntilClosed(
                            () -> own.zone().allocate(4096, REMOTE_WRITE).close()),
                    () -> repeatUntilClosed(
                            () -> own.zone().createEndpoint(own.events()).close()),
                    closer,
                    closer));
            remote.expectEnd(DISCONNECTED);
        }
    }

    @Test
    public void acceptRacingWithTheTimeoutGivesOneOutcome() {
        long start = System.nanoTime();
        local.connect(remote);
        long connectNanos = System.nanoTime() - start;
        for (int round = 1; round <= 12; round++) {
            TestEndpoint requester = local.sibling();
            TestEndpoint answerer = remote.sibling();
            PublicServicePoint listener = answerer.servicePoint();
            Duration timeout = Duration.ofNanos(connectNanos * round / 12);
            requester.endpoint().connect(remote.adapter().address(), listener.qualifier(), timeout);
            until(
                    "it asks or gives up",
                    () -> listener.dispatcher().size() + requester.events().size() > 0);
            Optional<Event> request = listener.dispatcher().poll();
            request.ifPresent(event -> event.request().accept(answerer.endpoint()));

            if (requester.expect(ESTABLISHED, TIMED_OUT).type() == ESTABLISHED) {
                answerer.expect(ESTABLISHED);
                Marker.assertComesFirst(requester, answerer);
                assertEquals(requester.endpoint().state(), EndpointState.CONNECTED);
            } else if (request.isPresent()) {
                until("the accept has ended", () -> answerer.endpoint().state() == EndpointState.DISCONNECTED);
                Events.assertEmpty(requester.events());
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
    private static void pingPong(TestEndpoint testEndpoint, boolean serves) {
        Random random = new Random(serves ? 1 : 2);
        for (int turn = 0; turn < 400; turn++) {
            if (serves == (turn % 2 == 0)) {
                LockSupport.parkNanos(random.nextInt(200_000) - 50_000L);
                testEndpoint.endpoint().postSend(testEndpoint.memory(), 8, 8, turn, SUPPRESS);
            } else {
                // If a send cannot wait, the receive for this turn was posted in the last.
                testEndpoint.receive(8, testEndpoint.sendsWait() ? turn : turn + 2);
                testEndpoint.expectSuccess(RECEIVE, turn, 8);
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
        running.forEach(task -> task.result(TIMEOUT.multipliedBy(2)));
    }
}
