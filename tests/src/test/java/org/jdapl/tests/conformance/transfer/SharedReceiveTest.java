package org.jdapl.tests.conformance.transfer;

import static org.jdapl.dat.Capability.SHARED_RECEIVE_QUEUES;
import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.CompletionStatus.FLUSHED;
import static org.jdapl.dat.CompletionStatus.LOCAL_LENGTH;
import static org.jdapl.dat.CompletionStatus.LOCAL_PROTECTION;
import static org.jdapl.dat.CompletionStatus.REMOTE_RESPONDER;
import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.Endpoint.DATAGRAM_HEADER_BYTES;
import static org.jdapl.dat.EventType.BROKEN;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.LOW_WATERMARK;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.RECEIVE_IMMEDIATE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.ReturnType.INSUFFICIENT_RESOURCES;
import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.dat.ReturnType.PRIVILEGES_VIOLATION;
import static org.jdapl.dat.ReturnType.PROTECTION_VIOLATION;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.Capability;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.EventType;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.SegmentList;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.conformance.Transfer;
import org.jdapl.tests.support.AsyncEvents;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Capabilities;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Datagrams;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Marker;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/**
 * Shared receive queues. The queue is at the local side, and the receive with the cookie n has the n-th slot of its
 * memory.
 */
public final class SharedReceiveTest extends OneProcessCase {
    private static final int SLOT = 64;

    private SharedReceiveQueue queue;

    @Factory(dataProvider = "entries")
    public SharedReceiveTest(String entry) {
        super(entry);
    }

    /** A connection into the queue. */
    private record Link(TestEndpoint sender, Endpoint receiver) {
        EventDispatcher events() {
            return receiver.options().receiveDispatcher();
        }
    }

    /** How a connection ends. */
    public enum Ending {
        CLOSE,
        DISCONNECT,
        PEER_DISCONNECT
    }

    @DataProvider
    public static Object[] endings() {
        return Ending.values();
    }

    @Test(groups = Groups.SMOKE)
    public void endpointsDrawTheOldestReceiveAndReportOnTheirOwnDispatchers() {
        useQueue(8);
        List<Link> links = List.of(link(local.events()), link(local.events()), link(local.newDispatcher(8)));
        LongStream.range(0, 8).forEach(this::post);
        for (int cookie = 0; cookie < 40; cookie++) {
            assertDelivers(links.get(cookie * cookie % 7 % 3), cookie);
            post(cookie + 8L);
        }
        assertSame(queue.zone(), local.zone());
        assertEquals(links.get(0).receiver.options().sharedReceiveQueue(), Optional.of(queue));
    }

    @Test
    public void eventThatIsLeftQueuedHoldsOnlyItsOwnPlace() {
        useQueue(2);
        Link slow = link(local.newDispatcher(4));
        Link fast = link(local.newDispatcher(4));
        post(0);
        send(slow, 0);
        until("its event is queued", () -> slow.events().size() == 1);
        for (int cookie = 1; cookie < 20; cookie++) {
            post(cookie);
            assertFalse(queue.tryPostReceive(local.memory(), 0, SLOT, -1));
            assertDelivers(fast, cookie);
        }
        expectMessage(slow, 0);
        assertCounts(0, 0);
    }

    @Test
    public void receiveCountsUntilItsEventIsTaken() {
        useQueue(3);
        Link link = link(local.events());
        LongStream.range(0, 3).forEach(this::post);
        assertCounts(3, 3);
        assertRefused(INSUFFICIENT_RESOURCES, () -> post(3), 3);
        send(link, 0);
        until("its event is queued", () -> local.events().size() == 1);
        assertCounts(3, 2);
        assertFalse(queue.tryPostReceive(new SegmentList(), 3));
        assertEquals(local.events().poll(event -> post(3), 1), 1);
        assertCounts(3, 3);
        send(link, 1);
        until("its event is queued", () -> local.events().size() == 1);
        link.receiver.close();
        assertCounts(2, 2);
        expectMessage(link, 1);
        assertCounts(2, 2);
    }

