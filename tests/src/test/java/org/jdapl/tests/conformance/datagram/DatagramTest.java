package org.jdapl.tests.conformance.datagram;

import static org.jdapl.dat.Capability.MEMORY_WINDOWS;
import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.CompletionStatus.FLUSHED;
import static org.jdapl.dat.CompletionStatus.LOCAL_PROTECTION;
import static org.jdapl.dat.Endpoint.DATAGRAM_HEADER_BYTES;
import static org.jdapl.dat.EventType.COMPLETION;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.dat.ReturnType.INSUFFICIENT_RESOURCES;
import static org.jdapl.dat.ReturnType.INVALID_ADDRESS;
import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.dat.ReturnType.LENGTH_ERROR;
import static org.jdapl.dat.ReturnType.PROTECTION_VIOLATION;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.Event;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.MemoryWindow;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.SegmentList;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.conformance.Transfer;
import org.jdapl.tests.support.AsyncEvents;
import org.jdapl.tests.support.Cards;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Datagrams;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Marker;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Datagram endpoints that reach each other by address alone. */
@Test(groups = Groups.SMOKE)
public final class DatagramTest extends OneProcessCase {
    private static final int HEADER = DATAGRAM_HEADER_BYTES;

    @Factory(dataProvider = "entries")
    public DatagramTest(String entry) {
        super(entry);
    }

    @Test
    public void datagramOfAnySizeUpToTheMtuLandsBehindItsHeader() {
        AddressHandle peer = Datagrams.pair(local, remote);
        int mtu = attributes().mtu();
        for (int size : new int[] {0, 1, 7, 64, 65, 257, mtu - 1, mtu}) {
            Datagrams.assertArrives(local, peer, remote, size);
        }
        assertSame(peer.zone(), local.zone());
        assertEquals(peer.address(), remote.endpoint().localAddress());
        assertEquals(local.endpoint().state(), EndpointState.UNCONNECTED);
        assertEquals(local.endpoint().counters().get(Counter.SENDS), 8);
        assertEquals(remote.endpoint().counters().get(Counter.RECEIVES), 8);
    }

    @Test
    public void datagramAboveTheMtuIsRefused() {
        AddressHandle peer = Datagrams.pair(local, remote);
        int mtu = attributes().mtu();
        LocalMemoryRegion memory = local.useMemory(MemoryKind.ALLOCATED, mtu + 1L);
        SegmentList list = new SegmentList().add(memory, 0, mtu).add(memory, 0, 1);
        assertRefused(LENGTH_ERROR, () -> local.endpoint().postSendTo(peer, memory, 0, mtu + 1L, 1), mtu);
        assertRefused(LENGTH_ERROR, () -> local.endpoint().postSendTo(peer, list, 1, DEFAULT), mtu);
        assertRefused(LENGTH_ERROR, () -> local.endpoint().createBatch().sendTo(peer, list, 1, DEFAULT), mtu);
        Datagrams.assertArrives(local, peer, remote, 8);
    }

    @Test
    public void receiveWithNoRoomForTheHeaderIsRefused() {
        AddressHandle peer = Datagrams.pair(local, remote);
        int length = DATAGRAM_HEADER_BYTES - 1;
        SegmentList list = new SegmentList().add(remote.memory(), 0, length);
        assertRefused(LENGTH_ERROR, () -> remote.receive(length, 1), DATAGRAM_HEADER_BYTES);
        assertRefused(LENGTH_ERROR, () -> remote.endpoint().postReceive(list, 1), DATAGRAM_HEADER_BYTES);
        Datagrams.assertArrives(local, peer, remote, 8);
    }

