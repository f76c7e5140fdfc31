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
import static org.jdapl.tests.support.Refusals.assertRefused;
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
        AddressHandle peer = Datagrams.pair(near, far);
        int mtu = attributes().mtu();
        for (int size : new int[] {0, 1, 7, 64, 65, 257, mtu - 1, mtu}) {
            Datagrams.assertArrives(near, peer, far, size);
        }
        assertSame(peer.zone(), near.zone());
        assertEquals(peer.address(), far.endpoint().localAddress());
        assertEquals(near.endpoint().state(), EndpointState.UNCONNECTED);
        assertEquals(near.endpoint().counters().get(Counter.SENDS), 8);
        assertEquals(far.endpoint().counters().get(Counter.RECEIVES), 8);
    }

    @Test
    public void datagramAboveTheMtuIsRefused() {
        AddressHandle peer = Datagrams.pair(near, far);
        int mtu = attributes().mtu();
        LocalMemoryRegion memory = near.useMemory(MemoryKind.ALLOCATED, mtu + 1L);
        SegmentList list = new SegmentList().add(memory, 0, mtu).add(memory, 0, 1);
        assertRefused(LENGTH_ERROR, () -> near.endpoint().postSendTo(peer, memory, 0, mtu + 1L, 1), mtu);
        assertRefused(LENGTH_ERROR, () -> near.endpoint().postSendTo(peer, list, 1, DEFAULT), mtu);
        assertRefused(LENGTH_ERROR, () -> near.endpoint().createBatch().sendTo(peer, list, 1, DEFAULT), mtu);
        Datagrams.assertArrives(near, peer, far, 8);
    }

    @Test
    public void receiveWithNoRoomForTheHeaderIsRefused() {
        AddressHandle peer = Datagrams.pair(near, far);
        int length = DATAGRAM_HEADER_BYTES - 1;
        SegmentList list = new SegmentList().add(far.memory(), 0, length);
        assertRefused(LENGTH_ERROR, () -> far.receive(length, 1), DATAGRAM_HEADER_BYTES);
        assertRefused(LENGTH_ERROR, () -> far.endpoint().postReceive(list, 1), DATAGRAM_HEADER_BYTES);
        Datagrams.assertArrives(near, peer, far, 8);
    }

    @Test(dataProvider = "memoryKinds")
    public void segmentsAreGatheredAndScatteredAcrossTheHeader(MemoryKind kind) {
        AddressHandle peer = Datagrams.pair(near, far);
        LocalMemoryRegion source = near.useMemory(kind, 4096);
        LocalMemoryRegion target = far.useMemory(kind, 4096);
        Contents.write(source, 1000, 200, 1);
        Contents.write(source, 3, 300, 201);
        far.endpoint()
                .postReceive(
                        new SegmentList()
                                .add(target, 0, 30)
                                .add(target, 100, 110)
                                .add(target, 1001, 900),
                        1);
        near.endpoint()
                .postSendTo(peer, new SegmentList().add(source, 1000, 200).add(source, 3, 300), 2, DEFAULT);
        near.expectSuccess(SEND, 2, 500);
        Event event = far.expectSuccess(RECEIVE, 1, HEADER + 500);
        Contents.assertBlank(target, 30, 70);
        Contents.assertHolds(target, 110, 100, 1);
        Contents.assertBlank(target, 210, 791);
        Contents.assertHolds(target, 1001, 400, 101);
        Contents.assertBlank(target, 1401, 1000);
        Datagrams.assertArrives(far, far.zone().createAddressHandle(event.sender()), near, 8);
    }

    @Test
    public void replyGoesToTheSenderEvenAfterTheReceiveIsOverwritten() {
        AddressHandle peer = Datagrams.pair(near, far);
        Event request = Datagrams.assertArrives(near, peer, far, 100);
        Contents.blank(far.memory());
        assertEquals(request.sender(), near.endpoint().localAddress());
        AddressHandle back =
                far.zone().createAddressHandle(IaAddress.of(request.sender().toString()));
        assertTrue(request.isFrom(back));
        assertTrue(Datagrams.assertArrives(far, back, near, 50).isFrom(peer));
    }

    @Test
    public void handlerTellsSendersApartAndItsCopiesKeepThem() {
        AddressHandle peer = Datagrams.pair(near, far);
        List<AddressHandle> senders = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            Datagrams.use(near);
            senders.add(Datagrams.handle(far, near));
            far.receive(HEADER + 8, i);
            Datagrams.send(near, peer, 8, i);
            int count = i + 1;
            until("it has arrived", () -> far.events().size() == count);
        }
        List<Event> copies = new ArrayList<>();
        far.events()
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
        Endpoint server = Datagrams.use(far, options -> options.receiveDepth(count));
        Map<IaAddress, TestEndpoint> clients = new HashMap<>();
        for (int i = 0; i < count; i++) {
            far.endpoint().postReceive(far.memory(), 100L * i, 100, i);
        }
        for (int i = 0; i < count; i++) {
            TestEndpoint client = i % 3 == 0 ? far.sibling() : near.sibling();
            clients.put(Datagrams.use(client).localAddress(), client);
            client.receive(100, 1);
            Datagrams.send(
                    client,
                    Datagrams.handle(client, far),
                    20,
                    client.endpoint().localAddress().queuePair());
        }
        assertEquals(clients.size(), count);
        for (int i = 0; i < count; i++) {
            IaAddress sender = far.expectSuccess(RECEIVE, i, HEADER + 20).sender();
            TestEndpoint client = clients.remove(sender);
            server.postSendTo(far.zone().createAddressHandle(sender), far.memory(), 100L * i + HEADER, 20, 0, SUPPRESS);
            assertEquals(client.expectSuccess(RECEIVE, 1, HEADER + 20).sender(), server.localAddress());
            Contents.assertHolds(client.memory(), HEADER, 20, sender.queuePair());
        }
        AddressHandle itself = Datagrams.handle(far, far);
        far.receive(100, 99);
        server.postSendTo(itself, far.memory(), 200, 8, 0, SUPPRESS);
        assertTrue(far.expectSuccess(RECEIVE, 99, HEADER + 8).isFrom(itself));
    }

    @Test
    public void datagramThatFindsNoReceiveIsDropped() {
        TestEndpoint witness = far.sibling();
        AddressHandle toWitness = Datagrams.pair(near, witness);
        Datagrams.use(far);
        AddressHandle peer = Datagrams.handle(near, far);
        Datagrams.send(near, peer, 8, 1);
        // Nothing reports a drop, but a later datagram to the same adapter shows that the first has got there.
        Datagrams.assertArrives(near, toWitness, witness, 8);
        Marker.assertComesFirst(far, near);
        Datagrams.assertArrives(near, peer, far, 100);
    }

    @Test
    public void datagramTooLongForItsReceiveIsDroppedAndLeavesItPosted() {
        AddressHandle peer = Datagrams.pair(near, far);
        far.receive(HEADER + 99, 1);
        Datagrams.send(near, peer, 100, 1);
        Datagrams.send(near, peer, 99, 2);
        far.expectSuccess(RECEIVE, 1, HEADER + 99);
        Contents.assertHolds(far.memory(), HEADER, 99, 2);
        Contents.assertBlank(far.memory(), HEADER + 99, 100);
    }

    @Test
    public void sendsToAClosedEndpointSucceedAndHoldNothingUp() {
        AddressHandle gone = Datagrams.pair(near, far);
        Datagrams.assertArrives(near, gone, far, 8);
        Endpoint old = far.endpoint();
        Datagrams.use(far);
        old.close();
        for (int i = 0; i < 40; i++) {
            Datagrams.send(near, gone, 500, i);
        }
        Datagrams.assertArrives(near, Datagrams.handle(near, far), far, 8);
    }

    @Test
    public void batchReachesSeveralPeersAndKeepsWhatDoesNotFit() {
        List<TestEndpoint> receivers = List.of(far, far.sibling());
        Datagrams.use(near, options -> options.requestDepth(4));
        receivers.forEach(Datagrams::use);
        List<AddressHandle> peers =
                receivers.stream().map(side -> Datagrams.handle(near, side)).toList();
        Contents.write(near.memory(), 0, 100, 0);
        RequestBatch batch = near.endpoint().createBatch();
        for (int i = 0; i < 6; i += 2) {
            for (TestEndpoint receiver : receivers) {
                receiver.endpoint().postReceive(receiver.memory(), 100L * i, 100, i);
            }
            batch.sendTo(peers.get(0), near.memory(), i, 20, i, DEFAULT)
                    .sendTo(peers.get(1), new SegmentList().add(near.memory(), i + 1L, 20), i + 1L, DEFAULT);
        }
        assertEquals(batch.post(), 4);
        assertFalse(near.endpoint().tryPostSendTo(peers.get(0), near.memory(), 0, 8, 9, DEFAULT));
        assertRefused(
                INSUFFICIENT_RESOURCES, () -> near.endpoint().postSendTo(peers.get(0), near.memory(), 0, 8, 9), 4);
        LongStream.range(0, 4).forEach(cookie -> near.expectSuccess(SEND, cookie, 20));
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
        AddressHandle peer = Datagrams.pair(near, far);
        RequestBatch batch = near.endpoint().createBatch();
        for (int cookie = 0; cookie < 16; cookie++) {
            far.receive(HEADER + 500, cookie);
            batch.sendTo(peer, near.memory(), 0, 500, cookie, cookie < 8 ? DEFAULT : SUPPRESS);
        }
        assertEquals(batch.post(), 16);
        peer.close();
        // This one may take the place of the closed one in the device.
        Datagrams.handle(near, near);
        LongStream.range(0, 8).forEach(cookie -> near.expectSuccess(SEND, cookie, 500));
        LongStream.range(0, 16).forEach(cookie -> far.expectSuccess(RECEIVE, cookie, HEADER + 500));
        assertRefused(INVALID_HANDLE, () -> near.endpoint().postSendTo(peer, near.memory(), 0, 8, 1), "closed");
    }

    @Test
    public void batchRefusesAHandleThatWasClosedWhileItWaited() {
        AddressHandle peer = Datagrams.pair(near, far);
        RequestBatch batch = near.endpoint().createBatch().sendTo(peer, near.memory(), 0, 8, 1, DEFAULT);
        peer.close();
        assertRefused(INVALID_HANDLE, batch::post, "closed");
        Datagrams.assertArrives(near, Datagrams.handle(near, far), far, 100);
    }

    @Test
    public void handleServesEveryEndpointOfItsZoneAndClosesWithIt() {
        AddressHandle peer = Datagrams.pair(near, far);
        near.endpoint().close();
        Datagrams.use(near);
        Datagrams.assertArrives(near, peer, far, 8);
        AddressHandle ofOtherZone = Datagrams.handle(near.sibling(), far);
        AddressHandle ofOtherAdapter = Datagrams.handle(far, far);
        Endpoint endpoint = near.endpoint();
        assertRefused(PROTECTION_VIOLATION, () -> endpoint.postSendTo(ofOtherZone, near.memory(), 0, 8, 1), "zone");
        assertRefused(INVALID_HANDLE, () -> endpoint.postSendTo(ofOtherAdapter, near.memory(), 0, 8, 1), "adapter");
        assertRefused(INVALID_ADDRESS, () -> near.zone().createAddressHandle(IaAddress.of("127.0.0.1")), "127.0.0.1");
        near.zone().close();
        assertTrue(peer.isClosed());
        assertRefused(INVALID_HANDLE, () -> Datagrams.handle(near, far), "closed");
    }

    @Test
    public void datagramEndpointRefusesTheOperationsOfAConnection() {
        AddressHandle peer = Datagrams.pair(near, far);
        Endpoint endpoint = near.endpoint();
        LocalMemoryRegion memory = near.memory();
        RemoteRegion remote = far.memory().remote();
        SegmentList list = new SegmentList().add(memory, 0, 8);
        for (Transfer transfer : Transfer.values()) {
            assertWrongKind(() -> transfer.post(endpoint, memory, 0, 8, remote, 1));
            assertWrongKind(() -> transfer.add(endpoint.createBatch(), list, remote, 0, 1, DEFAULT));
        }
        assertWrongKind(() -> endpoint.postFetchAndAdd(memory, 0, remote, 0, 1, 1));
        assertWrongKind(() -> endpoint.postCompareAndSwap(memory, 0, remote, 0, 1, 2, 1));
        assertWrongKind(() -> endpoint.postSendWithInvalidate(list, remote, 1, DEFAULT));
        if (attributes().supports(MEMORY_WINDOWS)) {
            MemoryWindow window = near.zone().createMemoryWindow();
            assertWrongKind(() -> endpoint.postBind(window, memory, 0, 8, Set.of(REMOTE_READ), 1, DEFAULT));
            assertWrongKind(() -> endpoint.postUnbind(window, 1, DEFAULT));
        }
        endpoint.disconnect();
        endpoint.reset();
        Datagrams.assertArrives(near, peer, far, 8);
    }

    @Test
    public void reliableEndpointRefusesDatagramsAndItsEventsHaveNoSender() {
        AddressHandle peer = Datagrams.pair(near, far);
        Endpoint endpoint = near.useDepth(4);
        far.useDepth(4);
        near.connect(far);
        assertWrongKind(() -> endpoint.postSendTo(peer, near.memory(), 0, 8, 1));
        assertWrongKind(() -> endpoint.createBatch().sendTo(peer, near.memory(), 0, 8, 1, DEFAULT));
        near.receive(8, 1);
        far.send(8, 2);
        Event event = near.expectSuccess(RECEIVE, 1, 8);
        assertRefused(INVALID_STATE, event::sender);
        assertRefused(INVALID_STATE, () -> event.isFrom(peer));
        assertRefused(INVALID_STATE, event::addressHandle);
    }

    @Test
    public void endpointGoesOnUnderItsAddressAfterEachFailedReceive() {
        AddressHandle peer = Datagrams.pair(near, far);
        AddressHandle back = Datagrams.handle(far, near);
        // Many, since word of one failure may reach the library after the restart.
        for (int round = 0; round < 25; round++) {
            LocalMemoryRegion doomed = far.zone().allocate(4096, LOCAL_WRITE);
            far.endpoint().postReceive(doomed, 0, 4096, 1);
            far.receive(4096, 2);
            doomed.close();
            Datagrams.send(near, peer, 500, 3);
            far.expectFailure(RECEIVE, 1, LOCAL_PROTECTION);
            far.expectFailure(RECEIVE, 2, FLUSHED);
            expectBroken(far);
            assertEquals(far.endpoint().localAddress(), peer.address());
            Datagrams.assertArrives(near, peer, far, 100);
            Datagrams.assertArrives(far, back, near, 100);
        }
    }

    @Test
    public void batchWithClosedMemorySendsNothing() {
        AddressHandle peer = Datagrams.pair(near, far);
        LocalMemoryRegion doomed = near.zone().allocate(4096);
        RequestBatch batch = near.endpoint()
                .createBatch()
                .sendTo(peer, doomed, 0, attributes().mtu(), 1, SUPPRESS)
                .sendTo(peer, near.memory(), 0, 8, 2, DEFAULT);
        doomed.close();
        assertRefused(INVALID_HANDLE, batch::post, "closed");
        assertEquals(near.endpoint().outstandingRequests(), 0);
        Datagrams.assertArrives(near, peer, far, 100);
        Datagrams.assertArrives(far, Datagrams.handle(far, near), near, 100);
    }

    @Test
    public void closingFlushesTheReceives() {
        AddressHandle peer = Datagrams.pair(near, far);
        near.receive(100, 1);
        near.receive(100, 2);
        near.endpoint().close();
        List<Event> events = Events.drain(near.events());
        events.forEach(event -> Events.assertType(event, COMPLETION));
        Events.assertFlushed(events, RECEIVE, 1, 2);
        assertEquals(near.endpoint().state(), EndpointState.DISCONNECTED);
        assertRefused(INVALID_HANDLE, () -> near.endpoint().postSendTo(peer, near.memory(), 0, 8, 1), "closed");
    }

    private static void assertWrongKind(Runnable post) {
        assertRefused(INVALID_HANDLE, post::run, "datagram");
    }

    private static void expectBroken(TestEndpoint side) {
        AsyncEvents.expectBroken(side);
        assertEquals(side.endpoint().state(), EndpointState.UNCONNECTED);
    }
}