    @Test
    public void immediateDataComesWithItsEndpoint() {
        require(Transfer.WRITE_WITH_IMMEDIATE);
        useQueue(4);
        List<Link> links = List.of(link(local.events()), link(local.events()));
        for (int cookie = 0; cookie < 2; cookie++) {
            TestEndpoint sender = links.get(cookie).sender;
            post(cookie);
            Contents.write(sender.memory(), 0, 1000, cookie);
            Transfer.WRITE_WITH_IMMEDIATE.post(
                    sender.endpoint(),
                    sender.memory(),
                    0,
                    1000,
                    local.memory().remote().slice(4000, 1000),
                    cookie);
            Event event = Events.next(local.events());
            Events.assertCompletion(event, RECEIVE_IMMEDIATE, cookie, SUCCESS, 1000);
            assertEquals(event.immediateData(), ~cookie);
            assertSame(event.endpoint(), links.get(cookie).receiver);
            Contents.assertHoldsOnly(local.memory(), 4000, 1000, cookie);
        }
    }

    @Test
    public void sendsWaitForLaterPostsAndWakeASleeper() {
        require(Capability.SEND_WAITS_FOR_RECEIVE);
        useQueue(4);
        List<Link> links = List.of(link(local.events()), link(local.events()));
        links.forEach(link -> link.sender.send(8, 1));
        Marker.assertComesFirst(local, remote);
        links.forEach(link -> Events.assertEmpty(link.sender.events()));
        Set<Endpoint> served = new HashSet<>();
        for (int cookie = 0; cookie < 2; cookie++) {
            Background<Event> waiter = Background.asleepIn(() -> Events.next(local.events()));
            post(cookie);
            Events.assertCompletion(waiter.result(), RECEIVE, cookie, SUCCESS, 8);
            assertTrue(served.add(waiter.result().endpoint()));
        }
        links.forEach(link -> link.sender.expectSuccess(SEND, 1, 8));
    }

    @Test
    public void waitingSendCompletesThoughTheReceiverOnlyPosts() {
        require(Capability.SEND_WAITS_FOR_RECEIVE);
        useQueue(4);
        Link link = link(local.events());
        link.sender.send(8, 1);
        Marker.assertComesFirst(link.sender, local);
        post(0);
        link.sender.expectSuccess(SEND, 1, 8);
    }

    @Test
    public void largeMessagesOfTwoSendersDoNotMix() {
        useQueue(2);
        long size = largeSize() / 2;
        local.useMemory(MemoryKind.ALLOCATED, 2 * size);
        List<Link> links = List.of(link(local.newDispatcher(4)), link(local.newDispatcher(4)));
        for (int i = 0; i < 2; i++) {
            Contents.write(links.get(i).sender.useMemory(MemoryKind.ALLOCATED, size), 0, size, 1000L * i);
            queue.postReceive(
                    new SegmentList()
                            .add(local.memory(), i * size, 1001)
                            .add(local.memory(), i * size + 1001, size - 1001),
                    i);
        }
        links.forEach(link -> link.sender.send(size, 1));
        for (int i = 0; i < 2; i++) {
            Event event = Events.next(links.get(i).events());
            Events.assertCompletion(event, RECEIVE, event.cookie(), SUCCESS, size);
            Contents.assertHolds(local.memory(), event.cookie() * size, size, 1000L * i);
            links.get(i).sender.expectSuccess(SEND, 1, size);
        }
    }

