package org.jdapl.tests.faults;

import static org.jdapl.dat.Endpoint.DATAGRAM_HEADER_BYTES;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.SynchronousQueue;
import java.util.stream.Stream;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Datagrams;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.PeerProcess;
import org.jdapl.tests.support.Proc;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Test;

/** What scif0 does about a peer that is stopped, out of descriptors or mistaken, and what it says. */
public final class ScifFaults extends FaultCase {
    private static final int DESCRIPTORS = 1000;

    /** In the peer's process, the owner of its datagram endpoint. */
    private static TestEndpoint datagrams;

    // In the peer's process, the server's end of a second connection, and the request for it.
    private static TestEndpoint newcomer;
    private static ConnectionRequest request;

    @Test(dataProvider = "firstOfSharedMemory")
    public void datagramChannelWaitsOutThePeersShortageAndTheConnectionStays(String entry) throws Exception {
        PeerProcess peer = startPeer(entry);
        try (TestEndpoint local = TestEndpoint.open(entry)) {
            local.connect(peer);
            assertMoves(local, peer);
            IaAddress target = openDatagramEndpoint(peer);
            peer.run(remote -> remote.receive(100, 1));
            limitDescriptors(peer, 1);

            TestEndpoint sender = local.sibling();
            Datagrams.use(sender);
            awaitSocketThread(peer, () -> Datagrams.send(sender, sender.zone().createAddressHandle(target), 100, 5));
            local.send(100, 2);
            local.expectSuccess(Operation.SEND, 2, 100);

            limitDescriptors(peer, DESCRIPTORS);
            peer.run(remote -> {
                remote.expectSuccess(Operation.RECEIVE, 1, 100);
                datagrams.expectSuccess(Operation.RECEIVE, 1, DATAGRAM_HEADER_BYTES + 100);
            });
            assertMoves(local, peer);
        } finally {
            peer.kill();
        }
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void newConnectionBreaksWithThePeersShortageAndAnOlderOneStays(String entry) throws Exception {
        PeerProcess server = startPeer(entry);
        try (TestEndpoint local = TestEndpoint.open(entry);
                PeerProcess client = PeerProcess.shared(entry)) {
            local.connect(server);
            assertMoves(local, server);
            byte[] address = server.address().toBytes();
            long qualifier = server.ask(remote -> {
                newcomer = remote.sibling();
                return newcomer.servicePoint().qualifier();
            });
            client.run(remote -> remote.endpoint().connect(IaAddress.fromBytes(address), qualifier, TIMEOUT));
            server.run(remote -> request = newcomer.nextRequest());

            // The client offers its channel when it gets the reply, and by then the server has no descriptor for it.
            client.pause();
            server.run(remote -> request.accept(newcomer.endpoint()));
            limitDescriptors(server, 1);
            client.resume();

            String reason = server.ask(remote -> {
                Event event =
                        newcomer.expect(EventType.ESTABLISHED, EventType.BROKEN, EventType.ACCEPT_COMPLETION_ERROR);
                return (event.type() == EventType.ESTABLISHED ? newcomer.expect(EventType.BROKEN) : event).reason();
            });
            assertTrue(
                    reason.contains("cannot map the peer's shared-memory channel") && reason.contains("descriptor"),
                    reason);
            assertMoves(local, server);
        } finally {
            server.kill();
        }
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void endOfAnAdapterIsNoticedWhileItsMessageWaits(String entry) throws Exception {
        PeerProcess peer = startPeer(entry);
        try {
            IaAddress target = openDatagramEndpoint(peer);
            Path maps = Path.of(
                    "/proc/" + peer.ask(remote -> ProcessHandle.current().pid()) + "/maps");
            long before = mappings(maps, "jdapl-doorbell");
            try (TestEndpoint local = TestEndpoint.open(entry)) {
                Datagrams.use(local);
                local.zone().createAddressHandle(target).close();
                until("the peers have met", () -> mappings(maps, "jdapl-doorbell") == before + 1);

                limitDescriptors(peer, 1);
                awaitSocketThread(peer, () -> local.zone().createAddressHandle(target));
            }
            until("the peer has let go of this adapter", () -> mappings(maps, "jdapl-doorbell") == before);
        } finally {
            peer.kill();
        }
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void writesThatThePeersDeathCutsOffAreFlushed(String entry) {
        int size = 64 << 20;
        try (TestEndpoint writer = TestEndpoint.open(entry);
                PeerProcess peer = PeerProcess.shared(entry)) {
            writer.useDepth(50);
            writer.connect(peer);
            peer.run(remote -> remote.useMemory(remote.zone().allocate(size, Privilege.REMOTE_WRITE)));
            RemoteRegion target = peer.memory();
            LocalMemoryRegion source = writer.zone().allocate(size);
            long before = mappedRegions();
            writer.endpoint().postRdmaWrite(source, 0, 8, target, 0, 0);
            writer.expectSuccess(Operation.RDMA_WRITE, 0, 8);
            until("the region is mapped", () -> mappedRegions() > before);
            for (int i = 0; i < 50; i++) {
                writer.endpoint().postRdmaWrite(source, 0, size, target, 0, i);
            }
            peer.kill();
            for (Event event : writer.awaitEnd(EventType.BROKEN)) {
                assertTrue(
                        event.status() == CompletionStatus.SUCCESS || event.status() == CompletionStatus.FLUSHED,
                        event.toString());
            }
        }
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void regionIsMappedOnceTheShortageHasPassed(String entry) throws Exception {
        PeerProcess peer = startPeer(entry);
        try (TestEndpoint local = TestEndpoint.open(entry)) {
            local.connect(peer);
            assertMoves(local, peer);
            byte[] target =
                    local.zone().allocate(8, Privilege.REMOTE_WRITE).remote().pack();
            long before = peer.ask(remote -> mappedRegions());
            limitDescriptors(peer, 1);
            awaitSocketThread(
                    peer,
                    () -> peer.run(remote -> {
                        remote.endpoint().postRdmaWrite(remote.memory(), 0, 8, RemoteRegion.unpack(target), 0, 4);
                        remote.expectSuccess(Operation.RDMA_WRITE, 4, 8);
                    }));

            limitDescriptors(peer, DESCRIPTORS);
            peer.run(remote -> until("the region is mapped", () -> mappedRegions() == before + 1));
        } finally {
            peer.kill();
        }
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void handlesToAStoppedPeerKeepNoDescriptorsOnceClosed(String entry) {
        try (PeerProcess peer = PeerProcess.shared(entry);
                TestEndpoint local = TestEndpoint.open(entry)) {
            IaAddress target = IaAddress.fromBytes(
                    peer.ask(remote -> Datagrams.use(remote).localAddress().toBytes()));
            peer.pause();
            // These are several times what the socket has room for.
            for (int i = 0; i < 1000; i++) {
                local.zone().createAddressHandle(target).close();
            }
            assertEquals(channelDescriptors(), 0);
        }
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void usedHandlesToAStoppedPeerShareOneDescriptorAndTheirLastDatagramArrives(String entry) {
        try (PeerProcess peer = PeerProcess.shared(entry);
                TestEndpoint local = TestEndpoint.open(entry)) {
            IaAddress target = openDatagramEndpoint(peer);
            IaAddress other = IaAddress.fromBytes(
                    peer.ask(remote -> Datagrams.use(remote).localAddress().toBytes()));
            Datagrams.use(local);
            long before = mappings(Path.of("/proc/self/maps"), "jdapl-channel");
            peer.pause();
            for (int i = 0; i <= 1000; i++) {
                try (AddressHandle handle = local.zone().createAddressHandle(i < 1000 ? other : target)) {
                    Datagrams.send(local, handle, 100, i);
                }
            }
            assertEquals(channelDescriptors(), 2, "one for each target");

            peer.resume();
            peer.run(remote -> datagrams.expectSuccess(Operation.RECEIVE, 1, DATAGRAM_HEADER_BYTES + 100));
            until(
                    "both channels are freed",
                    () -> channelDescriptors() == 0 && mappings(Path.of("/proc/self/maps"), "jdapl-channel") == before);
        }
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void datagramEndpointRestartsOnceThereIsRoomForAThread(String entry) throws Exception {
        // With stacks this large, a limit on the address space stops new threads and nothing else.
        PeerProcess peer = PeerProcess.start(entry, Map.of("MALLOC_ARENA_MAX", "1"), List.of(), List.of("-Xss1g"));
        Path file = Files.write(Files.createTempFile("jdapl", null), new byte[8]);
        try {
            String name = file.toString();
            long size = peer.ask(remote -> {
                Datagrams.use(remote);
                remote.receive(DATAGRAM_HEADER_BYTES + 8, 1);
                return Long.parseLong(
                                Files.readString(Path.of("/proc/self/statm")).split(" ", -1)[0])
                        * 4096;
            });
            limit(peer, "--as=" + (size + (512 << 20)));
            peer.run(remote -> {
                useUpCachedStacks();
                LocalMemoryRegion truncated = remote.zone().map(Path.of(name));
                Files.write(Path.of(name), new byte[0]);
                remote.endpoint().postSendTo(Datagrams.handle(remote, remote), truncated, 0, 8, 2);
                remote.expectFailure(Operation.SEND, 2, CompletionStatus.LOCAL_PROTECTION);
                remote.expectFailure(Operation.RECEIVE, 1, CompletionStatus.FLUSHED);
                // This waits for the control lock, under which the flush is followed by the attempt to restart.
                remote.adapter().counters();
                assertEquals(remote.adapter().asyncDispatcher().size(), 0, "restarts without a thread");
            });

            limit(peer, "--as=unlimited");
            peer.run(remote -> {
                remote.expectAsync(EventType.ENDPOINT_BROKEN);
                TestEndpoint sender = remote.sibling();
                Datagrams.use(sender);
                Datagrams.assertArrives(sender, Datagrams.handle(sender, remote), remote, 8);
            });
        } finally {
            peer.kill();
            Files.delete(file);
        }
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void largeRegionOfAPeerIsUnmappedWhenItCloses(String entry) {
        try (TestEndpoint writer = TestEndpoint.open(entry);
                PeerProcess peer = PeerProcess.shared(entry)) {
            writer.connect(peer);
            writer.memory();
            peer.run(remote -> remote.useMemory(remote.zone().allocate(1L << 30, Privilege.REMOTE_WRITE)));
            RemoteRegion target = peer.memory();
            long before = mappedRegions();
            writer.endpoint().postRdmaWrite(writer.memory(), 0, 8, target, 0, 1);
            writer.expectSuccess(Operation.RDMA_WRITE, 1, 8);
            until("the region is mapped", () -> mappedRegions() == before + 1);
            peer.run(remote -> remote.memory().close());
            until("the region is unmapped", () -> mappedRegions() == before);
        }
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void shortReceiveGivesBothSizesToBothSides(String entry) {
        for (int size : new int[] {100, 5000}) {
            try (TestEndpoint sender = TestEndpoint.open(entry);
                    TestEndpoint receiver = TestEndpoint.open(entry)) {
                sender.connect(receiver);
                receiver.receive(64, 1);
                sender.send(size, 2);
                assertFailure(receiver, CompletionStatus.LOCAL_LENGTH, size + " bytes, and the receive only 64");
                assertFailure(
                        sender, CompletionStatus.REMOTE_RESPONDER, size + " bytes, and the peer's receive only 64");
            }
        }
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void deniedAccessNamesItsKey(String entry) {
        try (TestEndpoint writer = TestEndpoint.open(entry);
                TestEndpoint owner = TestEndpoint.open(entry)) {
            writer.connect(owner);
            LocalMemoryRegion readOnly = owner.zone().allocate(8, Privilege.REMOTE_READ);
            writer.endpoint().postRdmaWrite(writer.memory(), 0, 8, readOnly.remote(), 0, 1);
            assertFailure(
                    writer,
                    CompletionStatus.REMOTE_ACCESS,
                    "key 0x" + Integer.toHexString(readOnly.remote().key()));
        }
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void sendIsKnownToWaitForAReceiveOnlyWhileItDoes(String entry) {
        try (TestEndpoint sender = TestEndpoint.open(entry);
                TestEndpoint receiver = TestEndpoint.open(entry)) {
            sender.connect(receiver);
            for (int size : new int[] {8, 5000}) {
                assertFalse(sender.endpoint().waitsForPeersReceive());
                sender.send(size, 2);
                until("the send is known to wait", sender.endpoint()::waitsForPeersReceive);
                receiver.receive(size, 1);
                receiver.expectSuccess(Operation.RECEIVE, 1, size);
                assertFalse(sender.endpoint().waitsForPeersReceive());
                sender.expectSuccess(Operation.SEND, 2, size);
            }
        }
    }

    @Test(dataProvider = "firstOfSharedMemory")
    public void droppedDatagramsAreCounted(String entry) {
        try (TestEndpoint sender = TestEndpoint.open(entry);
                TestEndpoint receiver = TestEndpoint.open(entry)) {
            AddressHandle peer = Datagrams.pair(sender, receiver);
            Datagrams.send(sender, peer, 100, 1);
            until("the datagram without a receive is counted", () -> dropped(receiver.endpoint()) == 1);
            receiver.receive(DATAGRAM_HEADER_BYTES + 10, 1);
            Datagrams.send(sender, peer, 100, 2);
            until("the datagram that is too long is counted", () -> dropped(receiver.endpoint()) == 2);
            assertEquals(dropped(sender.endpoint()), 0);

            receiver.endpoint().close();
            Datagrams.send(sender, peer, 100, 3);
            assertEquals(dropped(sender.endpoint()), 1, "datagrams to a closed endpoint");

            IaAddress absent = peer.address();
            peer.close();
            AddressHandle late = sender.zone().createAddressHandle(absent);
            int[] sent = {1};
            until("each datagram to an absent endpoint is counted", () -> {
                Datagrams.send(sender, late, 100, 4);
                return dropped(sender.endpoint()) == ++sent[0];
            });
        }
    }

    private static long dropped(Endpoint endpoint) {
        return endpoint.counters().get(Counter.DROPPED_DATAGRAMS);
    }

    private static void assertFailure(TestEndpoint side, CompletionStatus status, String cause) {
        Event event = Events.expect(side.events(), EventType.COMPLETION);
        assertEquals(event.status(), status);
        assertTrue(event.reason().contains(cause), event.reason());
    }

    private static long channelDescriptors() {
        return Proc.descriptors().stream()
                .filter(file -> file.contains("memfd:jdapl-channel"))
                .count();
    }

    private static long mappedRegions() {
        return mappings(Path.of("/proc/self/maps"), "jdapl-region");
    }

    private static long mappings(Path maps, String file) {
        try (Stream<String> lines = Files.lines(maps)) {
            return lines.filter(line -> line.contains(file)).count();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static IaAddress openDatagramEndpoint(PeerProcess peer) {
        return IaAddress.fromBytes(peer.ask(remote -> {
            datagrams = remote.sibling();
            Datagrams.use(datagrams);
            datagrams.receive(DATAGRAM_HEADER_BYTES + 100, 1);
            return datagrams.endpoint().localAddress().toBytes();
        }));
    }

    private static PeerProcess startPeer(String entry) {
        PeerProcess peer = PeerProcess.start(entry, Map.of(), List.of(), List.of("-XX:-UseContainerSupport"));
        // Classes cannot be loaded without descriptors.
        peer.run(remote -> ShortageFaults.loadLibraryClasses());
        return peer;
    }

    /** Takes a step that sends the peer a control message, and waits until the peer has dealt with that message. */
    private static void awaitSocketThread(PeerProcess peer, Runnable step) {
        long pid = peer.ask(remote -> ProcessHandle.current().pid());
        String thread = "jdapl-scif0-soc";
        long before = Proc.switchesOf(pid, thread);
        step.run();
        until(
                "the peer's socket thread has run",
                () -> Proc.switchesOf(pid, thread) > before && Proc.noneRuns(pid, thread));
    }

    /** The C library keeps the stack of a thread that has ended, and starts the next thread on it despite any limit. */
    private static void useUpCachedStacks() {
        until(
                "the threads of the first open have ended",
                () -> !Proc.hasThread("jdapl-membarrie") && !Proc.hasThread("jdapl-native"));
        assertThrows(OutOfMemoryError.class, () -> {
            while (true) {
                Background.call(() -> new SynchronousQueue<>().take());
            }
        });
    }

    private static void limitDescriptors(PeerProcess peer, int limit) throws IOException, InterruptedException {
        limit(peer, "--nofile=" + limit);
    }

    /** Sets a soft limit, given as an option of prlimit. */
    private static void limit(PeerProcess peer, String option) throws IOException, InterruptedException {
        long pid = peer.ask(remote -> ProcessHandle.current().pid());
        Process prlimit = new ProcessBuilder("prlimit", "--pid", Long.toString(pid), option + ":")
                .inheritIO()
                .start();
        assertEquals(prlimit.waitFor(), 0);
    }
}
