package org.jdapl.tests.tools;

import static org.jdapl.dat.RemoteRegion.TRIPLET_BYTES;
import static org.jdapl.tests.support.Events.expect;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.tools.Tool.ANYWHERE;
import static org.jdapl.tests.tools.Tool.assertContains;
import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.SegmentList;
import org.jdapl.dat.ServiceType;
import org.jdapl.registry.Dat;
import org.jdapl.tests.support.Groups;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Our dtestx against a scripted peer, which has C's habits, or sends wrong data, or leaves. */
public final class DtestxPeerTest {
    private static final int SIZE = 256;
    private static final int QUALIFIER = 45_302;
    private static final int RECORD_BYTES = 128;

    /** Which program the scripted server imitates. */
    public enum ServerKind {
        C,
        JDAPL
    }

    @DataProvider
    public Object[][] wrongWrites() {
        return new Object[][] {
            {ServerKind.C, "Server data", 0x1110, "wrong data in the immediate value: 0x1110, not 0x1111"},
            {ServerKind.C, "Server date", 0x1111, "wrong data in the peer's RDMA write: byte 10 is"},
            {ServerKind.JDAPL, "Server data", 0x1111, "wrong data in the peer's RDMA write: byte 12 is"},
        };
    }

    @Test(dataProvider = "wrongWrites")
    public void aWrongWriteFails(ServerKind serverKind, String text, int immediate, String explanation)
            throws IOException {
        try (Server server = new Server("", serverKind)) {
            server.write(text, immediate);
            assertContains(server.client.fails(), explanation);
        }
    }

    @Test
    public void aWrongFetchedWordFails() throws IOException {
        try (Server server = new Server("", ServerKind.C)) {
            server.write("Server data", 0x1111);
            // The scripted server never sets its word, which keeps the start of the client's text.
            assertContains(server.client.fails(), "wrong data in the value that a COMPARE_AND_SWAP fetched: 0x");
        }
    }

    @Test(groups = Groups.SLOW)
    public void aWrongOwnWordFails() throws IOException {
        try (Server server = new Server("", ServerKind.C)) {
            server.write("Server data", 0x1111);
            completes(server.receives);
            server.target.putLong(0, 0x12345);
            server.endpoint.postCompareAndSwap(server.source, 0, server.clientTarget, 0, 0x54321, 0x6789a, 0);
            assertContains(
                    server.client.fails(), "the target word after the peer's COMPARE_AND_SWAP: 0x6789a, not 0x54321");
        }
    }

    @Test
    public void aPeerThatLeavesBetweenStepsFailsTheTest() throws IOException {
        try (Server server = new Server("", ServerKind.C)) {
            server.write("Server data", 0x1111);
            server.client.awaitOutput(Pattern.compile("IMMEDIATE_DATA test - PASSED"));
            server.adapter.close();
            assertContains(server.client.fails(), "the connection ended before the test did");
        }
    }

    @Test
    public void aServerFailsWhenItsClientLeavesWithTheRecord() throws IOException {
        try (ToolThread server = new ToolThread("dtestx" + ANYWHERE)) {
            try (Socket client = new Socket(
                    InetAddress.getLoopbackAddress(),
                    Integer.parseInt(server.place().group(1)))) {
                assertEquals(client.getInputStream().readNBytes(RECORD_BYTES).length, RECORD_BYTES);
            }
            assertContains(server.fails(), "the peer closed the TCP connection");
        }
    }

    @Test
    public void datagramsAreBareTripletsForC() throws IOException {
        try (Server server = new Server("-U 1", ServerKind.C)) {
            server.sendDatagram(TRIPLET_BYTES);
            assertEquals(completes(server.receives).length(), Endpoint.DATAGRAM_HEADER_BYTES + TRIPLET_BYTES);
            assertContains(server.client.succeeds(), "UD test PASSED");
        }
    }

    @Test
    public void aWrongDatagramFails() throws IOException {
        try (Server server = new Server("-U 1", ServerKind.JDAPL)) {
            server.sendDatagram(SIZE);
            assertContains(server.client.fails(), "wrong data in a datagram: byte 16 is 0x00");
        }
    }

    @Test(groups = Groups.SLOW)
    public void aDatagramPeerThatLeavesFailsTheTest() throws IOException {
        try (Server server = new Server("-U 1", ServerKind.C)) {
            server.socket.close();
            assertContains(server.client.fails(), "the peer has exited");
        }
    }