    @Test
    public void threadsOfSeveralDispatchersRepostWithoutLosingAReceive() {
        int count = 200;
        useQueue(8);
        LongStream.range(0, 8).forEach(this::post);
        List<Background<Void>> threads = Stream.of(link(local.newDispatcher(8)), link(local.newDispatcher(8)))
                .map(link -> Background.run(() -> {
                    for (int i = 0; i < count; i++) {
                        long seed = 1000L * link.receiver.hashCode() + i;
                        send(link, seed);
                        Event event = Events.next(link.events());
                        assertSame(event.endpoint(), link.receiver);
                        Contents.assertHolds(local.memory(), offset(event.cookie()), SLOT, seed);
                        post(event.cookie());
                    }
                }))
                .toList();
        threads.forEach(Background::result);
        assertCounts(8, 8);
    }

    @Test
    public void resizeKeepsTheReceivesInOrder() {
        useQueue(4);
        Link link = link(local.events());
        LongStream.range(0, 4).forEach(this::post);
        assertDelivers(link, 0);
        post(4);
        send(link, 1);
        int depth = Math.min(1000, attributes().maxSharedReceiveDepth());
        queue.resize(depth);
        assertEquals(queue.depth(), depth);
        LongStream.rangeClosed(5, depth).forEach(this::post);
        assertFalse(queue.tryPostReceive(local.memory(), 0, SLOT, -1));
        expectMessage(link, 1);
        RequestBatch batch = link.sender.endpoint().createBatch();
        LongStream.range(2, depth).forEach(cookie -> batch.send(link.sender.memory(), 0, 8, cookie, SUPPRESS));
        until("all are posted", () -> batch.post() >= 0 && batch.size() == 0);
        LongStream.range(2, depth).forEach(cookie -> local.expectSuccess(RECEIVE, cookie, 8));
        queue.resize(1);
        assertFalse(queue.tryPostReceive(local.memory(), 0, SLOT, -1));
        assertDelivers(link, depth);
        post(0);
        assertDelivers(link, 0);
    }

    @Test
    public void resizeRefusesWhatCannotHoldAndChangesNothing() {
        useQueue(8);
        LongStream.range(0, 6).forEach(this::post);
        int tooDeep = attributes().maxSharedReceiveDepth() + 1;
        assertRefused(INVALID_STATE, () -> queue.resize(5), 5, 6);
        assertRefused(INVALID_PARAMETER, () -> queue.resize(0), "depth", 0);
        assertRefused(INVALID_PARAMETER, () -> queue.resize(tooDeep), "depth", tooDeep);
        assertEquals(queue.depth(), 8);
        assertCounts(6, 6);
    }

    @Test
    public void lowWatermarkIsReportedOnceWithNoPollOfTheReceives() {
        useQueue(8);
        Link link = link(local.events());
        LongStream.range(0, 6).forEach(this::post);
        queue.setLowWatermark(4);
        send(link, 0);
        send(link, 1);
        assertNoWatermarkEvent();
        assertEquals(queue.lowWatermark(), 4);
        send(link, 2);
        expectWatermarkEvent();
        send(link, 3);
        assertNoWatermarkEvent();
        queue.setLowWatermark(2);
        send(link, 4);
        expectWatermarkEvent();
    }

    @Test
    public void lowWatermarkAboveWhatIsAvailableIsReportedAtOnce() {
        useQueue(8);
        post(0);
        queue.setLowWatermark(2);
        expectWatermarkEvent();
        assertRefused(INVALID_PARAMETER, () -> queue.setLowWatermark(-1), -1);
        assertRefused(INVALID_PARAMETER, () -> queue.setLowWatermark(9), 9, 8);
    }

    @Test(groups = Groups.SMOKE)
    public void lowWatermarkOutlastsAResizeAndZeroTurnsItOff() {
        useQueue(4);
        Link link = link(local.events());
        LongStream.range(0, 4).forEach(this::post);
        queue.setLowWatermark(4);
        queue.resize(100);
        assertDelivers(link, 0);
        expectWatermarkEvent();
        queue.setLowWatermark(3);
        queue.setLowWatermark(0);
        assertDelivers(link, 1);
        assertNoWatermarkEvent();
    }

