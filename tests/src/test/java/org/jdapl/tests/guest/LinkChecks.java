package org.jdapl.tests.guest;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.Operation;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.registry.Dat;
import org.jdapl.registry.Registry;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;

/** The choice of GID, and the link going down. It reconfigures {@code eth0}, so it runs only in the guest, and alone. */
public final class LinkChecks {
    private static final List<String> ENTRIES = List.of("ofa-v2-rxe0-1s", "ofa-v2-rxe0-1u", "ofa-v2-rxe0-1m");
    private static final String IPV4_GID = "0000:0000:0000:0000:0000:ffff:c000:0201";
    private static final String GID_INDEX = "jdapl.gid.index";

    @BeforeClass
    public void requireTheGuest() {
        assertTrue(Files.exists(Path.of("/run/job/script")), "this is not the guest");
    }

    @Test
    public void settingOverridesTheGid() {
        System.setProperty(GID_INDEX, "0");
        try {
            for (String entry : ENTRIES) {
                try (TestEndpoint client = TestEndpoint.open(entry);
                        TestEndpoint server = TestEndpoint.open(entry)) {
                    assertTrue(gidOf(client).startsWith("fe80:"), gidOf(client));
                    exchange(client, server);
                }
            }
        } finally {
            System.clearProperty(GID_INDEX);
        }
    }

    /** Unlike {@code eth0}, this interface asks its network for addresses, and no one answers. */
    @Test(priority = 2)
    public void connectToASilentHostKeepsTryingUntilItsTimeout() throws Exception {
        ip("link", "add", "veth0", "type", "veth", "peer", "name", "veth1");
        ip("address", "add", "198.51.100.1/24", "dev", "veth0");
        ip("link", "set", "veth1", "up");
        ip("link", "set", "veth0", "up");
        run("rdma", "link", "add", "rxe1", "type", "rxe", "netdev", "veth0");
        Path state = Path.of("/sys/class/infiniband/rxe1/ports/1");
        Waiting.until(
                "rxe1 is ready",
                () -> read(state.resolve("state")).contains("ACTIVE")
                        && firstGids("rxe1").contains("0000:0000:0000:0000:0000:ffff:c633:6401"));
        Path conf = Files.writeString(
                Files.createTempFile("jdapl", ".conf"),
                "u u2.0 nonthreadsafe default libdaploucm.so.2 dapl.2.0 \"rxe1 1\" \"\"");
        try (InterfaceAdapter adapter = Registry.load(conf).open("u");
                TestEndpoint testEndpoint = new TestEndpoint(adapter)) {
            byte[] gid = adapter.address().gid();
            gid[gid.length - 1] = 2;
            testEndpoint
                    .endpoint()
                    .connect(IaAddress.ofFabric(0, 17, gid, adapter.address().scope()), 1000, Duration.ofSeconds(3));
            testEndpoint.expectEnd(EventType.TIMED_OUT);
        }
    }

