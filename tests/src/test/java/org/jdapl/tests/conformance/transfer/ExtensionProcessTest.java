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
        Capabilities.require(local, SHARED_RECEIVE_QUEUES);
        Datagrams.use(local);
        String address = peer.ask(remote -> {
            SharedReceiveQueue queue = remote.zone().createSharedReceiveQueue(1, 1);
            queue.postReceive(remote.memory(), 0, 1000, 1);
            return Datagrams.use(remote, options -> options.sharedReceiveQueue(queue))
                    .localAddress()
                    .toString();
        });
        AddressHandle handle = local.zone().createAddressHandle(IaAddress.of(address));
        local.endpoint().postReceive(local.memory(), 1000, 1000, 2);
        Datagrams.send(local, handle, 500, 3);
        peer.run(remote -> {
            IaAddress sender = remote.expectSuccess(RECEIVE, 1, DATAGRAM_HEADER_BYTES + 500)
                    .sender();
            remote.endpoint()
                    .postSendTo(
                            remote.zone().createAddressHandle(sender), remote.memory(), DATAGRAM_HEADER_BYTES, 500, 4);
            remote.expectSuccess(SEND, 4, 500);
        });
        assertTrue(local.expectSuccess(RECEIVE, 2, DATAGRAM_HEADER_BYTES + 500).isFrom(handle));
        Contents.assertHolds(local.memory(), 1000 + DATAGRAM_HEADER_BYTES, 500, 3);
    }

    @Test
    public void windowOfThePeerIsWritableUntilItIsInvalidated() {
        Capabilities.require(local, MEMORY_WINDOWS);
        local.connect(peer);
        RemoteRegion target = RemoteRegion.fromTriplet(peer.ask(remote -> {
            MemoryWindow window = remote.zone().createMemoryWindow();
            remote.useMemory(remote.zone().allocate(TestEndpoint.MEMORY, LOCAL_WRITE));
            remote.receive(0, 1);
            remote.endpoint().postBind(window, remote.memory(), 100, 5000, Set.of(REMOTE_WRITE), 2, DEFAULT);
            remote.expectSuccess(BIND, 2, 0);
            return window.remote().toTriplet();
        }));
        Contents.write(local.memory(), 0, 5001, 1);
        local.endpoint().postRdmaWrite(local.memory(), 0, 5000, target, 0, 3, SUPPRESS);
        local.endpoint().postSendWithInvalidate(new SegmentList(), target, 4, DEFAULT);
        local.endpoint().postRdmaWrite(local.memory(), 1, 5000, target, 0, 5);
        local.expectSuccess(SEND_WITH_INVALIDATE, 4, 0);
        local.expectFailure(RDMA_WRITE, 5, REMOTE_ACCESS);
        peer.run(remote -> {
            remote.expectSuccess(RECEIVE_INVALIDATE, 1, 0);
            Contents.assertHoldsOnly(remote.memory(), 100, 5000, 1);
        });
    }
}
