package org.jdapl.tests.faults;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.EventType;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.ReturnType;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.TestScale;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Threads post, poll, wait and touch memory while another closes what they use. */
@Test(groups = Groups.SMOKE)
public final class CloseRaceFaults extends FaultCase {
    private static final int LENGTH = 40_000;

    /** What is closed. */
    public enum Victim {
        ENDPOINT,
        REGION,
        PEERS_REGION,
        DISPATCHER,
        ZONE,
        ADAPTER
    }

    @DataProvider
    public static Object[][] victims() {
        return Stream.of(entriesOrDevices())
                .flatMap(entry -> Stream.of(Victim.values()).map(victim -> new Object[] {entry, victim}))
                .toArray(Object[][]::new);
    }

    @Test(dataProvider = "victims")
    public void everyCallEndsAndEveryPostCompletesOnce(String entry, Victim victim) {
        Random random = new Random(SEED);
        for (int round = 0; round < TestScale.of(6, 60, 1000); round++) {
            try (TestEndpoint local =
                            victim == Victim.ADAPTER ? TestEndpoint.open(entry) : newTestEndpoint(entry, "local");
                    TestEndpoint remote = newTestEndpoint(entry, "remote")) {
                race(local, remote, victim, List.of(MemoryKind.values()).get(round % 3), random);
            }
        }
    }

    @Test(dataProvider = "devices")
    public void handlerThatThrowsOrClosesItsDispatcherLosesNoEvent(String entry) {
        try (TestEndpoint local = newTestEndpoint(entry, "local");
                TestEndpoint remote = newTestEndpoint(entry, "remote")) {
            local.connect(remote);
            for (int cookie = 0; cookie < 10; cookie++) {
                local.endpoint()
                        .postRdmaWrite(local.memory(), 0, 8, remote.memory().remote(), 0, cookie);
            }
            local.receive(8, 10);
            until("the writes have completed", () -> local.events().size() == 10);
            List<Object> seen = new ArrayList<>();
            EventHandler handler = event -> {
                seen.add(event.type() == EventType.COMPLETION ? event.cookie() : event.type());
                if (seen.size() == 5) {
                    local.events().close();
                } else if (seen.size() < 4) {
                    throw new IllegalStateException("the application's own");
                }
            };
            for (int i = 0; i < 3; i++) {
                assertThrows(IllegalStateException.class, () -> local.events().poll(handler, 100));
            }
            local.events().poll(handler, 100);
            assertEquals(seen.toString(), "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, DISCONNECTED]");
        }
    }

    private static void race(TestEndpoint local, TestEndpoint remote, Victim victim, MemoryKind kind, Random random) {
        LocalMemoryRegion memory = local.useMemory(kind, LENGTH);
        RemoteRegion remoteRegion = remote.useTarget(kind, LENGTH).remote();
        RemoteRegion ours = local.useTarget(kind, LENGTH).remote();
        LocalMemoryRegion target = local.memory();
        ByteBuffer view = target.view(0, LENGTH);
        local.connect(remote);
        Endpoint endpoint = local.endpoint();
        CompletionTracker tracker = new CompletionTracker();
        CompletionTracker peersTracker = new CompletionTracker();
        AtomicBoolean over = new AtomicBoolean();
        AtomicInteger unfilledReceives = new AtomicInteger();
        List<Thread> threads = new CopyOnWriteArrayList<>();
        List<Background<Void>> users = Stream.<Use>of(
                        () -> {
                            tracker.post(cookie -> endpoint.tryPostRdmaWrite(
                                    memory, 0, 1 + cookie * 997 % LENGTH, remoteRegion, 0, cookie, DEFAULT));
                            tracker.post(cookie -> endpoint.tryPostRdmaRead(
                                    target, 0, 1 + cookie * 991 % LENGTH, remoteRegion, 0, cookie, DEFAULT));
                            tracker.post(cookie -> counted(
                                    unfilledReceives, 1, endpoint.tryPostReceive(target, 0, LENGTH, cookie, DEFAULT)));
                        },
                        () -> local.events().await(tracker, 8, TIMEOUT),
                        () -> {
                            view.putLong(LENGTH - 8, view.getLong(0));
                            target.put(0, memory, 100, 5000);
                        },
                        () -> {
                            if (remote.sendsWait() || unfilledReceives.get() > 0) {
                                peersTracker.post(cookie -> counted(
                                        unfilledReceives,
                                        -1,
                                        remote.endpoint()
                                                .tryPostSend(
                                                        remote.memory(),
                                                        0,
                                                        1 + cookie * 983 % LENGTH,
                                                        cookie,
                                                        DEFAULT)));
                            }
                            peersTracker.post(cookie -> remote.endpoint()
                                    .tryPostRdmaWrite(remote.memory(), 0, LENGTH, ours, 0, cookie, DEFAULT));
                            remote.events().poll(peersTracker, 8);
                        })
                .map(use -> Background.<Void>call(() -> repeat(use, over, threads)))
                .toList();

        int warm = random.nextInt(30);
        until("they are under way", () -> threads.size() == users.size() && tracker.successes() >= warm);
        Background<Void> stall = random.nextInt(3) == 0
                ? Stall.briefly(threads.get(random.nextInt(threads.size())))
                : Background.run(() -> {});
        switch (victim) {
            case ENDPOINT -> endpoint.close();
            case REGION -> target.close();
            case PEERS_REGION -> remote.memory().close();
            case DISPATCHER -> local.events().close();
            case ZONE -> local.zone().close();
            case ADAPTER -> local.adapter().close();
        }
        if (random.nextInt(10) == 0) {
            System.gc();
        }
        stall.result();
        over.set(true);
        endpoint.close();
        remote.endpoint().close();
        // A closed dispatcher must end its wait unasked.
        if (!local.events().isClosed()) {
            local.events().wakeUp();
        }
        users.forEach(user -> user.result(TIMEOUT.dividedBy(2)));
        peersTracker.assertAllCompleted(remote.events());
        if (!local.events().isClosed()) {
            tracker.assertAllCompleted(local.events());
        }
    }

    private static boolean counted(AtomicInteger count, int change, boolean posted) {
        count.addAndGet(posted ? change : 0);
        return posted;
    }

    private interface Use {
        void once() throws InterruptedException;
    }

    private static Void repeat(Use use, AtomicBoolean over, List<Thread> threads) throws InterruptedException {
        threads.add(Thread.currentThread());
        while (!over.get()) {
            try {
                use.once();
            } catch (DatException e) {
                assertTrue(
                        Set.of(ReturnType.INVALID_HANDLE, ReturnType.ABORT, ReturnType.INVALID_STATE)
                                .contains(e.type()),
                        e.toString());
            }
            Stall.giveWay();
        }
        return null;
    }
}
