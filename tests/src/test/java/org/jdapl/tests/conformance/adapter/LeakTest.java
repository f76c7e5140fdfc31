package org.jdapl.tests.conformance.adapter;

import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.PEER_REJECTED;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jdapl.dat.NotificationObject;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.registry.Dat;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Marker;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.Proc;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.Signal;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Closing gives back threads, descriptors and shared mappings. */
@Test(groups = Groups.CM)
public final class LeakTest extends OneProcessCase {
    private static final int ROUNDS = 4;

    @Factory(dataProvider = "entries")
    public LeakTest(String entry) {
        super(entry);
    }

    @Test
    public void closedAdaptersLeaveNothingBehind() {
        SharedAdapters.closeAll();
        assertNoGrowth(() -> {
            try (TestEndpoint active = TestEndpoint.open(entry);
                    TestEndpoint passive = TestEndpoint.open(entry)) {
                exercise(active, passive);
                active.adapter().close();
                passive.adapter().close();
            }
        });
    }

    @Test
    public void closedConnectionsLeaveNothingBehindInAnOpenAdapter() {
        assertNoGrowth(() -> {
            try (TestEndpoint active = local.sibling();
                    TestEndpoint passive = remote.sibling()) {
                exercise(active, passive);
            }
        });
    }

    @Test
    public void libraryThreadsAreNamedDaemonsThatEndWithTheirAdapter() throws InterruptedException {
        SharedAdapters.closeAll();
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        Set<Thread> started = new HashSet<>();
        // A new thread is a daemon by default if its parent is one, as the thread of a case is.
        Thread parent = new Thread(() -> {
            try (TestEndpoint active = TestEndpoint.open(entry);
                    TestEndpoint passive = TestEndpoint.open(entry)) {
                exercise(active, passive);
                started.addAll(Thread.getAllStackTraces().keySet());
            }
        });
        parent.setDaemon(false);
        parent.start();
        parent.join(TIMEOUT.toMillis());
        assertTrue(started.remove(parent), "the adapters were not exercised");
        started.removeAll(before);
        for (Thread thread : started) {
            assertTrue(thread.isDaemon() && thread.getName().startsWith("jdapl"), thread.toString());
            until(thread + " has ended", () -> {
                // The process's one cleaner belongs to no adapter, and stays until a collection has found the regions.
                if (thread.getName().equals("jdapl-cleaner")) {
                    System.gc();
                }
                return !thread.isAlive();
            });
        }
    }

    @Test
    public void closedNotificationObjectsLeaveNothingBehind() {
        local.events().postSoftwareEvent(1);
        assertNoGrowth(() -> {
            try (NotificationObject notification = local.newNotificationObject(local.events())) {
                AtomicBoolean called = new AtomicBoolean();
                notification.setCallback(ready -> called.set(true));
                until("it has called back", called::get);
                notification.arm();
                for (Signal signal : Signal.values()) {
                    assertTrue(signal.await(notification, TIMEOUT));
                }
                notification.detach(local.events());
                notification.setCallback(ready -> {});
                notification.arm();
            }
        });
    }

    @Test
    public void resetsModifiesAndQueriesLeaveNothingBehind() {
        assertNoGrowth(() -> {
            local.endpoint().modify(local.endpoint().options());
            local.connect(remote);
            assertConnectionWorks();
            local.endpoint().disconnect();
            for (TestEndpoint testEndpoint : List.of(local, remote)) {
                testEndpoint.expectEnd(DISCONNECTED);
                testEndpoint.endpoint().reset();
            }
            assertEquals(Dat.query(entry).deviceName(), attributes().deviceName());
        });
    }

    /** Leaves a connection that has moved data, an open request and a rejected attempt. */
    private static void exercise(TestEndpoint active, TestEndpoint passive) {
        active.connect(passive);
        for (MemoryKind kind : MemoryKind.values()) {
            RemoteRegion target = passive.useTarget(kind, 4096).remote();
            active.useMemory(kind, 4096);
            for (int cookie = 0; cookie < 2; cookie++) {
                active.endpoint().postRdmaWrite(active.memory(), 0, 4096, target, 0, cookie);
                active.expectSuccess(RDMA_WRITE, cookie, 4096);
            }
        }
        Marker.assertComesFirst(passive, active);
        TestEndpoint rejected = active.sibling();
        rejected.startConnect(passive.servicePoint());
        passive.nextRequest().reject();
        rejected.expectEnd(PEER_REJECTED);
        active.sibling().startConnect(passive.servicePoint());
        passive.nextRequest();
    }

    private static void assertNoGrowth(Runnable round) {
        // The first round may load what the process then keeps.
        round.run();
        List<Supplier<Collection<?>>> resources =
                List.of(() -> Thread.getAllStackTraces().keySet(), Proc::descriptors, Proc::sharedMappings);
        List<Collection<?>> before =
                resources.stream().<Collection<?>>map(Supplier::get).toList();
        for (int i = 0; i < ROUNDS; i++) {
            round.run();
        }
        for (int i = 0; i < resources.size(); i++) {
            Supplier<Collection<?>> now = resources.get(i);
            Collection<?> earlier = before.get(i);
            until(
                    () -> now.get() + " are no more than " + earlier,
                    () -> now.get().size() <= earlier.size());
        }
    }
}
