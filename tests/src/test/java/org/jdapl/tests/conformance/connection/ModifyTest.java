package org.jdapl.tests.conformance.connection;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.CompletionStatus.REMOTE_ACCESS;
import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.EndpointState.ACTIVE_CONNECTION_PENDING;
import static org.jdapl.dat.EndpointState.CONNECTED;
import static org.jdapl.dat.EndpointState.RESERVED;
import static org.jdapl.dat.EventType.BROKEN;
import static org.jdapl.dat.EventType.DISCONNECTED;
import static org.jdapl.dat.EventType.ESTABLISHED;
import static org.jdapl.dat.Operation.RDMA_READ;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.ReturnType.INVALID_HANDLE;
import static org.jdapl.dat.ReturnType.INVALID_PARAMETER;
import static org.jdapl.dat.ReturnType.INVALID_STATE;
import static org.jdapl.dat.ReturnType.PROTECTION_VIOLATION;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.jdapl.dat.Capability;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.DatException;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EndpointOptions;
import org.jdapl.dat.EndpointState;
import org.jdapl.dat.EventDispatcher;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.ReservedServicePoint;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.SegmentList;
import org.jdapl.dat.ServiceType;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.conformance.Transfer;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Changing an endpoint before it connects. */
@Test(groups = {Groups.CM, Groups.SMOKE})
public final class ModifyTest extends OneProcessCase {
    @Factory(dataProvider = "entries")
    public ModifyTest(String entry) {
        super(entry);
    }

    @Test
    public void receivesStayPostedAndCompleteOnTheNewDispatcher() {
        EventDispatcher old = remote.newDispatcher(4);
        remote.useEndpoint(options -> options.receiveDispatcher(old).receiveDepth(2));
        remote.receive(8, 1);
        remote.endpoint()
                .postReceive(new SegmentList().add(remote.memory(), 100, 3).add(remote.memory(), 200, 5), 2);
        modify(
                remote,
                options -> options.receiveDispatcher(remote.events())
                        .receiveDepth(3)
                        .maxSegments(2));
        assertEquals(remote.endpoint().outstandingReceives(), 2);
        Events.assertEmpty(old);
        old.close();
        remote.receive(8, 3);
        assertFalse(remote.endpoint().tryPostReceive(remote.memory(), 0, 8, 4));

        local.connect(remote);
        Contents.write(local.memory(), 0, 8, 1);
        for (int cookie = 1; cookie <= 3; cookie++) {
            local.send(8, 0);
            remote.expectSuccess(RECEIVE, cookie, 8);
        }
        Contents.assertHolds(remote.memory(), 100, 3, 1);
        Contents.assertHolds(remote.memory(), 200, 5, 4);
    }

    @Test
    public void newDispatchersAndLimitsGovernRequests() {
        local.useEndpoint(options -> options.requestDepth(1).maxSegments(1));
        EventDispatcher requests = local.newDispatcher(4);
        EventDispatcher connections = local.newDispatcher(4);
        modify(
                local,
                options -> options.requestDepth(40)
                        .maxSegments(2)
                        .rdmaReadsOut(0)
                        .requestDispatcher(requests)
                        .connectionDispatcher(connections));
        assertEquals(local.endpoint().options().requestDepth(), 40);
        local.connect(remote);

        RemoteRegion target = remote.memory().remote();
        assertThrows(DatException.class, () -> local.endpoint().postRdmaRead(local.memory(), 0, 8, target, 0, 0));
        SegmentList two = new SegmentList().add(local.memory(), 0, 4).add(local.memory(), 8, 4);
        LongStream.range(0, 40).forEach(cookie -> local.endpoint().postRdmaWrite(two, target, 0, cookie, DEFAULT));
        assertFalse(local.endpoint().tryPostRdmaWrite(two, target, 0, 40, DEFAULT));
        for (int cookie = 0; cookie < 40; cookie++) {
            Events.assertCompletion(Events.next(requests), RDMA_WRITE, cookie, SUCCESS, 8);
        }
        Events.assertEmpty(local.events());
        connections.close();
        assertTrue(local.endpoint().isClosed());
    }

    @Test
    public void newLimitOfIncomingReadsReachesThePeer() {
        require(Transfer.READ);
        remote.useEndpoint(options -> options.rdmaReadsIn(0));
        modify(remote, options -> options.rdmaReadsIn(1));
        local.connect(remote);
        local.endpoint().postRdmaRead(local.memory(), 0, 8, remote.memory().remote(), 0, 1);
        local.expectSuccess(RDMA_READ, 1, 8);
    }

