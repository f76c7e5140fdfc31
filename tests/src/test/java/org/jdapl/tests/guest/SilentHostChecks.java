package org.jdapl.tests.guest;

import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventType;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.Operation;
import org.jdapl.dat.PublicServicePoint;
import org.jdapl.dat.ReturnType;
import org.jdapl.registry.Registry;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/**
 * Peers whose Ethernet address the kernel cannot find, and an interface that loses its address or its link. It adds the
 * device {@code rxe2}, so it runs only in the guest. The link-local GID of {@code rxe0} is silent on that device's
 * link. The device stays, because librdmacm keeps it open and the kernel would wait for that.
 */
public final class SilentHostChecks {
    private static final String ADDRESS = "198.18.0.1/24";
    private static final Path PORT = Path.of("/sys/class/infiniband/rxe2/ports/1");

    private Registry registry;

    @BeforeClass
    public void addTheDevice() throws Exception {
        assertTrue(Files.exists(Path.of("/run/job/script")), "this is not the guest");
        run("ip link add veth2 type veth peer name veth3");
        run("ip address add " + ADDRESS + " dev veth2");
        Files.writeString(Path.of("/proc/sys/net/ipv6/conf/veth2/accept_dad"), "0");
        run("ip link set veth3 up");
        run("ip link set veth2 up");
        run("rdma link add rxe2 type rxe netdev veth2");
        Waiting.until("rxe2 is ready", () -> read("state").contains("ACTIVE") && hasIpv4Gid());
        registry = Registry.load(Files.writeString(Files.createTempFile("jdapl", ".conf"), """
                scm0 u2.0 nonthreadsafe default libdaploscm.so.2 dapl.2.0 "rxe0 1" ""
                scm2 u2.0 nonthreadsafe default libdaploscm.so.2 dapl.2.0 "rxe2 1" ""
                cma2 u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 "veth2 0" ""
                """));
    }

    /** The kernel asks for the client's address for a second, during which the adapter's timers must run. */
    @Test
    public void acceptTowardsASilentHostHoldsUpNoTimeout() {
        try (InterfaceAdapter near = openLinkLocal("scm2");
                InterfaceAdapter far = openLinkLocal("scm0");
                TestEndpoint server = new TestEndpoint(near);
                TestEndpoint client = new TestEndpoint(far)) {
            // A first timeout loads the classes, which is slow under emulation.
            timeOut(server.sibling());
            TestEndpoint bystander = server.sibling();
            bystander.servicePoint();
            bystander.endpoint();

            client.requestAt(server.servicePoint()).accept(server.endpoint());
            timeOut(bystander);
            Events.assertEmpty(server.events());

            assertMentions(server.expect(EventType.ACCEPT_COMPLETION_ERROR), "find a path", "rxe2");
            client.expectEnd(EventType.NON_PEER_REJECTED);
        }
    }

    @Test
    public void closeDuringAConnectLeavesNoThreadAndNoQueuePair() throws Exception {
        String before = queuePairs();
        try (InterfaceAdapter near = openLinkLocal("scm2");
                InterfaceAdapter far = openLinkLocal("scm0");
                TestEndpoint server = new TestEndpoint(near)) {
            for (int i = 0; i < 3; i++) {
                new TestEndpoint(far)
                        .requestAt(server.servicePoint())
                        .accept(server.sibling().endpoint());
            }
        }
        assertEquals(queuePairs(), before);
        assertEquals(
                Thread.getAllStackTraces().keySet().stream()
                        .map(Thread::getName)
                        .filter(name -> name.startsWith("jdapl-verbs"))
                        .toList(),
                List.of());
    }

    @Test(priority = 1)
    public void lostAddressIsNotAQualifierInUse() throws Exception {
        try (InterfaceAdapter adapter = registry.open("cma2");
                TestEndpoint listener = new TestEndpoint(adapter)) {
            run("ip address delete " + ADDRESS + " dev veth2");
            try {
                assertRefused(
                        ReturnType.INVALID_ADDRESS,
                        () -> adapter.createPublicServicePoint(5000, listener.events()),
                        "198.18.0.1 is no longer an address of this host");
            } finally {
                run("ip address add " + ADDRESS + " dev veth2");
                Waiting.until("rxe2 has its GID again", SilentHostChecks::hasIpv4Gid);
            }
            assertEquals(
                    adapter.createPublicServicePoint(5000, listener.events()).qualifier(), 5000);
        }
    }

    @Test
    public void receiveThatIsTooShortGivesEachSideTheSizeThatItKnows() {
        try (InterfaceAdapter adapter = registry.open("scm2");
                TestEndpoint client = new TestEndpoint(adapter);
                TestEndpoint server = new TestEndpoint(adapter)) {
            client.connect(server);
            server.receive(64, 1);
            client.send(100, 2);
            assertMentions(Events.next(server.events()), "the receive has 64 bytes", "IBV_WC_");
            assertMentions(Events.next(client.events()), "the message of 100 bytes", "IBV_WC_REM_");
        }
    }

    @Test(priority = 2)
    public void lostLinkIsNotBlamedOnAKey() throws Exception {
        try (InterfaceAdapter adapter = registry.open("scm2");
                TestEndpoint client = new TestEndpoint(adapter);
                TestEndpoint server = new TestEndpoint(adapter)) {
            client.connect(server);
            run("ip link set veth2 down");
            run("ip address delete " + ADDRESS + " dev veth2");
            client.expectAsync(EventType.ADAPTER_CATASTROPHIC);
            client.send(8, 1);
            Event failed = Events.next(client.events());
            assertEquals(failed.operation(), Operation.SEND);
            assertFalse(failed.status() == CompletionStatus.SUCCESS);
            for (Event event : List.of(failed, client.expect(EventType.BROKEN))) {
                assertMentions(event, "the link of port 1 of rxe2 is down");
                assertFalse(event.reason().contains("key"), event.reason());
            }
        }
    }

    private InterfaceAdapter openLinkLocal(String entry) {
        System.setProperty("jdapl.gid.index", "0");
        try {
            return registry.open(entry);
        } finally {
            System.clearProperty("jdapl.gid.index");
        }
    }

    /** Connects to a listener that never answers. */
    private static void timeOut(TestEndpoint side) {
        PublicServicePoint listener = side.servicePoint();
        side.endpoint().connect(side.adapter().address(), listener.qualifier(), Duration.ofMillis(1));
        side.expectEnd(EventType.TIMED_OUT);
    }

    private static void assertMentions(Event event, String... parts) {
        for (String part : parts) {
            assertTrue(event.reason().contains(part), event + ": " + event.reason());
        }
    }

    private static boolean hasIpv4Gid() {
        return Stream.of(1, 2, 3).anyMatch(index -> read("gids/" + index).endsWith("ffff:c612:0001"));
    }

    private static String queuePairs() throws IOException {
        return new String(
                new ProcessBuilder("rdma", "resource", "show", "qp", "link", "rxe2")
                        .start()
                        .getInputStream()
                        .readAllBytes(),
                StandardCharsets.UTF_8);
    }

    private static String read(String attribute) {
        return LinkChecks.read(PORT.resolve(attribute));
    }

    private static void run(String command) throws IOException, InterruptedException {
        LinkChecks.run(command.split(" ", -1));
    }
}
