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
import static org.jdapl.tests.support.Refusals.assertRefused;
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
        EventDispatcher old = far.newDispatcher(4);
        far.useEndpoint(options -> options.receiveDispatcher(old).receiveDepth(2));
        far.receive(8, 1);
        far.endpoint().postReceive(new SegmentList().add(far.memory(), 100, 3).add(far.memory(), 200, 5), 2);
        modify(
                far,
                options ->
                        options.receiveDispatcher(far.events()).receiveDepth(3).maxSegments(2));
        assertEquals(far.endpoint().outstandingReceives(), 2);
        Events.assertEmpty(old);
        old.close();
        far.receive(8, 3);
        assertFalse(far.endpoint().tryPostReceive(far.memory(), 0, 8, 4));

        near.connect(far);
        Contents.write(near.memory(), 0, 8, 1);
        for (int cookie = 1; cookie <= 3; cookie++) {
            near.send(8, 0);
            far.expectSuccess(RECEIVE, cookie, 8);
        }
        Contents.assertHolds(far.memory(), 100, 3, 1);
        Contents.assertHolds(far.memory(), 200, 5, 4);
    }

    @Test
    public void newDispatchersAndLimitsGovernRequests() {
        near.useEndpoint(options -> options.requestDepth(1).maxSegments(1));
        EventDispatcher requests = near.newDispatcher(4);
        EventDispatcher connections = near.newDispatcher(4);
        modify(
                near,
                options -> options.requestDepth(40)
                        .maxSegments(2)
                        .rdmaReadsOut(0)
                        .requestDispatcher(requests)
                        .connectionDispatcher(connections));
        assertEquals(near.endpoint().options().requestDepth(), 40);
        near.connect(far);

        RemoteRegion remote = far.memory().remote();
        assertThrows(DatException.class, () -> near.endpoint().postRdmaRead(near.memory(), 0, 8, remote, 0, 0));
        SegmentList two = new SegmentList().add(near.memory(), 0, 4).add(near.memory(), 8, 4);
        LongStream.range(0, 40).forEach(cookie -> near.endpoint().postRdmaWrite(two, remote, 0, cookie, DEFAULT));
        assertFalse(near.endpoint().tryPostRdmaWrite(two, remote, 0, 40, DEFAULT));
        for (int cookie = 0; cookie < 40; cookie++) {
            Events.assertCompletion(Events.next(requests), RDMA_WRITE, cookie, SUCCESS, 8);
        }
        Events.assertEmpty(near.events());
        connections.close();
        assertTrue(near.endpoint().isClosed());
    }

    @Test
    public void newLimitOfIncomingReadsReachesThePeer() {
        require(Transfer.READ);
        far.useEndpoint(options -> options.rdmaReadsIn(0));
        modify(far, options -> options.rdmaReadsIn(1));
        near.connect(far);
        near.endpoint().postRdmaRead(near.memory(), 0, 8, far.memory().remote(), 0, 1);
        near.expectSuccess(RDMA_READ, 1, 8);
    }

    @Test
    public void newZoneDecidesWhatTheEndpointAndItsPeerReach() {
        TestEndpoint old = far.sibling();
        Endpoint endpoint = far.useEndpoint(old.zone().createEndpoint(far.events()));
        endpoint.modify(far.zone(), endpoint.options());
        assertSame(endpoint.zone(), far.zone());
        assertRefused(PROTECTION_VIOLATION, () -> endpoint.postReceive(old.memory(), 0, 8, 1), "zone");
        near.connect(far);
        assertConnectionWorks();

        near.endpoint().postRdmaWrite(near.memory(), 0, 8, far.memory().remote(), 0, 1);
        near.expectSuccess(RDMA_WRITE, 1, 8);
        near.endpoint().postRdmaWrite(near.memory(), 0, 8, old.memory().remote(), 0, 2);
        near.expectFailure(RDMA_WRITE, 2, REMOTE_ACCESS);
        far.awaitEnd(BROKEN, DISCONNECTED);
        old.zone().close();
        assertFalse(endpoint.isClosed());
        far.zone().close();
        assertTrue(endpoint.isClosed());
    }

    @Test
    public void refusedModifyChangesNothing() {
        Endpoint endpoint = far.endpoint();
        EndpointOptions before = endpoint.options();
        EventDispatcher closed = far.newDispatcher(1);
        closed.close();
        far.receive(8, 1);
        endpoint.postReceive(new SegmentList().add(far.memory(), 0, 4).add(far.memory(), 4, 4), 2);

        assertRefused(INVALID_STATE, () -> modify(far, options -> options.receiveDepth(1)), "receive");
        assertRefused(INVALID_STATE, () -> modify(far, options -> options.maxSegments(1)), "receive");
        assertRefused(INVALID_STATE, () -> endpoint.modify(far.sibling().zone(), before), "zone");
        assertRefused(INVALID_PARAMETER, () -> modify(far, options -> options.requestDepth(0)), "requestDepth");
        assertRefused(INVALID_PARAMETER, () -> modify(far, options -> options.serviceType(ServiceType.DATAGRAM)));
        assertRefused(INVALID_HANDLE, () -> modify(far, options -> options.requestDispatcher(closed)), "closed");
        assertRefused(INVALID_HANDLE, () -> endpoint.modify(near.zone(), before), "adapter");

        assertSame(endpoint.options(), before);
        assertSame(endpoint.zone(), far.zone());
        near.connect(far);
        for (int cookie = 1; cookie <= 2; cookie++) {
            near.send(8, 0);
            far.expectSuccess(RECEIVE, cookie, 8);
        }
    }

    @Test
    public void modifyIsAllowedUntilItConnectsOrAcceptsAndAgainAfterAReset() {
        ReservedServicePoint listener = far.reserve();
        modify(far, options -> options.receiveDepth(2));
        assertEquals(far.endpoint().state(), RESERVED);
        ConnectionRequest request = near.requestAt(listener);
        assertModifyRefused(ACTIVE_CONNECTION_PENDING);
        modify(far, options -> options.receiveDepth(3));
        request.accept();
        far.expect(ESTABLISHED);
        near.expect(ESTABLISHED);
        assertModifyRefused(CONNECTED);
        assertConnectionWorks();

        near.endpoint().disconnect();
        near.expectEnd(DISCONNECTED);
        assertModifyRefused(EndpointState.DISCONNECTED);
        near.endpoint().reset();
        modify(near, options -> options.receiveDepth(1));
        near.receive(8, 1);
        assertFalse(near.endpoint().tryPostReceive(near.memory(), 0, 8, 2));
        near.endpoint().close();
        assertRefused(INVALID_HANDLE, () -> modify(near, options -> options), "closed");
    }

    @Test
    public void batchFromBeforeAModifyIsRefused() {
        RequestBatch batch = near.endpoint().createBatch().send(near.memory(), 0, 8, 1, DEFAULT);
        modify(near, options -> options.maxSegments(1));
        near.connect(far);
        assertRefused(INVALID_STATE, batch::post, "modif");
        assertConnectionWorks();
    }

    @Test
    public void endpointMayJoinASharedReceiveQueueUnlessItHasReceives() {
        require(Capability.SHARED_RECEIVE_QUEUES);
        SharedReceiveQueue shared = far.zone().createSharedReceiveQueue(1, 1);
        far.receive(8, 1);
        assertRefused(INVALID_STATE, () -> modify(far, options -> options.sharedReceiveQueue(shared)), "receive");

        far.useDepth(1);
        modify(far, options -> options.sharedReceiveQueue(shared));
        shared.postReceive(far.memory(), 0, 8, 2);
        near.connect(far);
        near.send(8, 0);
        far.expectSuccess(RECEIVE, 2, 8);
    }

    private void assertModifyRefused(EndpointState state) {
        assertRefused(INVALID_STATE, () -> modify(near, options -> options), state);
    }

    private static void modify(TestEndpoint side, UnaryOperator<EndpointOptions.Builder> change) {
        side.endpoint()
                .modify(change.apply(side.endpoint().options().toBuilder()).build());
    }
}
