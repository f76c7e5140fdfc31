package org.jdapl.tests.faults;

import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotEquals;

import java.lang.ref.WeakReference;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import jdk.jfr.Recording;
import org.jdapl.dat.Capability;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.messaging.Message;
import org.jdapl.messaging.Messenger;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.TestScale;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/**
 * Loads the library anew, as an application server does for each job. The job runs on a thread that outlives it, so
 * that a thread-local value would keep its class loader too.
 */
public final class UnloadFaults extends FaultCase {
    private static final Duration BETWEEN_COLLECTIONS = Duration.ofMillis(100);

    @Test(dataProvider = "entriesOrDevices", groups = Groups.SMOKE)
    public void closedCopyIsUnloaded(String entry) throws Exception {
        assertUnloads(ClassLoader.getPlatformClassLoader(), Everything.class, entry, List.of());
    }

    @Test(dataProvider = "devices")
    public void copyIsUnloadedWhileItsPeerIsStopped(String entry) throws Exception {
        PeerProcess peer = PeerProcess.start(entry, Map.of());
        // The JDK's thread that waits for the command "kill" would inherit the job's class loader.
        ThreadPoolExecutor outside = new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
        outside.prestartCoreThread();
        try {
            Runnable pause =
                    () -> CompletableFuture.runAsync(peer::pause, outside).join();
            Runnable accept = () -> {
                peer.run(remote -> remote.receive(8, 1));
                peer.run(TestEndpoint::accept);
            };
            assertUnloads(
                    ClassLoader.getPlatformClassLoader(),
                    WithStoppedPeer.class,
                    entry,
                    List.of(peer.address().toString(), peer.qualifier(), accept, pause));
        } finally {
            outside.shutdown();
            peer.kill();
        }
    }

    /** Returns none under emulation, where Log4j and the recorder take too long to start. */
    @DataProvider
    public static Object[] firstUnlessEmulated() {
        return TestScale.CHOSEN == TestScale.EMULATED ? new Object[0] : firstOfSharedMemory();
    }

    /** Flink, for example, shares its Log4j with the jobs. */
    @Test(dataProvider = "firstUnlessEmulated")
    public void recorderAndSharedLog4jDoNotKeepACopy(String entry) {
        PeerProcess host = PeerProcess.start(
                entry,
                Map.of("DAPL_DBG_TYPE", "0x8b"),
                List.of(),
                List.of(
                        // The tests' own factory belongs to the other Log4j, on the class path.
                        "-Dlog4j2.logEventFactory=org.apache.logging.log4j.core.impl.DefaultLogEventFactory"));
        try {
            host.run(unused -> {
                try (Recording recording = new Recording();
                        URLClassLoader shared = new URLClassLoader(
                                classPath(place -> place.contains("log4j-")), ClassLoader.getPlatformClassLoader())) {
                    recording.start();
                    // Log4j's shutdown hook refers to whoever starts Log4j.
                    Thread.currentThread().setContextClassLoader(shared);
                    shared.loadClass("org.apache.logging.log4j.LogManager")
                            .getMethod("getLogger", String.class)
                            .invoke(null, "host");
                    assertUnloads(shared, Everything.class, entry, List.of());
                }
            });
        } finally {
            host.kill();
        }
    }

    /** Runs a job in a new copy of the library, and asserts that the collector then unloads that copy. */
    public static void assertUnloads(ClassLoader parent, Class<?> job, String entry, List<Object> arguments)
            throws Exception {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        WeakReference<ClassLoader> loader = runInNewLoader(parent, job, entry, arguments);
        long[] lastCollection = {System.nanoTime() - BETWEEN_COLLECTIONS.toNanos()};
        until(() -> "the class loader is collected; new threads: " + threadsSince(before), () -> {
            if (System.nanoTime() - lastCollection[0] >= BETWEEN_COLLECTIONS.toNanos()) {
                System.gc();
                lastCollection[0] = System.nanoTime();
            }
            return loader.refersTo(null);
        });
        until(
                () -> "the copy's threads have ended: " + threadsSince(before),
                () -> threadsSince(before).stream().noneMatch(name -> name.startsWith("jnr")));
    }

    @SuppressWarnings("unchecked") // The jobs are declared below.
    private static WeakReference<ClassLoader> runInNewLoader(
            ClassLoader parent, Class<?> job, String entry, List<Object> arguments) throws Exception {
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader loader = new URLClassLoader(classPath(place -> !place.contains("log4j-")), parent)) {
            Thread.currentThread().setContextClassLoader(loader);
            Class<?> copy = loader.loadClass(job.getName());
            assertNotEquals(copy, job);
            ((BiConsumer<String, List<Object>>) copy.getConstructor().newInstance()).accept(entry, arguments);
            return new WeakReference<>(loader);
        } finally {
            Thread.currentThread().setContextClassLoader(context);
        }
    }

    private static URL[] classPath(Predicate<String> wanted) throws MalformedURLException {
        List<URL> urls = new ArrayList<>();
        for (String place : System.getProperty("java.class.path").split(":", -1)) {
            if (wanted.test(place)) {
                urls.add(Path.of(place).toUri().toURL());
            }
        }
        return urls.toArray(URL[]::new);
    }

    private static Set<String> threadsSince(Set<Thread> before) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !before.contains(thread))
                .map(Thread::getName)
                .collect(Collectors.toSet());
    }

    /** Uses each part of the library that has a thread, a native resource or a static field. */
    public static final class Everything implements BiConsumer<String, List<Object>> {
        /** A view in a static field of the same loader stays reachable for as long as the library does. */
        static ByteBuffer kept;

        @Override
        public void accept(String entry, List<Object> arguments) {
            try (TestEndpoint client = TestEndpoint.open(entry);
                    TestEndpoint server = TestEndpoint.open(entry)) {
                assertWorks(client, server);
                kept = client.zone().allocate(4096).view(0, 4096);
                CompletableFuture<Void> called = new CompletableFuture<>();
                client.newNotificationObject(client.events()).setCallback(events -> called.complete(null));
                client.events().postSoftwareEvent(1);
                await(called);
                server.newNotificationObject(server.events()).channel();
                if (client.adapter().attributes().supports(Capability.DATAGRAMS)) {
                    exchangeMessages(client.adapter(), server.adapter());
                }
            }
        }

        private static void exchangeMessages(InterfaceAdapter first, InterfaceAdapter second) {
            try (Messenger sender = Messenger.open(first, "sender");
                    Messenger receiver = Messenger.open(second, "receiver")) {
                sender.setPeer("receiver", receiver.contact());
                CompletableFuture<Message> received = receiver.receive(1);
                await(sender.send("receiver", 1, ByteBuffer.allocate(100_000)));
                assertEquals(await(received).sender(), "sender");
            }
        }

        private static <T> T await(CompletableFuture<T> future) {
            try {
                return future.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }
    }

    /** Closes with a connection, requests and a connect that wait for the peer. */
    public static final class WithStoppedPeer implements BiConsumer<String, List<Object>> {
        @Override
        public void accept(String entry, List<Object> arguments) {
            IaAddress address = IaAddress.of((String) arguments.get(0));
            long qualifier = (Long) arguments.get(1);
            try (TestEndpoint client = TestEndpoint.open(entry)) {
                client.endpoint().connect(address, qualifier, TIMEOUT);
                ((Runnable) arguments.get(2)).run();
                client.expect(EventType.ESTABLISHED);
                ((Runnable) arguments.get(3)).run();
                client.send(8, 1);
                client.send(8, 2);
                client.sibling().endpoint().connect(address, qualifier, TIMEOUT);
            }
        }
    }
}
