package org.jdapl.tests.tools;

import static org.jdapl.tests.support.Events.expect;
import static org.testng.Assert.assertEquals;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.registry.Dat;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.Test;

/**
 * Our client against a server that has the habits of C's: it leaves garbage in its record and its messages, listens
 * late, offers its target for reads, and is slow to put the text there.
 */
public final class CLikePeerTest {
    private static final int SIZE = 256;
    private static final int QUALIFIER = 45_301;
    private static final Duration LATE = Duration.ofMillis(300);

    private EventDispatcher requests;
    private EventDispatcher receives;
    private LocalMemoryRegion triplets;
    private Endpoint endpoint;
    private int tripletsTaken;

    @Test
    public void theClientPasses() throws Exception {
        try (InterfaceAdapter adapter = Dat.open("ofa-v2-scif0-m");
                ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Tool client = new Tool("dtest -h 127.0.0.1 -B 3 -b " + SIZE + " --qualifier " + QUALIFIER + " --port "
                        + listener.getLocalPort())) {
            listener.setSoTimeout((int) Waiting.TIMEOUT.toMillis());
            try (Socket socket = listener.accept()) {
                socket.getOutputStream().write(record(adapter));
                client.awaitOutput(Pattern.compile("Local Address"));
                Thread.sleep(LATE.toMillis());
                serve(adapter);
                Tool.assertContains(
                        client.succeeds(), "CLIENT: RCV RDMA read buffer contains: server RDMA read data...");
            }
        }
    }

    private void serve(InterfaceAdapter adapter) throws InterruptedException {
        ProtectionZone zone = adapter.createProtectionZone();
        LocalMemoryRegion target = zone.allocate(100 * SIZE, Privilege.values());
        LocalMemoryRegion source = zone.allocate(SIZE, Privilege.values());
        EventDispatcher connections = accept(zone);
        triplets.put(48, target.remote().slice(0, SIZE).toTriplet());
        sendTriplet();
        RemoteRegion written = takeTriplet();

        source.put(0, image("server RDMA write data...\0"));
        endpoint.postRdmaWrite(source, 0, SIZE, written, 0, 0, CompletionFlags.SUPPRESS);
        RemoteRegion offered = takeTriplet();
        sendTriplet();
        assertEquals(contents(target), image("client RDMA write data...\0"));

        // The server reads at once, which is too early for a client that prepares its text only now.
        endpoint.postRdmaRead(source, 0, SIZE, offered, 0, 0);
        complete(requests, SIZE);
        assertEquals(contents(source), image("client RDMA read data...\0\0"));
        Thread.sleep(LATE.toMillis());
        target.put(0, "server RDMA read data...\0".getBytes(StandardCharsets.US_ASCII));
        sendTriplet();
        takeTriplet();

        for (long i = 0; i < 100; i++) {
            endpoint.postReceive(target, i * SIZE, SIZE, i);
        }
        source.putByte(0, (byte) 0xaa);
        for (long i = 0; i < 100; i++) {
            complete(receives, SIZE);
            assertEquals(target.getByte(i * SIZE), 0x55);
            endpoint.postSend(source, 0, SIZE, 0, CompletionFlags.SUPPRESS);
        }
        expect(connections, EventType.DISCONNECTED);
    }

    private EventDispatcher accept(ProtectionZone zone) {
        InterfaceAdapter adapter = zone.adapter();
        EventDispatcher connections = adapter.createEventDispatcher(8);
        requests = adapter.createEventDispatcher(128);
        receives = adapter.createEventDispatcher(128);
        triplets = zone.allocate(64, Privilege.LOCAL_WRITE);
        endpoint = zone.createEndpoint(EndpointOptions.builder(connections)
                .requestDispatcher(requests)
                .receiveDispatcher(receives)
                .requestDepth(107)
                .receiveDepth(103)
                .build());
        for (long i = 0; i < 3; i++) {
            endpoint.postReceive(triplets, 16 * i, 16, i);
        }
        adapter.createPublicServicePoint(QUALIFIER, connections);
        ConnectionRequest request =
                expect(connections, EventType.CONNECTION_REQUEST).request();
        byte[] pattern = request.privateData();
        assertEquals(pattern.length, 48);
        for (int i = 0; i < pattern.length; i++) {
            assertEquals(pattern[i]++, i + 1);
        }
        request.accept(endpoint, pattern);
        expect(connections, EventType.ESTABLISHED);
        return connections;
    }

    private void sendTriplet() {
        endpoint.postSend(triplets, 48, 16, 0, CompletionFlags.SUPPRESS);
    }

    private RemoteRegion takeTriplet() {
        complete(receives, 16);
        byte[] triplet = new byte[16];
        triplets.get(16L * tripletsTaken++, triplet);
        return RemoteRegion.fromTriplet(triplet);
    }

    private static void complete(EventDispatcher dispatcher, long length) {
        Event event = expect(dispatcher, EventType.COMPLETION);
        assertEquals(event.status(), CompletionStatus.SUCCESS);
        assertEquals(event.length(), length);
    }

    private static byte[] record(InterfaceAdapter adapter) {
        // An IPv4 address, as from C's scm and cma.
        String text = "0000:00000000:00000000:0100007f:" + adapter.name() + "\0";
        return Arrays.copyOf(image(text), 128);
    }

    private static byte[] image(String text) {
        return (text + "b".repeat(SIZE - text.length())).getBytes(StandardCharsets.US_ASCII);
    }

    private static byte[] contents(LocalMemoryRegion region) {
        byte[] bytes = new byte[SIZE];
        region.get(0, bytes);
        return bytes;
    }
}
