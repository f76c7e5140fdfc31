package org.jdapl.tests.tools;

import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.ReturnType;
import org.jdapl.registry.Registry;
import org.jdapl.tests.faults.UnloadFaults;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Datagrams;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Localities;
import org.jdapl.tests.support.Proc;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.TimeoutProbe;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.AfterClass;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * Clients of a proxy that is stopped. Their timeout for the proxy is far longer than the tests wait, so whatever
 * finishes here has not waited for the proxy.
 */
public final class ProxyStoppedTest {
    private static final String TIMEOUT_PROPERTY = "jdapl.proxy.timeout.ms";
    private static final Duration SHORT = Duration.ofMillis(200);

    private ProxyRig rig;
    private InterfaceAdapter direct;
    private InterfaceAdapter proxied;

    @BeforeClass
    public void startProxy() throws IOException {
        rig = new ProxyRig().start();
        direct = rig.openAs("HST");
    }

    @AfterClass(alwaysRun = true)
    public void stopProxy() {
        direct.close();
        rig.close();
    }

    @AfterMethod(alwaysRun = true)
    public void theProxyForgetsTheClient() {
        rig.resume();
        proxied.close();
        Waiting.until("the proxy has no client", () -> rig.status("").contains("clients 0"));
    }

    @DataProvider
    public Object[] localities() {
        return new Object[] {"MSS", "MFO"};
    }

    @Test(dataProvider = "localities")
    public void connectTimesOutAndFlushesItsReceives(String locality) {
        TestEndpoint client = open(locality);
        TestEndpoint listener = new TestEndpoint(direct);
        long qualifier = listener.servicePoint().qualifier();
        client.receive(8, 1);

        rig.pause();
        Background.run(() -> client.endpoint().connect(direct.address(), qualifier, SHORT))
                .result();
        client.expectFailure(Operation.RECEIVE, 1, CompletionStatus.FLUSHED);
        Tool.assertContains(client.expect(EventType.TIMED_OUT).reason(), "the proxy at " + rig.socket);

        rig.resume();
        Localities.assertMoveData(client.sibling(), new TestEndpoint(direct));
    }

    @Test(dataProvider = "localities")
    public void timeoutsFireWhileOtherCallsWaitForTheProxy(String locality) {
        TestEndpoint client = open(locality);
        try (TestEndpoint silent = new TestEndpoint(direct)) {
            TimeoutProbe probe = new TimeoutProbe(client, silent.servicePoint());
            rig.pause();
            Background<LocalMemoryRegion> allocator =
                    Background.call(() -> client.zone().allocate(8));
            proxied.counters();

            probe.report(locality, "a call waits for a stopped proxy");
            assertFalse(allocator.isDone());
            rig.resume();
            assertEquals(allocator.result().length(), 8);
        }
    }

    @Test
    public void connectThatTheProxyHasTakenTimesOut() {
        TestEndpoint client = open("MFO");
        TestEndpoint listener = new TestEndpoint(direct);
        long qualifier = listener.servicePoint().qualifier();
        client.receive(8, 1);
        client.endpoint().connect(direct.address(), qualifier, Duration.ofSeconds(1));

        rig.pause();
        Events.assertFlushed(client.awaitEnd(EventType.TIMED_OUT), Operation.RECEIVE, 1);
    }

    @Test
    public void monitoringNeitherWaitsNorEndsTheAdapter() throws InterruptedException {
        Duration timeout = Duration.ofSeconds(2);
        // A first client warms up the proxy, whose open could otherwise take longer than that timeout.
        rig.openAs("MFO").close();
        TestEndpoint client = open("MFO", timeout);
        client.connect(new TestEndpoint(direct));
        IaAddress address = proxied.address();

        rig.pause();
        assertEquals(proxied.counters().get(Counter.CONNECTIONS), 1);
        assertEquals(proxied.address(), address);
        assertEquals(proxied.asyncDispatcher().await(timeout.plus(SHORT)), Optional.empty());

        rig.resume();
        assertEquals(client.zone().allocate(8).length(), 8);
    }

    @Test
    public void callThatGetsNoAnswerEndsTheAdapterAtTheTimeout() {
        rig.openAs("MFO").close();
        TestEndpoint client = open("MFO", Duration.ofSeconds(2));

        rig.pause();
        assertRefused(ReturnType.ABORT, () -> client.zone().allocate(8), "has not answered for 2000 ms");
        client.expectAsync(EventType.ADAPTER_CATASTROPHIC);
    }

    @Test
    public void openAndStatusEndAtTheTimeoutOrOnAnInterrupt() {
        open("MFO");
        rig.pause();
        List<Runnable> calls = List.of(
                () -> rig.openAs("MFO"), () -> Registry.load(rig.entries).query(Localities.entry(ProxyRig.MCM, "MFO")));
        System.setProperty(TIMEOUT_PROPERTY, "50");
        try (ToolThread status = new ToolThread("proxy --status")) {
            status.failsWith("has not answered");
            calls.forEach(call -> assertRefused(ReturnType.ABORT, call::run, "has not answered for 50 ms"));
        } finally {
            System.clearProperty(TIMEOUT_PROPERTY);
        }
        for (Runnable call : calls) {
            Background.run(() -> {
                        Thread.currentThread().interrupt();
                        assertRefused(ReturnType.ABORT, call::run, "interrupted");
                    })
                    .result();
        }
    }

