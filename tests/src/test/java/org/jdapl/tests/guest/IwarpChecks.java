package org.jdapl.tests.guest;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.toSet;
import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.EventType.BROKEN;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.TIMED_OUT;
import static org.jdapl.dat.Operation.RDMA_READ;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.jdapl.dat.ReturnType.CONN_QUAL_IN_USE;
import static org.jdapl.dat.ReturnType.MODEL_NOT_SUPPORTED;
import static org.jdapl.dat.ReturnType.PRIVILEGES_VIOLATION;
import static org.jdapl.tests.guest.CardQuirkChecks.assertMentions;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.QUIET;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventType;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.SegmentList;
import org.jdapl.dat.ServiceType;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** What is particular to iWARP. These cases run only in the guest that has siw. */
public final class IwarpChecks extends OneProcessCase {
    @Factory(dataProvider = "entries")
    public IwarpChecks(String entry) {
        super(entry);
    }

    @DataProvider
    public static Object[] otherLibraries() {
        return new Object[] {"libdaploscm", "libdaploucm", "libdaplomcm"};
    }

    @Test(dataProvider = "otherLibraries")
    public void otherConnectionManagersPointAtCma(String library) throws IOException {
        Path conf = Files.writeString(
                local.newScratch().directory().resolve("dat.conf"),
                "other u2.0 nonthreadsafe default " + library + ".so.2 dapl.2.0 \"siw0 1\" \"\"");
        assertRefused(
                MODEL_NOT_SUPPORTED,
                () -> SharedAdapters.open("other", Map.of("jdapl.conf", conf.toString())),
                "siw0 uses iWARP",
                "libdaplofa");
    }

    @Test
    public void missingOperationsAreRefusedByNameAndTheConnectionLives() {
        local.connect(remote);
        Endpoint endpoint = local.endpoint();
        RemoteRegion target = remote.memory().remote();
        assertRefused(
                MODEL_NOT_SUPPORTED,
                () -> endpoint.postRdmaWriteWithImmediate(local.memory(), 0, 8, target, 0, 1, 2, DEFAULT),
                "IMMEDIATE_DATA");
        assertRefused(
                MODEL_NOT_SUPPORTED,
                () -> local.sibling().useEndpoint(options -> options.serviceType(ServiceType.DATAGRAM)),
                "DATAGRAMS");
        LocalMemoryRegion unreachable = local.zone().allocate(8, LOCAL_WRITE);
        assertRefused(
                PRIVILEGES_VIOLATION,
                () -> endpoint.postRdmaRead(unreachable, 0, 8, target, 0, 3),
                "REMOTE_WRITE",
                "READ_WITHOUT_REMOTE_WRITE");
        assertConnectionWorks();
    }

    /** The window is one copy of the kernel's on the other CPU, so the conformance suite's single try seldom hits it. */
    @Test
    public void noWriteLandsInABufferAfterItsRegionHasClosed() {
        int size = 32 << 10;
        LocalMemoryRegion source = local.useMemory(MemoryKind.ALLOCATED, size);
        source.fill(0, size, (byte) 1);
        ByteBuffer buffer = ByteBuffer.allocateDirect(size);
        byte[] zeros = new byte[size];
        for (int race = 0; race < 100; race++) {
            Endpoint endpoint = local.useDepth(16);
            remote.useDepth(1);
            local.connect(remote);
            LocalMemoryRegion region = remote.zone().register(buffer, LOCAL_WRITE, REMOTE_WRITE);
            RemoteRegion target = region.remote();
            Background<EventType> writer = Background.call(() -> {
                while (true) {
                    if (!endpoint.tryPostRdmaWrite(source, 0, size, target, 0, 1, DEFAULT)) {
                        EventType type = Events.next(local.events()).type();
                        if (type.isTerminal()) {
                            return type;
                        }
                    }
                }
            });
            until("writing is under way", () -> buffer.get(size - 1) == 1);
            region.close();
            buffer.put(0, zeros);
            writer.result();
            remote.expect(BROKEN, DISCONNECTED);
            assertEquals(buffer.mismatch(ByteBuffer.wrap(zeros)), -1, "the first byte written after close " + race);
            endpoint.close();
            Events.drain(local.events());
        }
    }

    /** The relay does what siw seldom does: it keeps the client's first frames from the server until more arrive. */
    @Test
    public void clientRepeatsItsMarkerBehindAnEarlyRequest() {
        until(
                "a request is posted early enough",
                () -> Background.call(this::deliverEarlyRequest).result());
    }

