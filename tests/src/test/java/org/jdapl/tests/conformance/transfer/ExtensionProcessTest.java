package org.jdapl.tests.conformance.transfer;

import static org.jdapl.dat.Capability.MEMORY_WINDOWS;
import static org.jdapl.dat.Capability.SHARED_RECEIVE_QUEUES;
import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.CompletionStatus.REMOTE_ACCESS;
import static org.jdapl.dat.Endpoint.DATAGRAM_HEADER_BYTES;
import static org.jdapl.dat.Operation.BIND;
import static org.jdapl.dat.Operation.RDMA_WRITE;
import static org.jdapl.dat.Operation.RECEIVE;
import static org.jdapl.dat.Operation.RECEIVE_INVALIDATE;
import static org.jdapl.dat.Operation.SEND;
import static org.jdapl.dat.Operation.SEND_WITH_INVALIDATE;
import static org.jdapl.dat.Privilege.LOCAL_WRITE;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.testng.Assert.assertTrue;

import java.util.Set;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.MemoryWindow;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.SegmentList;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.tests.conformance.PeerCase;
import org.jdapl.tests.support.Capabilities;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.Datagrams;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Datagrams, shared receives and windows between two processes. */
public final class ExtensionProcessTest extends PeerCase {
    @Factory(dataProvider = "entries")
    public ExtensionProcessTest(String entry) {
        super(entry, Placement.TWO_PROCESSES);
    }

    @Test
    public void peerEchoesADatagramFromItsSharedQueueToTheSender() {
        Capabilities.require(near, SHARED_RECEIVE_QUEUES);
        Datagrams.use(near);
        String address = peer.ask(side -> {
            SharedReceiveQueue queue = side.zone().createSharedReceiveQueue(1, 1);
            queue.postReceive(side.memory(), 0, 1000, 1);
            return Datagrams.use(side, options -> options.sharedReceiveQueue(queue))
                    .localAddress()
                    .toString();
        });
        AddressHandle handle = near.zone().createAddressHandle(IaAddress.of(address));
        near.endpoint().postReceive(near.memory(), 1000, 1000, 2);
        Datagrams.send(near, handle, 500, 3);
        peer.run(side -> {
            IaAddress sender =
                    side.expectSuccess(RECEIVE, 1, DATAGRAM_HEADER_BYTES + 500).sender();
            side.endpoint()
                    .postSendTo(side.zone().createAddressHandle(sender), side.memory(), DATAGRAM_HEADER_BYTES, 500, 4);
            side.expectSuccess(SEND, 4, 500);
        });
        assertTrue(near.expectSuccess(RECEIVE, 2, DATAGRAM_HEADER_BYTES + 500).isFrom(handle));
        Contents.assertHolds(near.memory(), 1000 + DATAGRAM_HEADER_BYTES, 500, 3);
    }

    @Test
    public void windowOfThePeerIsWritableUntilItIsInvalidated() {
        Capabilities.require(near, MEMORY_WINDOWS);
        near.connect(peer);
        RemoteRegion remote = RemoteRegion.fromTriplet(peer.ask(side -> {
            MemoryWindow window = side.zone().createMemoryWindow();
            side.useMemory(side.zone().allocate(TestEndpoint.MEMORY, LOCAL_WRITE));
            side.receive(0, 1);
            side.endpoint().postBind(window, side.memory(), 100, 5000, Set.of(REMOTE_WRITE), 2, DEFAULT);
            side.expectSuccess(BIND, 2, 0);
            return window.remote().toTriplet();
        }));
        Contents.write(near.memory(), 0, 5001, 1);
        near.endpoint().postRdmaWrite(near.memory(), 0, 5000, remote, 0, 3, SUPPRESS);
        near.endpoint().postSendWithInvalidate(new SegmentList(), remote, 4, DEFAULT);
        near.endpoint().postRdmaWrite(near.memory(), 1, 5000, remote, 0, 5);
        near.expectSuccess(SEND_WITH_INVALIDATE, 4, 0);
        near.expectFailure(RDMA_WRITE, 5, REMOTE_ACCESS);
        peer.run(side -> {
            side.expectSuccess(RECEIVE_INVALIDATE, 1, 0);
            Contents.assertHoldsOnly(side.memory(), 100, 5000, 1);
        });
    }
}