    @Test(dataProvider = "memoryKinds")
    public void segmentsAreGatheredAndScatteredAcrossTheHeader(MemoryKind kind) {
        AddressHandle peer = Datagrams.pair(local, remote);
        LocalMemoryRegion source = local.useMemory(kind, 4096);
        LocalMemoryRegion target = remote.useMemory(kind, 4096);
        Contents.write(source, 1000, 200, 1);
        Contents.write(source, 3, 300, 201);
        remote.endpoint()
                .postReceive(
                        new SegmentList()
                                .add(target, 0, 30)
                                .add(target, 100, 110)
                                .add(target, 1001, 900),
                        1);
        local.endpoint()
                .postSendTo(peer, new SegmentList().add(source, 1000, 200).add(source, 3, 300), 2, DEFAULT);
        local.expectSuccess(SEND, 2, 500);
        Event event = remote.expectSuccess(RECEIVE, 1, HEADER + 500);
        Contents.assertBlank(target, 30, 70);
        Contents.assertHolds(target, 110, 100, 1);
        Contents.assertBlank(target, 210, 791);
        Contents.assertHolds(target, 1001, 400, 101);
        Contents.assertBlank(target, 1401, 1000);
        Datagrams.assertArrives(remote, remote.zone().createAddressHandle(event.sender()), local, 8);
    }

    @Test
    public void replyGoesToTheSenderEvenAfterTheReceiveIsOverwritten() {
        AddressHandle peer = Datagrams.pair(local, remote);
        Event request = Datagrams.assertArrives(local, peer, remote, 100);
        Contents.blank(remote.memory());
        assertEquals(request.sender(), local.endpoint().localAddress());
        AddressHandle back =
                remote.zone().createAddressHandle(IaAddress.of(request.sender().toString()));
        assertTrue(request.isFrom(back));
        assertTrue(Datagrams.assertArrives(remote, back, local, 50).isFrom(peer));
    }