    /** Returns false, with nothing checked, if the machine was too slow to post before the marker was due. */
    private boolean deliverEarlyRequest() throws IOException {
        try (TestEndpoint client = local.sibling();
                TestEndpoint server = remote.sibling();
                IwarpRelay relay = new IwarpRelay(client.endpoint(), server.servicePoint())) {
            server.receive(8, 1);
            server.accept();
            long start = System.nanoTime();
            relay.passAccept();
            client.expect(ESTABLISHED);
            client.send(8, 2);
            if (System.nanoTime() - start > Duration.ofMillis(700).toNanos()) {
                return false;
            }
            byte[] marker = relay.takeFromClient();
            byte[] request = relay.takeFromClient();
            assertEquals(relay.takeFromClient(), marker);
            for (byte[] frame : List.of(marker, request, marker)) {
                relay.passToServer(frame);
            }
            server.expectSuccess(RECEIVE, 1, 8);
            client.expectSuccess(SEND, 2, 8);
            // Neither side has an event for the marker.
            server.receive(8, 3);
            client.send(8, 4);
            relay.passToServer(relay.takeFromClient());
            server.expectSuccess(RECEIVE, 3, 8);
            client.expectSuccess(SEND, 4, 8);
            return true;
        }
    }

    @Test
    public void sendThatFindsNoReceiveEndsTheConnectionAndBothSidesLearnWhy() {
        local.useEndpoint(options -> options.connectionDispatcher(local.newDispatcher(2)));
        local.connect(remote);
        local.send(8, 1);
        assertMentions(local.expect(BROKEN, DISCONNECTED), "no receive");
        assertMentions(remote.expect(BROKEN, DISCONNECTED), "no receive");
    }

    @Test
    public void defaultEndpointHoldsItsDepthOfReadsWithAllTheirSegments() {
        local.connect(remote);
        int depth = local.endpoint().options().requestDepth();
        int segments = local.endpoint().options().maxSegments();
        Contents.write(remote.memory(), 0, segments, 1);
        SegmentList bytes = new SegmentList();
        for (int i = 0; i < segments; i++) {
            bytes.add(local.memory(), i, 1);
        }
        RequestBatch batch = local.endpoint().createBatch();
        for (int cookie = 0; cookie < depth; cookie++) {
            batch.rdmaRead(bytes, remote.memory().remote(), 0, cookie, DEFAULT);
        }
        assertEquals(batch.post(), depth);
        for (int cookie = 0; cookie < depth; cookie++) {
            local.expectSuccess(RDMA_READ, cookie, segments);
        }
        Contents.assertHoldsOnly(local.memory(), 0, segments, 1);
    }

    /** The write completes as soon as TCP has it. */
    @Test
    public void peerHasEveryByteWhenAGracefulDisconnectEnds() {
        long size = largestSize();
        local.useMemory(MemoryKind.ALLOCATED, size);
        Contents.write(local.memory(), 0, size, 1);
        LocalMemoryRegion target = remote.useMemory(MemoryKind.ALLOCATED, size);
        local.connect(remote);
        local.endpoint().postRdmaWrite(local.memory(), 0, size, target.remote(), 0, 1);
        local.endpoint().disconnectGracefully(Duration.ofDays(1));
        local.expectSuccess(RDMA_WRITE, 1, size);
        local.expectEnd(DISCONNECTED);
        Contents.assertHolds(target, size - 64, 64, 1 + size - 64);
        Contents.assertHolds(target, 0, size, 1);
    }

    @Test
    public void solicitedMessageWakesAThreadThatWaitsOnlyForThose() {
        local.useEndpoint(options -> options.solicitedWait(true));
        local.connect(remote);
        for (int cookie = 0; cookie < 3; cookie++) {
            local.receive(8, cookie);
            Background<Event> waiter = Background.asleepIn(() -> Events.next(local.events()));
            remote.endpoint().postSend(remote.memory(), 0, 8, 0, CompletionFlags.SOLICITED);
            assertEquals(waiter.result().cookie(), cookie);
        }
    }

    @Test
    public void gracefulDisconnectFromAPeerThatIsSendingDeliversAndIsNoFailure() {
        int size = 1 << 20;
        for (int round = 0; round < 8; round++) {
            TestEndpoint client = local.sibling();
            TestEndpoint server = remote.sibling();
            RemoteRegion sink =
                    client.zone().allocate(size, LOCAL_WRITE, REMOTE_WRITE).remote();
            LocalMemoryRegion source = server.zone().allocate(size);
            client.connect(server);
            Contents.write(client.memory(), 0, 8, round);
            for (int cookie = 0; cookie < 16; cookie++) {
                server.endpoint().postRdmaWrite(source, 0, size, sink, 0, cookie);
            }
            client.endpoint()
                    .postRdmaWrite(client.memory(), 0, 8, server.memory().remote(), 0, 1);
            client.endpoint().disconnectGracefully(Duration.ofDays(1));
            client.expectSuccess(RDMA_WRITE, 1, 8);
            client.expectEnd(DISCONNECTED);
            Contents.assertHolds(server.memory(), 0, 8, round);
        }
    }