    @Test(dataProvider = "endings")
    public void endOfOneConnectionLeavesTheReceivesToTheOthers(Ending ending) {
        useQueue(4);
        Link survivor = link(local.newDispatcher(4));
        Link ended = link(local.events());
        LongStream.range(0, 4).forEach(this::post);
        assertDelivers(ended, 0);
        switch (ending) {
            case CLOSE -> ended.receiver.close();
            case DISCONNECT -> ended.receiver.disconnect();
            case PEER_DISCONNECT -> ended.sender.endpoint().disconnect();
        }
        local.expectEnd(DISCONNECTED);
        assertCounts(3, 3);
        assertDelivers(survivor, 1);
        if (ending != Ending.CLOSE) {
            ended.receiver.reset();
            assertDelivers(connectCurrentEndpoint(), 2);
            assertDelivers(survivor, 3);
        }
    }

    @Test
    public void messageTooLongBreaksOneConnectionAndUsesOneReceive() {
        useQueue(4);
        Link survivor = link(local.newDispatcher(4));
        Link broken = link(local.events());
        queue.postReceive(local.memory(), 4000, 8, 0);
        post(1);
        broken.sender.send(9, 1);
        local.expectFailure(RECEIVE, 0, LOCAL_LENGTH);
        local.expectEnd(BROKEN);
        broken.sender.expectRefusal(SEND, 1, REMOTE_RESPONDER);
        assertCounts(1, 1);
        assertDelivers(survivor, 1);
    }

    @Test
    public void disconnectInTheMiddleOfAMessageLosesNoReceive() {
        useQueue(2);
        long size = largeSize();
        local.useMemory(MemoryKind.ALLOCATED, size);
        Link survivor = link(local.newDispatcher(4));
        Link ended = link(local.events());
        queue.postReceive(local.memory(), 0, size, 0);
        post(1);
        ended.sender.useMemory(MemoryKind.ALLOCATED, size).putByte(0, (byte) 1);
        ended.sender.send(size, 1);
        until("the message has begun to land", () -> local.memory().getByteAcquire(0) == 1);
        ended.receiver.disconnect();
        List<Event> completions = local.awaitEnd(DISCONNECTED);
        if (completions.isEmpty() && attributes().deviceName().startsWith("rxe")) {
            // Soft-RoCE drops the receive that it was filling, with no completion: see flush_recv_queue in its source.
            assertCounts(2, 2);
        } else {
            assertEquals(completions.stream().map(Event::cookie).toList(), List.of(0L));
            assertTrue(Set.of(FLUSHED, SUCCESS).contains(completions.get(0).status()), completions.toString());
            assertCounts(1, 1);
        }
        assertDelivers(survivor, 1);
    }

    @Test(groups = Groups.SMOKE)
    public void datagramAndReliableEndpointsShareAQueue() {
        useQueue(4);
        Link link = link(local.events());
        Datagrams.use(remote);
        LongStream.range(0, 3).forEach(this::post);
        for (int cookie = 0; cookie < 2; cookie++) {
            Datagrams.use(local, options -> options.sharedReceiveQueue(queue));
            Datagrams.send(remote, Datagrams.handle(remote, local), 20, cookie);
            Event event = local.expectSuccess(RECEIVE, cookie, DATAGRAM_HEADER_BYTES + 20);
            assertEquals(event.sender(), remote.endpoint().localAddress());
            Contents.assertHolds(local.memory(), offset(cookie) + DATAGRAM_HEADER_BYTES, 20, cookie);
        }
        local.endpoint().close();
        assertCounts(1, 1);
        assertDelivers(link, 2);
    }

    @Test
    public void datagramThatIsTooLongFailsOnlyItsReceive() {
        useQueue(2);
        Datagrams.use(local, options -> options.sharedReceiveQueue(queue));
        Datagrams.use(remote);
        AddressHandle peer = Datagrams.handle(remote, local);
        queue.postReceive(local.memory(), 0, DATAGRAM_HEADER_BYTES + 19, 0);
        post(1);
        Datagrams.send(remote, peer, 20, 0);
        local.expectFailure(RECEIVE, 0, LOCAL_LENGTH);
        AsyncEvents.expectBroken(local);
        Datagrams.send(remote, peer, 20, 1);
        local.expectSuccess(RECEIVE, 1, DATAGRAM_HEADER_BYTES + 20);
    }

