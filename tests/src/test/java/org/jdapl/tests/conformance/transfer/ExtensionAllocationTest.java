package org.jdapl.tests.conformance.transfer;

import static org.jdapl.dat.Capability.MEMORY_WINDOWS;
import static org.jdapl.dat.Capability.SHARED_RECEIVE_QUEUES;
import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.CompletionFlags.SOLICITED;
import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.CompletionFlags.UNSIGNALLED;
import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.Privilege.REMOTE_READ;
import static org.jdapl.dat.Privilege.REMOTE_WRITE;
import static org.jdapl.tests.support.Allocations.assertAllocatesNothing;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.fail;

import java.util.Set;
import org.jdapl.dat.AddressHandle;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.MemoryWindow;
import org.jdapl.dat.Privilege;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.SegmentList;
import org.jdapl.dat.SharedReceiveQueue;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.support.Capabilities;
import org.jdapl.tests.support.Datagrams;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Datagrams, shared receives, windows and flags allocate nothing on the heap either. */
public final class ExtensionAllocationTest extends OneProcessCase {
    private static final EventHandler CHECK = event -> {
        if (event.status() != SUCCESS || event.cookie() != 1 || event.endpoint().isClosed()) {
            fail(event.operation() + " ended with " + event.status());
        }
    };

    @Factory(dataProvider = "entries")
    public ExtensionAllocationTest(String entry) {
        super(entry);
    }

    @Test
    public void datagramsAllocateNothing() throws InterruptedException {
        AddressHandle peer = Datagrams.pair(local, remote);
        AddressHandle back = Datagrams.handle(remote, local);
        EventHandler checkSender = event -> assertTrue(event.isFrom(back));
        SegmentList list = new SegmentList().add(local.memory(), 0, 200).add(local.memory(), 300, 200);
        RequestBatch batch = local.endpoint().createBatch();
        assertAllocatesNothing(() -> {
            remote.receive(1000, 1);
            remote.receive(1000, 1);
            local.endpoint().postSendTo(peer, local.memory(), 0, 8, 1, SUPPRESS);
            batch.sendTo(peer, list, 1, SOLICITED).post();
            take(local, 1, CHECK);
            take(remote, 2, checkSender);
        });
    }

    @Test
    public void sharedReceivesAndUnsignalledRequestsAllocateNothing() throws InterruptedException {
        Capabilities.require(local, SHARED_RECEIVE_QUEUES);
        SharedReceiveQueue queue = remote.zone().createSharedReceiveQueue(2, 2);
        remote.useEndpoint(options -> options.sharedReceiveQueue(queue).solicitedWait(true));
        local.useEndpoint(options -> options.unsignalled(true));
        local.connect(remote);
        SegmentList list = new SegmentList().add(remote.memory(), 0, 4).add(remote.memory(), 8, 996);
        assertAllocatesNothing(() -> {
            queue.postReceive(remote.memory(), 2000, 8, 1);
            queue.postReceive(list, 1);
            assertFalse(queue.tryPostReceive(list, 1));
            local.endpoint().postSend(local.memory(), 0, 8, 1, UNSIGNALLED);
            local.endpoint().postSend(local.memory(), 0, 1000, 1, SOLICITED);
            take(local, 2, CHECK);
            take(remote, 2, CHECK);
        });
    }

    @Test
    public void bindsAndInvalidationsAllocateNothing() throws InterruptedException {
        Capabilities.require(local, MEMORY_WINDOWS);
        local.connect(remote);
        MemoryWindow window = local.zone().createMemoryWindow();
        Set<Privilege> privileges = Set.of(REMOTE_READ, REMOTE_WRITE);
        Runnable bindThrice = () -> {
            local.endpoint().postBind(window, local.memory(), 0, 8, privileges, 1, SUPPRESS);
            local.endpoint().postUnbind(window, 1, SUPPRESS);
            local.endpoint().postBind(window, local.memory(), 8, 8, privileges, 1, SUPPRESS);
            local.endpoint().postBind(window, local.memory(), 16, 8, privileges, 1, DEFAULT);
        };
        SegmentList empty = new SegmentList();
        // Asking a window for its key makes an object, so the keys of one cycle are collected beforehand.
        RemoteRegion[] keys = new RemoteRegion[256];
        int[] step = {0};
        assertAllocatesNothing(() -> {
            bindThrice.run();
            take(local, 1, CHECK);
            int index = step[0]++ % keys.length;
            if (keys[index] == null) {
                keys[index] = window.remote();
            }
            local.receive(0, 1);
            remote.endpoint().postRdmaWrite(remote.memory(), 0, 8, keys[index], 0, 1, SUPPRESS);
            remote.endpoint().postSendWithInvalidate(empty, keys[index], 1, DEFAULT);
            take(remote, 1, CHECK);
            take(local, 1, CHECK);
        });
    }

    private static void take(TestEndpoint testEndpoint, int count, EventHandler check) throws InterruptedException {
        for (int left = count; left > 0; ) {
            int taken = testEndpoint.events().await(check, left, TIMEOUT);
            assertTrue(taken > 0, "no event came");
            left -= taken;
        }
    }
}