    private static Event completes(EventDispatcher dispatcher) {
        Event event = expect(dispatcher, EventType.COMPLETION);
        assertEquals(event.status(), CompletionStatus.SUCCESS);
        return event;
    }

    /** Starts our client and accepts it. Like C's server, it listens only after the records. */
    private static final class Server implements AutoCloseable {
        final InterfaceAdapter adapter = Dat.open("ofa-v2-scif0-m");
        final ProtectionZone zone = adapter.createProtectionZone();
        final LocalMemoryRegion target = zone.allocate(SIZE, Privilege.values());
        final LocalMemoryRegion source = zone.allocate(SIZE, Privilege.values());
        final LocalMemoryRegion inbox = zone.allocate(Endpoint.DATAGRAM_HEADER_BYTES + SIZE, Privilege.values());
        final EventDispatcher connections = adapter.createEventDispatcher(8);
        final EventDispatcher requests = adapter.createEventDispatcher(8);
        final EventDispatcher receives = adapter.createEventDispatcher(8);
        final ToolThread client;
        final Socket socket;
        final Endpoint endpoint;
        final IaAddress clientAddress;
        final byte[] privateData;
        RemoteRegion clientTarget;

        Server(String flags, ServerKind serverKind) throws IOException {
            try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                client = new ToolThread("dtestx -v " + flags + " -h 127.0.0.1 --qualifier " + QUALIFIER + " --port "
                        + listener.getLocalPort());
                listener.setSoTimeout((int) TIMEOUT.toMillis());
                socket = listener.accept();
            }
            String record = "0000:00000000:00000000:0100007f:" + adapter.name();
            socket.getOutputStream().write(Arrays.copyOf(record.getBytes(StandardCharsets.US_ASCII), RECORD_BYTES));
            assertEquals(socket.getInputStream().readNBytes(RECORD_BYTES).length, RECORD_BYTES);
            client.awaitOutput(Pattern.compile("Got NON_PEER_REJECTED"));
            adapter.createPublicServicePoint(QUALIFIER, connections);
            ConnectionRequest request =
                    expect(connections, EventType.CONNECTION_REQUEST).request();
            clientAddress = request.remoteAddress();
            // The client's own private data, sent back, is that of a jdapl with the same flags.
            privateData = serverKind == ServerKind.C ? Arrays.copyOf(request.privateData(), 4) : request.privateData();
            assertEquals(ByteBuffer.wrap(privateData).getInt(), 0);
            boolean reliable = request.serviceType() == ServiceType.RELIABLE;
            endpoint = zone.createEndpoint(EndpointOptions.builder(connections)
                    .requestDispatcher(requests)
                    .receiveDispatcher(receives)
                    .serviceType(request.serviceType())
                    .build());
            endpoint.postReceive(inbox, 0, inbox.length(), 0);
            endpoint.postReceive(inbox, 0, inbox.length(), 1);
            request.accept(endpoint, privateData);
            expect(connections, reliable ? EventType.ESTABLISHED : EventType.REQUESTER_RESOLVED);
            source.put(0, target.remote().toTriplet());
        }

        /** Trades triplets, and writes a text with zeros after it. */
        void write(String text, int immediate) {
            endpoint.postSend(source, 0, TRIPLET_BYTES, 0);
            completes(requests);
            assertEquals(completes(receives).length(), TRIPLET_BYTES);
            byte[] triplet = new byte[TRIPLET_BYTES];
            inbox.get(0, triplet);
            clientTarget = RemoteRegion.fromTriplet(triplet);
            source.put(0, Arrays.copyOf(text.getBytes(StandardCharsets.US_ASCII), SIZE));
            endpoint.postRdmaWriteWithImmediate(
                    new SegmentList().add(source, 0, SIZE), clientTarget, 0, immediate, 0, CompletionFlags.SUPPRESS);
        }

        /** Connects back, and sends its triplet with zeros after it. */
        void sendDatagram(int length) {
            String qualifier = client.awaitOutput(Pattern.compile("Client listens on qualifier (\\d+)\\R"))
                    .group(1);
            endpoint.connect(clientAddress, Long.parseLong(qualifier), TIMEOUT, privateData);
            AddressHandle handle =
                    expect(connections, EventType.LISTENER_RESOLVED).addressHandle();
            endpoint.postSendTo(handle, source, 0, length, 0);
        }

        @Override
        public void close() throws IOException {
            try (adapter;
                    socket) {
                client.close();
            }
        }
    }
}