    @Test
    public void datagramEndpointIsReportedBrokenOnceForEachFailure() {
        useQueue(1);
        Endpoint receiver = Datagrams.use(local, options -> options.sharedReceiveQueue(queue));
        Datagrams.use(remote);
        AddressHandle peer = Datagrams.handle(remote, local);
        for (int cookie = 0; cookie < 10; cookie++) {
            queue.postReceive(local.memory(), 0, DATAGRAM_HEADER_BYTES, cookie);
            Datagrams.send(remote, peer, 1, cookie);
            local.expectFailure(RECEIVE, cookie, LOCAL_LENGTH);
            AsyncEvents.expectBroken(local);
            Marker.assertComesFirst(local, remote);
            for (Event late : Events.drain(local.adapter().asyncDispatcher())) {
                assertFalse(
                        late.type() == EventType.ENDPOINT_BROKEN
                                && late.endpoint().equals(receiver),
                        late.reason());
            }
        }
    }

    @Test
    public void failedReceiveOfADatagramEndpointLeavesTheOthers() {
        useQueue(4);
        Datagrams.use(local, options -> options.sharedReceiveQueue(queue));
        Datagrams.use(remote);
        AddressHandle peer = Datagrams.handle(remote, local);
        LocalMemoryRegion closing = local.zone().allocate(4096, LOCAL_WRITE);
        queue.postReceive(closing, 0, 4096, 0);
        post(1);
        closing.close();
        Datagrams.send(remote, peer, 20, 0);
        local.expectFailure(RECEIVE, 0, LOCAL_PROTECTION);
        AsyncEvents.expectBroken(local);
        assertCounts(1, 1);
        Datagrams.send(remote, peer, 20, 1);
        local.expectSuccess(RECEIVE, 1, DATAGRAM_HEADER_BYTES + 20);
    }

    @Test
    public void closingTheQueueClosesItsEndpointsAndReportsNoUnusedReceive() {
        useQueue(4);
        Link link = link(local.events());
        LongStream.range(0, 4).forEach(this::post);
        send(link, 0);
        until("its event is queued", () -> local.events().size() == 1);
        queue.close();
        queue.close();
        assertTrue(link.receiver.isClosed());
        expectMessage(link, 0);
        local.expectEnd(DISCONNECTED);
        link.sender.expectEnd(DISCONNECTED);
        assertRefused(INVALID_HANDLE, () -> post(0), "closed");
        assertRefused(INVALID_HANDLE, () -> queue.resize(8), "closed");
        assertRefused(INVALID_HANDLE, () -> queue.setLowWatermark(1), "closed");
        assertRefused(INVALID_HANDLE, () -> local.useEndpoint(options -> options.sharedReceiveQueue(queue)), "closed");
    }

    @Test
    public void queueOutlivesADispatcherAndClosesWithItsZone() {
        useQueue(2);
        Link link = link(local.newDispatcher(4));
        LongStream.range(0, 2).forEach(this::post);
        send(link, 0);
        until("its event is queued", () -> link.events().size() == 1);
        link.events().close();
        local.expect(DISCONNECTED);
        assertCounts(1, 1);
        assertDelivers(link(local.events()), 1);
        local.zone().close();
        assertTrue(queue.isClosed());
    }

