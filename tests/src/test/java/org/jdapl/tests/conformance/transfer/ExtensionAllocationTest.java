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
import static org.jdapl.tests.support.Waiting.PATIENCE;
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
        AddressHandle peer = Datagrams.pair(near, far);
        AddressHandle back = Datagrams.handle(far, near);
        EventHandler checkSender = event -> assertTrue(event.isFrom(back));
        SegmentList list = new SegmentList().add(near.memory(), 0, 200).add(near.memory(), 300, 200);
        RequestBatch batch = near.endpoint().createBatch();
        assertAllocatesNothing(() -> {
            far.receive(1000, 1);
            far.receive(1000, 1);
            near.endpoint().postSendTo(peer, near.memory(), 0, 8, 1, SUPPRESS);
            batch.sendTo(peer, list, 1, SOLICITED).post();
            take(near, 1, CHECK);
            take(far, 2, checkSender);
        });
    }

    @Test
    public void sharedReceivesAndUnsignalledRequestsAllocateNothing() throws InterruptedException {
        Capabilities.require(near, SHARED_RECEIVE_QUEUES);
        SharedReceiveQueue queue = far.zone().createSharedReceiveQueue(2, 2);
        far.useEndpoint(options -> options.sharedReceiveQueue(queue).solicitedWait(true));
        near.useEndpoint(options -> options.unsignalled(true));
        near.connect(far);
        SegmentList list = new SegmentList().add(far.memory(), 0, 4).add(far.memory(), 8, 996);
        assertAllocatesNothing(() -> {
            queue.postReceive(far.memory(), 2000, 8, 1);
            queue.postReceive(list, 1);
            assertFalse(queue.tryPostReceive(list, 1));
            near.endpoint().postSend(near.memory(), 0, 8, 1, UNSIGNALLED);
            near.endpoint().postSend(near.memory(), 0, 1000, 1, SOLICITED);
            take(near, 2, CHECK);
            take(far, 2, CHECK);
        });
    }

    @Test
    public void bindsAndInvalidationsAllocateNothing() throws InterruptedException {
        Capabilities.require(near, MEMORY_WINDOWS);
        near.connect(far);
        MemoryWindow window = near.zone().createMemoryWindow();
        Set<Privilege> privileges = Set.of(REMOTE_READ, REMOTE_WRITE);
        Runnable bindThrice = () -> {
            near.endpoint().postBind(window, near.memory(), 0, 8, privileges, 1, SUPPRESS);
            near.endpoint().postUnbind(window, 1, SUPPRESS);
            near.endpoint().postBind(window, near.memory(), 8, 8, privileges, 1, SUPPRESS);
            near.endpoint().postBind(window, near.memory(), 16, 8, privileges, 1, DEFAULT);
        };
        SegmentList empty = new SegmentList();
        // Asking a window for its key makes an object, so the keys of one cycle are collected beforehand.
        RemoteRegion[] keys = new RemoteRegion[256];
        int[] step = {0};
        assertAllocatesNothing(() -> {
            bindThrice.run();
            take(near, 1, CHECK);
            int index = step[0]++ % keys.length;
            if (keys[index] == null) {
                keys[index] = window.remote();
            }
            near.receive(0, 1);
            far.endpoint().postRdmaWrite(far.memory(), 0, 8, keys[index], 0, 1, SUPPRESS);
            far.endpoint().postSendWithInvalidate(empty, keys[index], 1, DEFAULT);
            take(far, 1, CHECK);
            take(near, 1, CHECK);
        });
    }

    private static void take(TestEndpoint side, int count, EventHandler check) throws InterruptedException {
        for (int left = count; left > 0; ) {
            int taken = side.events().await(check, left, PATIENCE);
            assertTrue(taken > 0, "no event came");
            left -= taken;
        }
    }
}
