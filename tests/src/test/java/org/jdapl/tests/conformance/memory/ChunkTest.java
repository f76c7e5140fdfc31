package org.jdapl.tests.conformance.memory;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.Operation.BIND;
import static org.jdapl.dat.Operation.RDMA_READ;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.LENGTH_ERROR;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.Capability;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.Event;
import org.jdapl.dat.MemoryWindow;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.SegmentList;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Cards;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Datagrams;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Regions that are registered in chunks, which are made small here. */
@Test(groups = Groups.SMOKE)
public final class ChunkTest extends OneProcessCase {
    private static final int CHUNK = 64 << 10;
    private static final Map<String, String> SETTINGS =
            Map.of("jdapl.chunk.threshold", "100K", "jdapl.chunk.size", "64K", "jdapl.chunk.bind", "1");

    @Factory(dataProvider = "ownDevices")
    public ChunkTest(String entry) {
        super(entry);
    }

    @Test(dataProvider = "memoryKinds")
    public void rdmaCrossesTheChunksOfBothSides(MemoryKind kind) {
        long length = 10L * CHUNK;
        try (TestEndpoint client = chunked("client", kind, length);
                TestEndpoint server = chunked("server", kind, length)) {
            client.useEndpoint(options -> options.maxSegments(1));
            client.connect(server);
            RemoteRegion target = RemoteRegion.unpack(server.memory().remote().pack());
            boolean shared = kind == MemoryKind.ALLOCATED && !attributes().supports(Capability.OTHER_HOSTS);
            assertTrue(shared ? target.chunkCount() == 1 : target.chunkCount() >= 10, target.toString());
            Random random = new Random(1);
            for (int i = 0; i < 6; i++) {
                int size = i == 0 ? (int) length : 1 + random.nextInt(3 * CHUNK);
                int from = random.nextInt((int) length - size + 1);
                int to = random.nextInt((int) length - size + 1);
                Contents.blank(server.memory());
                Contents.write(client.memory(), from, size, i);
                client.endpoint().postRdmaWrite(client.memory(), from, size, target, to, 1);
                client.expectSuccess(RDMA_WRITE, 1, size);
                Contents.blank(client.memory());
                client.endpoint().postRdmaRead(client.memory(), to, size, target, to, 2);
                client.expectSuccess(RDMA_READ, 2, size);
                Contents.assertHoldsOnly(server.memory(), to, size, i);
                Contents.assertHoldsOnly(client.memory(), to, size, i);
            }
        }
    }

    @Test
    public void rdmaTakesMoreChunksThanADeviceHasSegmentsButAMessageDoesNot() {
        long length = (attributes().maxSegments() + 2L) * CHUNK;
        try (TestEndpoint client = chunked("client", MemoryKind.REGISTERED, length)) {
            remote.useMemory(MemoryKind.ALLOCATED, length);
            client.connect(remote);
            Contents.write(client.memory(), 0, length, 1);
            assertRefused(LENGTH_ERROR, () -> client.send(length, 1), "JDAPL_CHUNK_SIZE");
            assertRefused(LENGTH_ERROR, () -> client.receive(length, 1), "JDAPL_CHUNK_SIZE");
            client.endpoint()
                    .postRdmaWrite(client.memory(), 0, length, remote.memory().remote(), 0, 2);
            client.expectSuccess(RDMA_WRITE, 2, length);
            awaitWrites(client);
            Contents.assertHolds(remote.memory(), 0, length, 1);
        }
    }

    @DataProvider
    public static Object[] sharedOrNot() {
        return new Object[] {false, true};
    }