    @Test
    public void badArgumentsAreRefused() {
        useQueue(4);
        ProtectionZone zone = local.zone();
        int tooDeep = attributes().maxSharedReceiveDepth() + 1;
        int tooMany = attributes().maxSharedReceiveSegments() + 1;
        assertRefused(INVALID_PARAMETER, () -> zone.createSharedReceiveQueue(0, 1), "depth", 0);
        assertRefused(INVALID_PARAMETER, () -> zone.createSharedReceiveQueue(tooDeep, 1), "depth", tooDeep);
        assertRefused(INVALID_PARAMETER, () -> zone.createSharedReceiveQueue(1, 0), "segments", 0);
        assertRefused(INVALID_PARAMETER, () -> zone.createSharedReceiveQueue(1, tooMany), "segments", tooMany);
        LocalMemoryRegion memory = local.memory();
        SegmentList three =
                new SegmentList().add(memory, 0, 1).add(memory, 1, 1).add(memory, 2, 1);
        assertRefused(INVALID_PARAMETER, () -> queue.postReceive(three, 1), "segments", 3, queue.maxSegments());
        assertRefused(
                INVALID_PARAMETER, () -> queue.postReceive(memory, TestEndpoint.MEMORY - 7, 8, 1), TestEndpoint.MEMORY);
        assertRefused(PRIVILEGES_VIOLATION, () -> queue.postReceive(zone.allocate(8), 0, 8, 1), LOCAL_WRITE);
        assertRefused(
                PROTECTION_VIOLATION, () -> queue.postReceive(local.sibling().memory(), 0, 8, 1), "zone");
        assertRefused(INVALID_HANDLE, () -> queue.postReceive(remote.memory(), 0, 8, 1), "adapter");
        UnaryOperator<EndpointOptions.Builder> shared = options -> options.sharedReceiveQueue(queue);
        assertRefused(PROTECTION_VIOLATION, () -> local.sibling().useEndpoint(shared), "zone");
        assertRefused(INVALID_HANDLE, () -> remote.useEndpoint(shared), "adapter");
        local.useEndpoint(shared);
        assertRefused(INVALID_STATE, () -> local.receive(8, 1), "shared");
        assertCounts(0, 0);
    }

    private void useQueue(int depth) {
        Capabilities.require(local, SHARED_RECEIVE_QUEUES);
        queue = local.zone().createSharedReceiveQueue(depth, 2);
    }

    private Link link(EventDispatcher receives) {
        local.useEndpoint(options -> options.sharedReceiveQueue(queue).receiveDispatcher(receives));
        return connectCurrentEndpoint();
    }

    private Link connectCurrentEndpoint() {
        TestEndpoint sender = remote.sibling();
        sender.connect(local);
        return new Link(sender, local.endpoint());
    }

    private static long offset(long cookie) {
        return cookie * SLOT % TestEndpoint.MEMORY;
    }

    private void post(long cookie) {
        queue.postReceive(local.memory(), offset(cookie), SLOT, cookie);
    }

    private static void send(Link link, long seed) {
        Contents.write(link.sender.memory(), 0, SLOT, seed);
        link.sender.send(SLOT, seed);
        link.sender.expectSuccess(SEND, seed, SLOT);
    }

    private void expectMessage(Link link, long cookie) {
        Event event = Events.next(link.events());
        Events.assertCompletion(event, RECEIVE, cookie, SUCCESS, SLOT);
        assertSame(event.endpoint(), link.receiver);
        Contents.assertHolds(local.memory(), offset(cookie), SLOT, cookie);
    }

    private void assertDelivers(Link link, long cookie) {
        send(link, cookie);
        expectMessage(link, cookie);
    }

    private void assertCounts(int outstanding, int available) {
        assertEquals(queue.outstanding(), outstanding, "outstanding");
        assertEquals(queue.available(), available, "available");
    }

    private void expectWatermarkEvent() {
        assertSame(AsyncEvents.expect(local, LOW_WATERMARK).sharedReceiveQueue(), queue);
        assertEquals(queue.lowWatermark(), 0);
    }

    private void assertNoWatermarkEvent() {
        Marker.pass(local, remote);
        Events.drain(local.adapter().asyncDispatcher()).forEach(event -> assertNotEquals(event.type(), LOW_WATERMARK));
    }
}
