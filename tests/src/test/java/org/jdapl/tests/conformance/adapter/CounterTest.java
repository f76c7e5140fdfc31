package org.jdapl.tests.conformance.adapter;

import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.Counter.BINDS;
import static org.jdapl.dat.Counter.BROKEN_CONNECTIONS;
import static org.jdapl.dat.Counter.CONNECTIONS;
import static org.jdapl.dat.Counter.DEREGISTRATIONS;
import static org.jdapl.dat.Counter.EVENTS;
import static org.jdapl.dat.Counter.FAILED_ATTEMPTS;
import static org.jdapl.dat.Counter.FAILED_OPERATIONS;
import static org.jdapl.dat.Counter.FLUSHED_OPERATIONS;
import static org.jdapl.dat.Counter.HANDSHAKE_DUPLICATES;
import static org.jdapl.dat.Counter.HANDSHAKE_RETRIES;
import static org.jdapl.dat.Counter.PINNED_BYTES;
import static org.jdapl.dat.Counter.RDMA_READS;
import static org.jdapl.dat.Counter.RDMA_READ_BYTES;
import static org.jdapl.dat.Counter.RDMA_WRITES;
import static org.jdapl.dat.Counter.RDMA_WRITE_BYTES;
import static org.jdapl.dat.Counter.RECEIVES;
import static org.jdapl.dat.Counter.RECEIVE_BYTES;
import static org.jdapl.dat.Counter.REGISTRATIONS;
import static org.jdapl.dat.Counter.SENDS;
import static org.jdapl.dat.Counter.SEND_BYTES;
import static org.jdapl.dat.Counter.SLEEPS;
import static org.jdapl.dat.EventType.BROKEN;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.EventType.PEER_REJECTED;
import static org.jdapl.dat.Operation.COMPARE_AND_SWAP;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.Privilege.REMOTE_ATOMIC;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.jdapl.dat.Capability;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Counter;
import org.jdapl.dat.Counters;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.MemoryWindow;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.ServiceType;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.conformance.Transfer;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** What adapters, endpoints and dispatchers count. */
@Test(groups = {Groups.CM, Groups.SMOKE})
public final class CounterTest extends OneProcessCase {
    /** These counters depend on timing. */
    private static final Set<Counter> UNSTEADY = Set.of(SLEEPS, HANDSHAKE_RETRIES, HANDSHAKE_DUPLICATES);

    /** What an adapter counts when a side first uses its memory. */
    private static final Map<Counter, Integer> ONE_REGION = Map.of(REGISTRATIONS, 1, PINNED_BYTES, TestEndpoint.MEMORY);

    @Factory(dataProvider = "entries")
    public CounterTest(String entry) {
        super(entry);
    }

    @Test
    public void operationsCountOnTheirEndpointTheirDispatcherAndTheAdapter() {
        require(Transfer.READ);
        require(Transfer.WRITE_WITH_IMMEDIATE);
        Counters before = local.adapter().counters();
        EventDispatcher receives = local.newDispatcher(4);
        Endpoint endpoint = local.useEndpoint(options -> options.receiveDispatcher(receives));
        assertCounts(endpoint.counters(), Map.of());
        local.connect(remote);
        RemoteRegion target = remote.memory().remote();
        LongStream.range(0, 3).forEach(cookie -> remote.receive(100, cookie));
        endpoint.postSend(local.memory(), 0, 1, 0, SUPPRESS);
        Transfer.MESSAGE.post(endpoint, local.memory(), 0, 20, target, 1);
        Transfer.WRITE.post(endpoint, local.memory(), 0, 300, target, 2);
        Transfer.WRITE_WITH_IMMEDIATE.post(endpoint, local.memory(), 0, 4000, target, 3);
        Transfer.READ.post(endpoint, local.memory(), 0, 50, target, 4);
        until("the requests have finished", () -> local.events().size() == 4);
        local.receive(100, 5);
        remote.send(7, 0);
        until("the receive has finished", () -> receives.size() == 1);
        until("the remote side has finished", () -> remote.events().size() == 4);

        Map<Counter, Integer> requests = Map.of(
                SENDS, 2, SEND_BYTES, 21, RDMA_WRITES, 2, RDMA_WRITE_BYTES, 4300, RDMA_READS, 1, RDMA_READ_BYTES, 50);
        Map<Counter, Integer> received = Map.of(RECEIVES, 1, RECEIVE_BYTES, 7);
        assertCounts(local.events().counters(), requests, Map.of(EVENTS, 5));
        assertCounts(receives.counters(), received, Map.of(EVENTS, 1));
        assertCounts(endpoint.counters(), requests, received, Map.of(CONNECTIONS, 1));
        assertCounts(
                local.adapter().counters().since(before),
                requests,
                received,
                ONE_REGION,
                Map.of(CONNECTIONS, 1, EVENTS, 6));
        assertCounts(
                remote.endpoint().counters(),
                Map.of(SENDS, 1, SEND_BYTES, 7, RECEIVES, 3, RECEIVE_BYTES, 4021, CONNECTIONS, 1));
    }