    /** There are more attempts than the adapter has threads. The driver would give them up after 10 s. */
    @Test
    public void abandonedAttemptsHoldNoThreadAndHoldUpNoOtherConnect() throws IOException {
        int attempts = 70;
        List<Socket> silent = new ArrayList<>();
        try (ServerSocket socket = tcpListener()) {
            for (int i = 0; i < attempts; i++) {
                try (Endpoint endpoint = local.zone().createEndpoint(local.newDispatcher(2))) {
                    endpoint.connect(local.adapter().address(), socket.getLocalPort(), TIMEOUT);
                    silent.add(socket.accept());
                }
            }
            // An id that the driver has just given up may be in that call for a moment.
            assertTrue(threadsIn("rdma_destroy_id") < 4, "threads wait for the silent peer");
            local.connect(remote);
        } finally {
            for (Socket socket : silent) {
                socket.close();
            }
        }
    }

    @Test
    public void qualifierIsATcpPort() throws IOException {
        try (ServerSocket socket = tcpListener()) {
            assertRefused(
                    CONN_QUAL_IN_USE,
                    () -> local.adapter().createPublicServicePoint(socket.getLocalPort(), local.events()),
                    "TCP socket");
        }
    }

    /** The kernel holds the queue pair of an unanswered request, and no call may wait for that. */
    @Test
    public void silentPeerDelaysNeitherTheTimeoutNorACloseAndNothingLeaks() throws IOException {
        local.connect(remote);
        Set<String> before = kernelObjects();
        try (ServerSocket socket = tcpListener()) {
            TestEndpoint own = TestEndpoint.open(entry);
            own.endpoint().connect(own.adapter().address(), socket.getLocalPort(), QUIET.plusSeconds(1));
            try (Socket silent = socket.accept()) {
                assertEquals(new String(silent.getInputStream().readNBytes(16), US_ASCII), "MPA ID Req Frame");
                own.expectEnd(TIMED_OUT);
                own.close();
                assertConnectionWorks();
                // The driver has not given up yet, so the close has not waited for it.
                assertTrue(kernelObjects().stream()
                        .anyMatch(object -> object.startsWith("lqpn") && !before.contains(object)));
            }
        }
        until(
                () -> "the kernel has only " + before + ", and not " + kernelObjects(),
                () -> before.containsAll(kernelObjects()));
    }

    /** The peer sends nothing, since an answer that is not iWARP crashes siw in Linux 6.12. */
    @Test
    public void tcpServiceThatHangsUpEndsTheAttempt() throws IOException {
        try (ServerSocket socket = tcpListener()) {
            local.endpoint().connect(local.adapter().address(), socket.getLocalPort(), TIMEOUT.multipliedBy(2));
            try (Socket stranger = socket.accept()) {
                assertTrue(stranger.getInputStream().read() >= 0);
            }
            Event end = Events.next(local.events());
            Events.assertType(end, EventType.NON_PEER_REJECTED, EventType.UNREACHABLE);
            assertMentions(end, Integer.toString(socket.getLocalPort()));
        }
        local.endpoint().reset();
        local.connect(remote);
        assertConnectionWorks();
    }

    private static long threadsIn(String call) {
        return Thread.getAllStackTraces().values().stream()
                .filter(stack -> Arrays.stream(stack)
                        .anyMatch(frame -> frame.getMethodName().equals(call)))
                .count();
    }

    private ServerSocket tcpListener() throws IOException {
        return new ServerSocket(0, 1, local.adapter().address().host());
    }

    /** Returns the kinds and numbers of the objects that the kernel has on the device. */
    private static Set<String> kernelObjects() {
        String listing = Background.call(() -> {
                    String script = "for kind in qp cq pd ctx; do rdma resource show $kind; done";
                    Process rdma = new ProcessBuilder("sh", "-ec", script).start();
                    String output = new String(rdma.getInputStream().readAllBytes(), US_ASCII);
                    assertEquals(rdma.waitFor(), 0);
                    return output;
                })
                .result();
        return Pattern.compile("(lqpn|cqn|pdn|ctxn) \\d+")
                .matcher(listing)
                .results()
                .map(MatchResult::group)
                .collect(toSet());
    }
}
