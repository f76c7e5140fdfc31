package org.jdapl.tests.faults;

import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertTrue;

import java.io.FileInputStream;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.logging.log4j.LogManager;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.common.os.Libc;
import org.jdapl.internal.common.os.NativeLibraries;
import org.jdapl.registry.Registry;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Peer;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.Proc;
import org.jdapl.tests.support.TestScale;
import org.testng.annotations.Test;

/** Descriptors or memory run out at each step of an open and a connect, in a JVM of its own. */
public final class ShortageFaults extends FaultCase {
    /** Enough for two adapters on any device. */
    private static final int MOST_STEPS = 100;

    private static final int MAP_FIXED = 0x10;

    private static final Duration CONNECT_TIMEOUT = Duration.ofMillis(TestScale.of(2000, 300, 300));

    @Test(dataProvider = "entries", groups = Groups.SMOKE)
    public void descriptorsRunOut(String entry) {
        inChild(
                entry,
                testEndpoint -> atEachStep(entry, left -> {
                    List<FileInputStream> openFiles = new ArrayList<>();
                    try {
                        while (true) {
                            openFiles.add(new FileInputStream("/dev/null"));
                        }
                    } catch (IOException expected) {
                        for (int i = 0; i < left; i++) {
                            openFiles.remove(openFiles.size() - 1).close();
                        }
                    }
                    return () -> {
                        for (FileInputStream file : openFiles) {
                            file.close();
                        }
                    };
                }));
    }

    /** A real limit would kill the JVM at its next malloc, so the library's own mappings are refused instead. */
    @Test(dataProvider = "entriesOrDevices")
    public void memoryRunsOut(String entry) {
        inChild(
                entry,
                testEndpoint -> atEachStep(entry, left -> {
                    Field binding = NativeLibraries.class.getDeclaredField("libc");
                    binding.setAccessible(true);
                    Object real = binding.get(null);
                    AtomicInteger remaining = new AtomicInteger(left);
                    binding.set(
                            null,
                            Proxy.newProxyInstance(
                                    Libc.class.getClassLoader(),
                                    new Class<?>[] {Libc.class},
                                    (proxy, method, arguments) -> {
                                        if (!method.getName().equals("mmap")
                                                || ((int) arguments[3] & MAP_FIXED) != 0
                                                || remaining.getAndDecrement() > 0) {
                                            return method.invoke(real, arguments);
                                        }
                                        // This is the errno of a limit on locked memory, which unlike ENOMEM is not
                                        // retried after a collection.
                                        com.kenai.jffi.LastError.getInstance().set(Errno.EAGAIN);
                                        return -1L;
                                    }));
                    return () -> binding.set(null, real);
                }));
    }

    private interface Shortage {
        /** Leaves only so much of the resource, until the returned object is closed. */
        AutoCloseable leave(int left) throws Exception;
    }

    private static void inChild(String entry, Peer.Action action) {
        PeerProcess child = PeerProcess.start(
                entry,
                Map.of(),
                List.of("prlimit", "--nofile=300"),
                List.of(
                        "-XX:TieredStopAtLevel=1",
                        "-XX:-UseContainerSupport",
                        "-Djdapl.test.scale=" + TestScale.CHOSEN));
        try {
            child.run(action);
        } finally {
            child.kill();
        }
    }

    private static void atEachStep(String entry, Shortage shortage) throws Exception {
        Registry registry = Registry.load();
        // Classes cannot be loaded without descriptors, so those of a success and of a warning come first.
        assertTrue(tryToConnect(registry, entry));
        LogManager.getLogger("org.jdapl").debug("started");
        loadLibraryClasses();
        int descriptors = Proc.descriptors().size();
        int mappings = Proc.sharedMappings().size();
        long threads = libraryThreads();
        int left = 0;
        for (boolean connected = false; !connected; left++) {
            assertTrue(left < MOST_STEPS, "it fails however much is left");
            try (AutoCloseable unused = shortage.leave(left)) {
                connected = tryToConnect(registry, entry);
            }
            int step = left;
            until(
                    () -> "all is given back after step " + step + ": " + Proc.descriptors() + Proc.sharedMappings()
                            + libraryThreads(),
                    () -> Proc.descriptors().size() <= descriptors
                            && Proc.sharedMappings().size() <= mappings
                            && libraryThreads() <= threads);
        }
        assertTrue(left > 3, "it needed only " + left);
    }

    /** Also loads the tests' support, with which a peer may have to wait for its log at any time. */
    static void loadLibraryClasses() throws IOException, ClassNotFoundException {
        for (String place : System.getProperty("java.class.path").split(":", -1)) {
            Path root = Path.of(place);
            Path classes = Files.isDirectory(root.resolve("org/jdapl/internal"))
                    ? root
                    : root.resolve("org/jdapl/tests/support");
            if (Files.isDirectory(classes)) {
                try (Stream<Path> files = Files.walk(classes)) {
                    for (Path file : files.filter(path -> path.toString().endsWith(".class"))
                            .toList()) {
                        Class.forName(
                                root.relativize(file)
                                        .toString()
                                        .replace('/', '.')
                                        .replaceAll("\\.class$", ""),
                                false,
                                ShortageFaults.class.getClassLoader());
                    }
                }
            }
        }
    }

    /** Each failure must be an exception that says what ran out, or an event that ends the connection. */
    private static boolean tryToConnect(Registry registry, String entry) throws InterruptedException {
        try (InterfaceAdapter first = registry.open(entry);
                InterfaceAdapter second = registry.open(entry)) {
            EventDispatcher clientEvents = first.createEventDispatcher(8);
            EventDispatcher answerers = second.createEventDispatcher(8);
            Endpoint client = first.createProtectionZone().createEndpoint(clientEvents);
            Endpoint answerer = second.createProtectionZone().createEndpoint(answerers);
            LocalMemoryRegion source = client.zone().allocate(8);
            RemoteRegion target =
                    answerer.zone().allocate(8, Privilege.REMOTE_WRITE).remote();
            client.connect(
                    second.address(), second.createPublicServicePoint(answerers).qualifier(), CONNECT_TIMEOUT);
            until("the attempt has a result", () -> {
                answerers.poll(
                        event -> {
                            if (event.type() == EventType.CONNECTION_REQUEST) {
                                event.request().accept(answerer);
                            }
                        },
                        1);
                return clientEvents.size() > 0;
            });
            if (clientEvents.poll().orElseThrow().type() != EventType.ESTABLISHED) {
                return false;
            }
            client.postRdmaWrite(source, 0, 8, target, 0, 1);
            Event event = clientEvents.await(TIMEOUT).orElseThrow(() -> new AssertionError("the write hangs"));
            return event.type() == EventType.COMPLETION && event.status() == CompletionStatus.SUCCESS;
        } catch (DatException e) {
            if (e.type() != ReturnType.INSUFFICIENT_RESOURCES) {
                throw new AssertionError("refused as " + e.type(), e);
            }
            return false;
        }
    }

    private static long libraryThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("jdapl"))
                .count();
    }
}