    @Test
    public void atomicsAndBindsCount() {
        require(Capability.ATOMICS);
        require(Capability.MEMORY_WINDOWS);
        local.connect(remote);
        Endpoint endpoint = local.endpoint();
        RemoteRegion word = remote.zone().allocate(8, REMOTE_ATOMIC).remote();
        MemoryWindow window = local.zone().createMemoryWindow();
        endpoint.postFetchAndAdd(local.memory(), 0, word, 0, 1, 0, SUPPRESS);
        endpoint.postBind(window, local.memory(), 0, 8, Set.of(REMOTE_READ), 0, SUPPRESS);
        endpoint.postUnbind(window, 0, SUPPRESS);
        endpoint.postCompareAndSwap(local.memory(), 0, word, 0, 1, 2, 1);
        local.expectSuccess(COMPARE_AND_SWAP, 1, 8);
        assertCounts(endpoint.counters(), Map.of(Counter.ATOMICS, 2, BINDS, 2, CONNECTIONS, 1));
    }

    @Test
    public void datagramsAndSharedReceivesCount() {
        require(Capability.DATAGRAMS);
        require(Capability.SHARED_RECEIVE_QUEUES);
        SharedReceiveQueue shared = remote.zone().createSharedReceiveQueue(1, 1);
        remote.useEndpoint(options -> options.sharedReceiveQueue(shared));
        shared.postReceive(remote.memory(), 0, 100, 1);
        Endpoint datagram = local.useEndpoint(options -> options.serviceType(ServiceType.DATAGRAM));
        local.receive(100, 2);
        datagram.postSendTo(local.zone().createAddressHandle(datagram.localAddress()), local.memory(), 200, 10, 3);
        until("the datagram has come back", () -> local.events().size() == 2);
        assertCounts(datagram.counters(), Map.of(SENDS, 1, SEND_BYTES, 10, RECEIVES, 1, RECEIVE_BYTES, 50));
        Events.drain(local.events());

        local.useDepth(1);
        local.connect(remote);
        local.send(9, 0);
        remote.expectSuccess(RECEIVE, 1, 9);
        assertCounts(remote.endpoint().counters(), Map.of(RECEIVES, 1, RECEIVE_BYTES, 9, CONNECTIONS, 1));
    }

    @Test
    public void failuresCountAcrossResetsAndAddNoBytes() {
        require(Capability.ACKNOWLEDGED_COMPLETIONS);
        Counters before = local.adapter().counters();
        Endpoint endpoint = local.endpoint();
        local.requestAt(remote.servicePoint()).reject();
        local.expectEnd(PEER_REJECTED);
        endpoint.reset();
        local.receive(8, 1);
        local.connect(remote);
        endpoint.postRdmaWrite(local.memory(), 0, 8, remote.forbiddenMemory(), 0, 2);
        local.awaitEnd(BROKEN);
        local.send(8, 3);

        Map<Counter, Integer> operations = Map.of(FAILED_OPERATIONS, 1, FLUSHED_OPERATIONS, 2);
        Map<Counter, Integer> connections = Map.of(FAILED_ATTEMPTS, 1, CONNECTIONS, 1, BROKEN_CONNECTIONS, 1);
        assertCounts(endpoint.counters(), operations, connections);
        assertCounts(local.events().counters(), operations, Map.of(EVENTS, 6));
        assertCounts(local.adapter().counters().since(before), operations, connections, ONE_REGION, Map.of(EVENTS, 6));
    }