    @Test(dataProvider = "sharedOrNot")
    public void messageCrossesChunksWithAllItsSegments(boolean shared) {
        Cards.requireSegments(attributes(), 6);
        if (shared) {
            require(Capability.SHARED_RECEIVE_QUEUES);
        }
        try (TestEndpoint client = chunked("client", MemoryKind.REGISTERED, 6L * CHUNK);
                TestEndpoint server = chunked("server", MemoryKind.MAPPED, 6L * CHUNK)) {
            client.useEndpoint(options -> options.maxSegments(2));
            if (shared) {
                SharedReceiveQueue queue = server.zone().createSharedReceiveQueue(1, 1);
                queue.postReceive(server.memory(), 7, 5L * CHUNK, 1);
                server.useEndpoint(options -> options.sharedReceiveQueue(queue));
            } else {
                server.endpoint().postReceive(server.memory(), 7, 5L * CHUNK, 1);
                server.endpoint()
                        .modify(
                                server.zone(),
                                EndpointOptions.builder(server.events())
                                        .maxSegments(1)
                                        .build());
            }
            client.connect(server);
            Contents.write(client.memory(), 3L * CHUNK, 2L * CHUNK, 1);
            Contents.write(client.memory(), 5, 2L * CHUNK, 1 + 2L * CHUNK);
            client.endpoint()
                    .postSend(
                            new SegmentList()
                                    .add(client.memory(), 3L * CHUNK, 2L * CHUNK)
                                    .add(client.memory(), 5, 2L * CHUNK),
                            2,
                            DEFAULT);
            client.expectSuccess(SEND, 2, 4L * CHUNK);
            server.expectSuccess(RECEIVE, 1, 4L * CHUNK);
            Contents.assertHoldsOnly(server.memory(), 7, 4L * CHUNK, 1);
        }
    }

    @Test
    public void datagramAndItsHeaderCrossAChunk() {
        try (TestEndpoint client = chunked("client", MemoryKind.REGISTERED, 3L * CHUNK);
                TestEndpoint server = chunked("server", MemoryKind.REGISTERED, 3L * CHUNK)) {
            AddressHandle peer = Datagrams.pair(client, server);
            long from = secondBoundary(client) - 10;
            long to = secondBoundary(server) - 30;
            Contents.write(client.memory(), from, 100, 1);
            server.endpoint().postReceive(server.memory(), to, 200, 1);
            client.endpoint().postSendTo(peer, client.memory(), from, 100, 2);
            Event event = server.expectSuccess(RECEIVE, 1, 100 + Endpoint.DATAGRAM_HEADER_BYTES);
            assertEquals(event.sender(), client.endpoint().localAddress());
            Contents.assertHolds(server.memory(), to + Endpoint.DATAGRAM_HEADER_BYTES, 100, 1);
        }
    }

    @Test
    public void windowLiesInOneChunk() {
        require(Capability.MEMORY_WINDOWS);
        try (TestEndpoint server = chunked("server", MemoryKind.REGISTERED, 3L * CHUNK)) {
            local.connect(server);
            MemoryWindow window = server.zone().createMemoryWindow();
            long boundary = secondBoundary(server);
            assertRefused(
                    INVALID_PARAMETER,
                    () -> server.endpoint()
                            .postBind(window, server.memory(), boundary - 1, 2, Set.of(REMOTE_WRITE), 1, DEFAULT),
                    "chunks");
            server.endpoint().postBind(window, server.memory(), boundary + 8, 100, Set.of(REMOTE_WRITE), 1, DEFAULT);
            assertEquals(Events.next(server.events()).operation(), BIND);
            Contents.write(local.memory(), 0, 100, 1);
            local.endpoint().postRdmaWrite(local.memory(), 0, 100, window.remote(), 0, 2);
            local.expectSuccess(RDMA_WRITE, 2, 100);
            Contents.assertHoldsOnly(server.memory(), boundary + 8, 100, 1);
        }
    }

    @Test
    public void closingRevokesEveryChunk() {
        try (TestEndpoint server = chunked("server", MemoryKind.REGISTERED, 3L * CHUNK)) {
            RemoteRegion target = server.memory().remote();
            server.memory().close();
            for (long offset = 0; offset < target.length(); offset += target.bytesInChunk(offset)) {
                TestEndpoint client = local.sibling();
                server.useEndpoint(server.zone().createEndpoint(server.newDispatcher(4)));
                client.connect(server);
                client.endpoint().postRdmaWrite(client.memory(), 0, 1, target, offset, 1);
                client.expectRefusal(RDMA_WRITE, 1, CompletionStatus.REMOTE_ACCESS);
            }
        }
    }

    private TestEndpoint chunked(String role, MemoryKind kind, long length) {
        TestEndpoint testEndpoint = SharedAdapters.newTestEndpoint(entry, "chunked " + role, SETTINGS);
        testEndpoint.useMemory(kind, length);
        return testEndpoint;
    }

    private static long secondBoundary(TestEndpoint testEndpoint) {
        return testEndpoint.memory().remote().bytesInChunk(0) + CHUNK;
    }
}