    @Test
    public void handlerTellsSendersApartAndItsCopiesKeepThem() {
        AddressHandle peer = Datagrams.pair(local, remote);
        List<AddressHandle> senders = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            Datagrams.use(local);
            senders.add(Datagrams.handle(remote, local));
            remote.receive(HEADER + 8, i);
            Datagrams.send(local, peer, 8, i);
            int count = i + 1;
            until("it has arrived", () -> remote.events().size() == count);
        }
        List<Event> copies = new ArrayList<>();
        remote.events()
                .poll(
                        event -> {
                            assertTrue(event.isFrom(senders.get(copies.size())));
                            assertFalse(event.isFrom(senders.get(1 - copies.size())));
                            copies.add(event.copy());
                        },
                        2);
        assertEquals(
                copies.stream().map(Event::sender).toList(),
                senders.stream().map(AddressHandle::address).toList());
    }

    @Test
    public void oneEndpointServesManyPeersOfBothAdaptersAndItself() {
        int count = 12;
        Endpoint server = Datagrams.use(remote, options -> options.receiveDepth(count));
        Map<IaAddress, TestEndpoint> clients = new HashMap<>();
        for (int i = 0; i < count; i++) {
            remote.endpoint().postReceive(remote.memory(), 100L * i, 100, i);
        }
        for (int i = 0; i < count; i++) {
            TestEndpoint client = i % 3 == 0 ? remote.sibling() : local.sibling();
            clients.put(Datagrams.use(client).localAddress(), client);
            client.receive(100, 1);
            Datagrams.send(
                    client,
                    Datagrams.handle(client, remote),
                    20,
                    client.endpoint().localAddress().queuePair());
        }
        assertEquals(clients.size(), count);
        for (int i = 0; i < count; i++) {
            IaAddress sender = remote.expectSuccess(RECEIVE, i, HEADER + 20).sender();
            TestEndpoint client = clients.remove(sender);
            server.postSendTo(
                    remote.zone().createAddressHandle(sender), remote.memory(), 100L * i + HEADER, 20, 0, SUPPRESS);
            assertEquals(client.expectSuccess(RECEIVE, 1, HEADER + 20).sender(), server.localAddress());
            Contents.assertHolds(client.memory(), HEADER, 20, sender.queuePair());
        }
        AddressHandle itself = Datagrams.handle(remote, remote);
        remote.receive(100, 99);
        server.postSendTo(itself, remote.memory(), 200, 8, 0, SUPPRESS);
        assertTrue(remote.expectSuccess(RECEIVE, 99, HEADER + 8).isFrom(itself));
    }

    @Test
    public void datagramThatFindsNoReceiveIsDropped() {
        TestEndpoint witness = remote.sibling();
        AddressHandle toWitness = Datagrams.pair(local, witness);
        Datagrams.use(remote);
        AddressHandle peer = Datagrams.handle(local, remote);
        Datagrams.send(local, peer, 8, 1);
        // Nothing reports a drop, but a later datagram to the same adapter shows that the first has got there.
        Datagrams.assertArrives(local, toWitness, witness, 8);
        Marker.assertComesFirst(remote, local);
        Datagrams.assertArrives(local, peer, remote, 100);
    }

    @Test
    public void datagramTooLongForItsReceiveIsDroppedAndLeavesItPosted() {
        AddressHandle peer = Datagrams.pair(local, remote);
        remote.receive(HEADER + 99, 1);
        Datagrams.send(local, peer, 100, 1);
        Datagrams.send(local, peer, 99, 2);
        remote.expectSuccess(RECEIVE, 1, HEADER + 99);
        Contents.assertHolds(remote.memory(), HEADER, 99, 2);
        Contents.assertBlank(remote.memory(), HEADER + 99, 100);
    }

    @Test
    public void sendsToAClosedEndpointSucceedAndHoldNothingUp() {
        AddressHandle gone = Datagrams.pair(local, remote);
        Datagrams.assertArrives(local, gone, remote, 8);
        Endpoint old = remote.endpoint();
        Datagrams.use(remote);
        old.close();
        for (int i = 0; i < 40; i++) {
            Datagrams.send(local, gone, 500, i);
        }
        Datagrams.assertArrives(local, Datagrams.handle(local, remote), remote, 8);
    }

    @Test
    public void batchReachesSeveralPeersAndKeepsWhatDoesNotFit() {
        List<TestEndpoint> receivers = List.of(remote, remote.sibling());
        Datagrams.use(local, options -> options.requestDepth(4));
        receivers.forEach(Datagrams::use);
        List<AddressHandle> peers = receivers.stream()
                .map(testEndpoint -> Datagrams.handle(local, testEndpoint))
                .toList();
        Contents.write(local.memory(), 0, 100, 0);
        RequestBatch batch = local.endpoint().createBatch();
        for (int i = 0; i < 6; i += 2) {
            for (TestEndpoint receiver : receivers) {
                receiver.endpoint().postReceive(receiver.memory(), 100L * i, 100, i);
            }
            batch.sendTo(peers.get(0), local.memory(), i, 20, i, DEFAULT)
                    .sendTo(peers.get(1), new SegmentList().add(local.memory(), i + 1L, 20), i + 1L, DEFAULT);
        }
        assertEquals(batch.post(), 4);
        assertFalse(local.endpoint().tryPostSendTo(peers.get(0), local.memory(), 0, 8, 9, DEFAULT));
        assertRefused(
                INSUFFICIENT_RESOURCES, () -> local.endpoint().postSendTo(peers.get(0), local.memory(), 0, 8, 9), 4);
        LongStream.range(0, 4).forEach(cookie -> local.expectSuccess(SEND, cookie, 20));
        assertEquals(batch.post(), 2);
        for (int i = 0; i < 6; i++) {
            TestEndpoint receiver = receivers.get(i % 2);
            int cookie = i - i % 2;
            receiver.expectSuccess(RECEIVE, cookie, HEADER + 20);
            Contents.assertHolds(receiver.memory(), 100 * cookie + HEADER, 20, i);
        }
    }

    @Test
    public void sendsUnderWayOutlastTheirHandle() {
        AddressHandle peer = Datagrams.pair(local, remote);
        RequestBatch batch = local.endpoint().createBatch();
        for (int cookie = 0; cookie < 16; cookie++) {
            remote.receive(HEADER + 500, cookie);
            batch.sendTo(peer, local.memory(), 0, 500, cookie, cookie < 8 ? DEFAULT : SUPPRESS);
        }
        assertEquals(batch.post(), 16);
        peer.close();
        // The new endpoint may take the place of the closed one in the device.
        Datagrams.handle(local, local);
        LongStream.range(0, 8).forEach(cookie -> local.expectSuccess(SEND, cookie, 500));
        LongStream.range(0, 16).forEach(cookie -> remote.expectSuccess(RECEIVE, cookie, HEADER + 500));
        assertRefused(INVALID_HANDLE, () -> local.endpoint().postSendTo(peer, local.memory(), 0, 8, 1), "closed");
    }

    @Test
    public void batchRefusesAHandleThatWasClosedWhileItWaited() {
        AddressHandle peer = Datagrams.pair(local, remote);
        RequestBatch batch = local.endpoint().createBatch().sendTo(peer, local.memory(), 0, 8, 1, DEFAULT);
        peer.close();
        assertRefused(INVALID_HANDLE, batch::post, "closed");
        Datagrams.assertArrives(local, Datagrams.handle(local, remote), remote, 100);
    }

    @Test
    public void handleServesEveryEndpointOfItsZoneAndClosesWithIt() {
        AddressHandle peer = Datagrams.pair(local, remote);
        local.endpoint().close();
        Datagrams.use(local);
        Datagrams.assertArrives(local, peer, remote, 8);
        AddressHandle ofOtherZone = Datagrams.handle(local.sibling(), remote);
        AddressHandle ofOtherAdapter = Datagrams.handle(remote, remote);
        Endpoint endpoint = local.endpoint();
        assertRefused(PROTECTION_VIOLATION, () -> endpoint.postSendTo(ofOtherZone, local.memory(), 0, 8, 1), "zone");
        assertRefused(INVALID_HANDLE, () -> endpoint.postSendTo(ofOtherAdapter, local.memory(), 0, 8, 1), "adapter");
        assertRefused(INVALID_ADDRESS, () -> local.zone().createAddressHandle(IaAddress.of("127.0.0.1")), "127.0.0.1");
        local.zone().close();
        assertTrue(peer.isClosed());
        assertRefused(INVALID_HANDLE, () -> Datagrams.handle(local, remote), "closed");
    }

    @Test
    public void datagramEndpointRefusesTheOperationsOfAConnection() {
        AddressHandle peer = Datagrams.pair(local, remote);
        Endpoint endpoint = local.endpoint();
        LocalMemoryRegion memory = local.memory();
        RemoteRegion remoteRegion = remote.memory().remote();
        SegmentList list = new SegmentList().add(memory, 0, 8);
        for (Transfer transfer : Transfer.values()) {
            assertWrongKind(() -> transfer.post(endpoint, memory, 0, 8, remoteRegion, 1));
            assertWrongKind(() -> transfer.add(endpoint.createBatch(), list, remoteRegion, 0, 1, DEFAULT));
        }
        assertWrongKind(() -> endpoint.postFetchAndAdd(memory, 0, remoteRegion, 0, 1, 1));
        assertWrongKind(() -> endpoint.postCompareAndSwap(memory, 0, remoteRegion, 0, 1, 2, 1));
        assertWrongKind(() -> endpoint.postSendWithInvalidate(list, remoteRegion, 1, DEFAULT));
        if (attributes().supports(MEMORY_WINDOWS)) {
            MemoryWindow window = local.zone().createMemoryWindow();
            assertWrongKind(() -> endpoint.postBind(window, memory, 0, 8, Set.of(REMOTE_READ), 1, DEFAULT));
            assertWrongKind(() -> endpoint.postUnbind(window, 1, DEFAULT));
        }
        endpoint.disconnect();
        endpoint.reset();
        Datagrams.assertArrives(local, peer, remote, 8);
    }

    @Test
    public void reliableEndpointRefusesDatagramsAndItsEventsHaveNoSender() {
        AddressHandle peer = Datagrams.pair(local, remote);
        Endpoint endpoint = local.useDepth(4);
        remote.useDepth(4);
        local.connect(remote);
        assertWrongKind(() -> endpoint.postSendTo(peer, local.memory(), 0, 8, 1));
        assertWrongKind(() -> endpoint.createBatch().sendTo(peer, local.memory(), 0, 8, 1, DEFAULT));
        local.receive(8, 1);
        remote.send(8, 2);
        Event event = local.expectSuccess(RECEIVE, 1, 8);
        assertRefused(INVALID_STATE, event::sender);
        assertRefused(INVALID_STATE, () -> event.isFrom(peer));
        assertRefused(INVALID_STATE, event::addressHandle);
    }

    @Test
    public void endpointGoesOnUnderItsAddressAfterEachFailedReceive() {
        Cards.requireRestart(attributes());
        AddressHandle peer = Datagrams.pair(local, remote);
        AddressHandle back = Datagrams.handle(remote, local);
        // There are many failures, since the device may report one to the library after the restart.
        for (int round = 0; round < 25; round++) {
            LocalMemoryRegion closing = remote.zone().allocate(4096, LOCAL_WRITE);
            remote.endpoint().postReceive(closing, 0, 4096, 1);
            remote.receive(4096, 2);
            closing.close();
            Datagrams.send(local, peer, 500, 3);
            remote.expectFailure(RECEIVE, 1, LOCAL_PROTECTION);
            remote.expectFailure(RECEIVE, 2, FLUSHED);
            expectBroken(remote);
            assertEquals(remote.endpoint().localAddress(), peer.address());
            Datagrams.assertArrives(local, peer, remote, 100);
            Datagrams.assertArrives(remote, back, local, 100);
        }
    }

    @Test
    public void batchWithClosedMemorySendsNothing() {
        AddressHandle peer = Datagrams.pair(local, remote);
        LocalMemoryRegion closing = local.zone().allocate(4096);
        RequestBatch batch = local.endpoint()
                .createBatch()
                .sendTo(peer, closing, 0, attributes().mtu(), 1, SUPPRESS)
                .sendTo(peer, local.memory(), 0, 8, 2, DEFAULT);
        closing.close();
        assertRefused(INVALID_HANDLE, batch::post, "closed");
        assertEquals(local.endpoint().outstandingRequests(), 0);
        Datagrams.assertArrives(local, peer, remote, 100);
        Datagrams.assertArrives(remote, Datagrams.handle(remote, local), local, 100);
    }

    @Test
    public void closingFlushesTheReceives() {
        AddressHandle peer = Datagrams.pair(local, remote);
        local.receive(100, 1);
        local.receive(100, 2);
        local.endpoint().close();
        List<Event> events = Events.drain(local.events());
        events.forEach(event -> Events.assertType(event, COMPLETION));
        Events.assertFlushed(events, RECEIVE, 1, 2);
        assertEquals(local.endpoint().state(), EndpointState.DISCONNECTED);
        assertRefused(INVALID_HANDLE, () -> local.endpoint().postSendTo(peer, local.memory(), 0, 8, 1), "closed");
    }

    private static void assertWrongKind(Runnable post) {
        assertRefused(INVALID_HANDLE, post::run, "datagram");
    }

    private static void expectBroken(TestEndpoint testEndpoint) {
        AsyncEvents.expectBroken(testEndpoint);
        assertEquals(testEndpoint.endpoint().state(), EndpointState.UNCONNECTED);
    }
}