    @Test
    public void countsOutliveTheirObjectsAndSnapshotsStayAsTheyWere() {
        try (TestEndpoint own = TestEndpoint.open(entry)) {
            InterfaceAdapter adapter = own.adapter();
            Counters atFirst = adapter.counters();
            own.connect(remote);
            remote.receive(8, 1);
            own.send(8, 2);
            own.expectSuccess(SEND, 2, 8);
            Map<Counter, Integer> sent = Map.of(SENDS, 1, SEND_BYTES, 8);

            own.endpoint().close();
            own.events().close();
            assertCounts(adapter.counters(), sent, ONE_REGION, Map.of(CONNECTIONS, 1, EVENTS, 3));
            adapter.close();
            Map<Counter, Integer> closedRegion = Map.of(REGISTRATIONS, 1, DEREGISTRATIONS, 1);
            assertCounts(adapter.counters(), sent, closedRegion, Map.of(CONNECTIONS, 1, EVENTS, 3));
            assertCounts(own.endpoint().counters(), sent, Map.of(CONNECTIONS, 1));
            assertCounts(own.events().counters(), sent, Map.of(EVENTS, 3));
            assertCounts(atFirst, Map.of());
        }
    }

    @Test
    public void onlyAWaitThatFindsNothingSleeps() {
        Counters before = local.adapter().counters();
        local.events().postSoftwareEvent(1);
        Events.expectSoftware(local.events(), 1);
        assertEquals(local.events().counters().get(SLEEPS), 0);

        Background<Event> waiter = Background.asleepIn(() -> Events.next(local.events()));
        local.events().postSoftwareEvent(2);
        waiter.result();
        long sleeps = local.events().counters().get(SLEEPS);
        assertTrue(sleeps > 0, "no sleep was counted");
        assertEquals(local.adapter().counters().since(before).get(SLEEPS), sleeps);
        assertCounts(local.events().counters(), Map.of(EVENTS, 2));
    }

    @Test
    public void onlyADatagramCmRetransmitsAnUnansweredRequest() {
        Counters clientBefore = local.adapter().counters();
        Counters listenerBefore = remote.adapter().counters();
        ConnectionRequest request = local.requestAt(remote.servicePoint());
        if (Set.of("UCM", "MCM").contains(attributes().providerName())) {
            until(
                    "it is repeated",
                    () -> local.adapter().counters().since(clientBefore).get(HANDSHAKE_RETRIES) > 0);
            until(
                    "the retransmission is counted as a duplicate",
                    () -> remote.adapter().counters().since(listenerBefore).get(HANDSHAKE_DUPLICATES) > 0);
        } else {
            assertEquals(local.adapter().counters().get(HANDSHAKE_RETRIES), 0);
            assertEquals(remote.adapter().counters().get(HANDSHAKE_DUPLICATES), 0);
        }
        request.accept(remote.endpoint());
        local.expect(ESTABLISHED);
        assertEquals(local.endpoint().counters().get(HANDSHAKE_RETRIES), 0);
        assertEquals(remote.servicePoint().dispatcher().counters().get(EVENTS), 1);
    }

    @Test
    public void adapterCountsNeverFallWhileEndpointsComeAndGo() {
        InterfaceAdapter adapter = local.adapter();
        Counters before = adapter.counters();
        AtomicBoolean done = new AtomicBoolean();
        Background<Void> reader = Background.run(() -> {
            Counters[] last = {before};
            until("the rounds are over", () -> {
                Counters now = adapter.counters();
                Counters step = now.since(last[0]);
                for (Counter counter : Counter.values()) {
                    // That counter is a gauge, which falls as a region closes.
                    assertTrue(counter == PINNED_BYTES || step.get(counter) >= 0, step.toString());
                }
                last[0] = now;
                return done.get();
            });
        });
        for (int round = 0; round < 10; round++) {
            try (TestEndpoint testEndpoint = new TestEndpoint(adapter)) {
                testEndpoint.receive(8, round);
            }
        }
        done.set(true);
        reader.result();
        assertEquals(adapter.counters().since(before).get(FLUSHED_OPERATIONS), 10);
        assertEquals(adapter.counters().since(before).get(PINNED_BYTES), 0);
    }

    /** Asserts these counts, and that all other counters that do not depend on timing are 0. */
    @SafeVarargs
    private static void assertCounts(Counters actual, Map<Counter, Integer>... parts) {
        Map<Counter, Long> expected = new EnumMap<>(Counter.class);
        for (Map<Counter, Integer> part : parts) {
            part.forEach((counter, count) -> expected.put(counter, (long) count));
        }
        UNSTEADY.forEach(counter -> expected.put(counter, actual.get(counter)));
        assertEquals(actual, Counters.of(expected));
    }
}