    @Test(priority = 1)
    public void openAdaptersFindTheirGidAgainAfterTheLinkReturns() throws Exception {
        List<TestEndpoint> testEndpoints = new ArrayList<>();
        try {
            for (String entry : ENTRIES) {
                testEndpoints.add(TestEndpoint.open(entry));
                testEndpoints.add(TestEndpoint.open(entry));
            }
            assertEquals(gidOf(testEndpoints.get(0)), IPV4_GID);
            int oldIndex = awaitGid(IPV4_GID);
            exchangeInPairs(testEndpoints);

            // Closing one open of an entry must not silence the others.
            ENTRIES.forEach(entry -> Dat.open(entry).close());
            List<Background<Void>> streams = new ArrayList<>();
            for (int i = 0; i < testEndpoints.size(); i += 2) {
                streams.add(streamUntilBroken(testEndpoints.get(i), testEndpoints.get(i + 1)));
            }

            ip("link", "set", "eth0", "down");
            for (TestEndpoint testEndpoint : testEndpoints) {
                testEndpoint.expectAsync(EventType.ADAPTER_CATASTROPHIC);
            }
            // The addresses come back in another order.
            ip("address", "flush", "dev", "eth0");
            streams.forEach(Background::result);
            testEndpoints.forEach(testEndpoint -> testEndpoint.endpoint().close());
            testEndpoints.forEach(
                    testEndpoint -> Events.drain(testEndpoint.adapter().asyncDispatcher())
                            .forEach(event -> Events.assertType(event, EventType.ENDPOINT_BROKEN)));
            ip("link", "set", "eth0", "up");
            ip("address", "add", "2001:db8::1/64", "dev", "eth0", "nodad");
            awaitGid("2001:0db8:0000:0000:0000:0000:0000:0001");
            ip("address", "add", "192.0.2.1/24", "dev", "eth0");
            assertNotEquals(awaitGid(IPV4_GID), oldIndex);

            exchangeInPairs(testEndpoints);
            // Neither the port's return nor its new addresses are errors.
            testEndpoints.forEach(
                    testEndpoint -> Events.assertEmpty(testEndpoint.adapter().asyncDispatcher()));
        } finally {
            testEndpoints.forEach(TestEndpoint::close);
        }
    }

    private static Background<Void> streamUntilBroken(TestEndpoint client, TestEndpoint server) {
        client.connect(server);
        RemoteRegion target = server.memory().remote();
        return Background.run(() -> {
            Event event;
            do {
                client.endpoint().postRdmaWrite(client.memory(), 0, 8, target, 0, 1);
                event = Events.next(client.events());
            } while (event.type() == EventType.COMPLETION && event.status() == CompletionStatus.SUCCESS);
            Events.assertType(
                    event.type() == EventType.COMPLETION ? Events.next(client.events()) : event,
                    EventType.BROKEN,
                    EventType.DISCONNECTED);
        });
    }

    private static void exchangeInPairs(List<TestEndpoint> testEndpoints) {
        for (int i = 0; i < testEndpoints.size(); i += 2) {
            try (TestEndpoint client = new TestEndpoint(testEndpoints.get(i).adapter());
                    TestEndpoint server =
                            new TestEndpoint(testEndpoints.get(i + 1).adapter())) {
                exchange(client, server);
            }
        }
    }

    private static void exchange(TestEndpoint client, TestEndpoint server) {
        client.connect(server);
        server.receive(8, 1);
        client.memory().putLong(0, 42);
        client.send(8, 2);
        client.expectSuccess(Operation.SEND, 2, 8);
        server.expectSuccess(Operation.RECEIVE, 1, 8);
        assertEquals(server.memory().getLong(0), 42);
    }

    private static String gidOf(TestEndpoint testEndpoint) {
        return testEndpoint.adapter().attributes().named().get("DAT_IB_GID");
    }

    /** Waits until the kernel lists a GID, and returns its index. */
    private static int awaitGid(String gid) {
        Waiting.until("the table has " + gid, () -> firstGids("rxe0").contains(gid));
        return firstGids("rxe0").indexOf(gid);
    }

    private static List<String> firstGids(String device) {
        return firstGids(device, 8);
    }

    static List<String> firstGids(String device, int count) {
        return IntStream.range(0, count)
                .mapToObj(index -> read(Path.of("/sys/class/infiniband", device, "ports/1/gids/" + index)))
                .toList();
    }

    static String read(Path file) {
        try {
            return Files.readString(file).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void ip(String... arguments) throws IOException, InterruptedException {
        run(Stream.concat(Stream.of("ip"), Stream.of(arguments)).toArray(String[]::new));
    }

    static void run(String... command) throws IOException, InterruptedException {
        assertEquals(new ProcessBuilder(command).inheritIO().start().waitFor(), 0, String.join(" ", command));
    }
}