    @Test
    public void newZoneDecidesWhatTheEndpointAndItsPeerReach() {
        TestEndpoint old = remote.sibling();
        Endpoint endpoint = remote.useEndpoint(old.zone().createEndpoint(remote.events()));
        endpoint.modify(remote.zone(), endpoint.options());
        assertSame(endpoint.zone(), remote.zone());
        assertRefused(PROTECTION_VIOLATION, () -> endpoint.postReceive(old.memory(), 0, 8, 1), "zone");
        local.connect(remote);
        assertConnectionWorks();

        local.endpoint().postRdmaWrite(local.memory(), 0, 8, remote.memory().remote(), 0, 1);
        local.expectSuccess(RDMA_WRITE, 1, 8);
        local.endpoint().postRdmaWrite(local.memory(), 0, 8, old.memory().remote(), 0, 2);
        local.expectRefusal(RDMA_WRITE, 2, REMOTE_ACCESS);
        remote.awaitEnd(BROKEN, DISCONNECTED);
        old.zone().close();
        assertFalse(endpoint.isClosed());
        remote.zone().close();
        assertTrue(endpoint.isClosed());
    }

    @Test
    public void refusedModifyChangesNothing() {
        Endpoint endpoint = remote.endpoint();
        EndpointOptions before = endpoint.options();
        EventDispatcher closed = remote.newDispatcher(1);
        closed.close();
        remote.receive(8, 1);
        endpoint.postReceive(new SegmentList().add(remote.memory(), 0, 4).add(remote.memory(), 4, 4), 2);

        assertRefused(INVALID_STATE, () -> modify(remote, options -> options.receiveDepth(1)), "receive");
        assertRefused(INVALID_STATE, () -> modify(remote, options -> options.maxSegments(1)), "receive");
        assertRefused(INVALID_STATE, () -> endpoint.modify(remote.sibling().zone(), before), "zone");
        assertRefused(INVALID_PARAMETER, () -> modify(remote, options -> options.requestDepth(0)), "requestDepth");
        assertRefused(
                attributes().supports(Capability.DATAGRAMS) ? INVALID_PARAMETER : ReturnType.MODEL_NOT_SUPPORTED,
                () -> modify(remote, options -> options.serviceType(ServiceType.DATAGRAM)));
        assertRefused(INVALID_HANDLE, () -> modify(remote, options -> options.requestDispatcher(closed)), "closed");
        assertRefused(INVALID_HANDLE, () -> endpoint.modify(local.zone(), before), "adapter");

        assertSame(endpoint.options(), before);
        assertSame(endpoint.zone(), remote.zone());
        local.connect(remote);
        for (int cookie = 1; cookie <= 2; cookie++) {
            local.send(8, 0);
            remote.expectSuccess(RECEIVE, cookie, 8);
        }
    }

    @Test
    public void modifyIsAllowedUntilItConnectsOrAcceptsAndAgainAfterAReset() {
        ReservedServicePoint listener = remote.reserve();
        modify(remote, options -> options.receiveDepth(2));
        assertEquals(remote.endpoint().state(), RESERVED);
        ConnectionRequest request = local.requestAt(listener);
        assertModifyRefused(ACTIVE_CONNECTION_PENDING);
        modify(remote, options -> options.receiveDepth(3));
        request.accept();
        remote.expect(ESTABLISHED);
        local.expect(ESTABLISHED);
        assertModifyRefused(CONNECTED);
        assertConnectionWorks();

        local.endpoint().disconnect();
        local.expectEnd(DISCONNECTED);
        assertModifyRefused(EndpointState.DISCONNECTED);
        local.endpoint().reset();
        modify(local, options -> options.receiveDepth(1));
        local.receive(8, 1);
        assertFalse(local.endpoint().tryPostReceive(local.memory(), 0, 8, 2));
        local.endpoint().close();
        assertRefused(INVALID_HANDLE, () -> modify(local, options -> options), "closed");
    }

    @Test
    public void batchFromBeforeAModifyIsRefused() {
        RequestBatch batch = local.endpoint().createBatch().send(local.memory(), 0, 8, 1, DEFAULT);
        modify(local, options -> options.maxSegments(1));
        local.connect(remote);
        assertRefused(INVALID_STATE, batch::post, "modif");
        assertConnectionWorks();
    }

    @Test
    public void endpointMayJoinASharedReceiveQueueUnlessItHasReceives() {
        require(Capability.SHARED_RECEIVE_QUEUES);
        SharedReceiveQueue shared = remote.zone().createSharedReceiveQueue(1, 1);
        remote.receive(8, 1);
        assertRefused(INVALID_STATE, () -> modify(remote, options -> options.sharedReceiveQueue(shared)), "receive");

        remote.useDepth(1);
        modify(remote, options -> options.sharedReceiveQueue(shared));
        shared.postReceive(remote.memory(), 0, 8, 2);
        local.connect(remote);
        local.send(8, 0);
        remote.expectSuccess(RECEIVE, 2, 8);
    }

    private void assertModifyRefused(EndpointState state) {
        assertRefused(INVALID_STATE, () -> modify(local, options -> options), state);
    }

    private static void modify(TestEndpoint testEndpoint, UnaryOperator<EndpointOptions.Builder> change) {
        testEndpoint
                .endpoint()
                .modify(change.apply(testEndpoint.endpoint().options().toBuilder())
                        .build());
    }
}