    @Test
    public void interruptEndsAWaitAndTheLateObjectIsFreed() {
        TestEndpoint client = open("MFO");

        rig.pause();
        List<Runnable> calls = List.of(
                () -> client.zone().allocate(4096),
                client::endpoint,
                () -> client.listen(client.events()),
                proxied::createProtectionZone);
        List<Background<Boolean>> callers = calls.stream()
                .map(call -> Background.asleepIn(() -> {
                    assertRefused(ReturnType.ABORT, call::run, "interrupted");
                    return Thread.interrupted();
                }))
                .toList();
        callers.forEach(Background::interrupt);
        callers.forEach(caller -> assertTrue(caller.result(), "the interrupt is kept"));

        rig.resume();
        // The proxy counts an object from the start of its request, and starts requests in order.
        client.zone().allocate(8).close();
        Waiting.until(
                () -> "only the zone is left in " + rig.status("--json"),
                () -> Tool.number(rig.status("--json"), "objects") == 1);
    }

    @Test
    public void regionAndUnusedEndpointsClose() {
        TestEndpoint client = open("MFO");
        LocalMemoryRegion region = client.zone().allocate(4096);
        client.receive(8, 1);
        TestEndpoint datagrams = client.sibling();
        Datagrams.use(datagrams);

        rig.pause();
        Background.run(() -> {
                    region.close();
                    client.endpoint().close();
                    datagrams.endpoint().close();
                })
                .result();

        rig.resume();
        Waiting.until("the proxy has freed them", () -> rig.status("").contains("endpoints 0, regions 1,"));
    }

    @Test
    public void closesDoNotWaitBehindCreations() {
        TestEndpoint client = open("MFO");
        ProtectionZone zone = proxied.createProtectionZone();
        LocalMemoryRegion region = zone.allocate(4096);
        EventDispatcher events = proxied.createEventDispatcher(8);
        Endpoint modified = zone.createEndpoint(events);

        rig.pause();
        List<Background<?>> creators = new ArrayList<>();
        creators.add(Background.asleepIn(() -> {
            modified.modify(modified.options());
            return modified;
        }));
        // These are more than an adapter has threads for creations.
        for (int i = 0; i < 20; i++) {
            creators.add(Background.asleepIn(() -> zone.allocate(8)));
        }
        Background.run(() -> {
                    region.close();
                    zone.close();
                    zone.close();
                    events.close();
                })
                .result();
        creators.forEach(creator -> assertRefused(ReturnType.INVALID_HANDLE, creator::result, "closed"));

        rig.resume();
        client.zone().allocate(8).close();
        Waiting.until(
                () -> "only the other zone is left in " + rig.status("--json"),
                () -> Tool.number(rig.status("--json"), "objects") == 1);
    }

    @Test(dataProvider = "localities")
    public void closeEndsEveryWaitAndFreesEverything(String locality) {
        TestEndpoint client = open(locality);
        TestEndpoint peer = new TestEndpoint(direct);
        client.connect(peer);
        client.receive(8, 1);
        client.servicePoint();
        TestEndpoint idle = client.sibling();

        rig.pause();
        Background<Event> waiter = Background.asleepIn(() -> Events.next(idle.events()));
        Background<LocalMemoryRegion> allocator =
                Background.asleepIn(() -> client.zone().allocate(8));
        assertFalse(proxyMappings().isEmpty());
        Background.run(proxied::close).result();
        assertRefused(ReturnType.ABORT, waiter::result, "closed");
        assertRefused(ReturnType.INVALID_HANDLE, allocator::result, "closed");
        assertEquals(proxyMappings(), List.of());
        assertEquals(
                Thread.getAllStackTraces().keySet().stream()
                        .map(Thread::getName)
                        .filter(name -> name.startsWith("jdapl-proxy"))
                        .toList(),
                List.of());

        rig.resume();
        peer.expectEnd(EventType.DISCONNECTED, EventType.BROKEN);
    }

    @Test
    public void copyIsUnloadedAfterAnInterruptedClose() throws Exception {
        open("MFO");
        // The JDK's thread that waits for the command "kill" would inherit the job's class loader.
        ThreadPoolExecutor outside = new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
        outside.prestartCoreThread();
        try {
            Runnable pause =
                    () -> CompletableFuture.runAsync(rig::pause, outside).join();
            UnloadFaults.assertUnloads(
                    ClassLoader.getPlatformClassLoader(),
                    CancelledJob.class,
                    Localities.entry(ProxyRig.MCM, "MFO"),
                    List.of(rig.entries, pause));
        } finally {
            outside.shutdown();
        }
    }

    /** Closes with the interrupt flag set, so that the close returns before it has finished. */
    public static final class CancelledJob implements BiConsumer<String, List<Object>> {
        @Override
        public void accept(String entry, List<Object> arguments) {
            try (InterfaceAdapter adapter =
                    Registry.load((Path) arguments.get(0)).open(entry)) {
                TestEndpoint client = new TestEndpoint(adapter);
                client.zone().createAddressHandle(Datagrams.use(client).localAddress());
                client.sibling().startConnect(client.servicePoint());
                ((Runnable) arguments.get(1)).run();
                Thread.currentThread().interrupt();
            } finally {
                Thread.interrupted();
            }
        }
    }

    private TestEndpoint open(String locality) {
        return open(locality, Waiting.TIMEOUT.multipliedBy(10));
    }

    private TestEndpoint open(String locality, Duration timeout) {
        System.setProperty(TIMEOUT_PROPERTY, "" + timeout.toMillis());
        try {
            proxied = rig.openAs(locality);
        } finally {
            System.clearProperty(TIMEOUT_PROPERTY);
        }
        return new TestEndpoint(proxied);
    }

    private static List<String> proxyMappings() {
        return Proc.sharedMappings().stream()
                .filter(line -> line.contains("memfd:") && line.contains("proxy"))
                .toList();
    }
}
