package org.jdapl.tests.conformance.transfer;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.CompletionFlags.FENCE;
import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.EventType.SOFTWARE;
import static org.jdapl.tests.support.Allocations.assertAllocatesNothing;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.fail;

import java.time.Duration;
import org.jdapl.dat.Capability;
import org.jdapl.dat.EventHandler;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.dat.RequestBatch;
import org.jdapl.dat.SegmentList;
import org.jdapl.tests.conformance.OneProcessCase;
import org.jdapl.tests.conformance.Transfer;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.MemoryKind;
import org.jdapl.tests.support.TestEndpoint;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** The data path allocates nothing on the heap, in the caller's thread or in the library's. */
public final class AllocationTest extends OneProcessCase {

    private static final EventHandler CHECK = event -> {
        if (event.status() != SUCCESS
                || event.cookie() != 1
                || event.length() == 0
                || event.endpoint().isClosed()) {
            fail(event.operation() + " ended with " + event.status());
        }
    };

    @Factory(dataProvider = "entries")
    public AllocationTest(String entry) {
        super(entry);
    }

    @Test(dataProvider = "memoryKinds", groups = Groups.SMOKE)
    public void postsAndWaitsAllocateNothing(MemoryKind kind) throws InterruptedException {
        require(Transfer.READ);
        local.connect(remote);
        LocalMemoryRegion memory = local.useMemory(kind, 4096);
        RemoteRegion target = remote.useTarget(kind, 4096).remote();
        assertAllocatesNothing(() -> {
            remote.receive(8, 1);
            local.send(8, 1);
            local.endpoint().postRdmaWrite(memory, 0, 1000, target, 8, 1, SUPPRESS.with(FENCE));
            local.endpoint().postRdmaRead(memory, 2000, 8, target, 0, 1);
            take(local, 2);
            take(remote, 1);
        });
    }

    @Test
    public void listsAndBatchesAllocateNothing() throws InterruptedException {
        require(Transfer.WRITE_WITH_IMMEDIATE);
        local.connect(remote);
        RemoteRegion target = remote.memory().remote();
        SegmentList list = new SegmentList();
        RequestBatch batch = local.endpoint().createBatch();
        assertAllocatesNothing(() -> {
            remote.endpoint()
                    .postReceive(list.clear().add(remote.memory(), 0, 10).add(remote.memory(), 20, 990), 1);
            remote.receive(0, 1);
            list.clear().add(local.memory(), 0, 500).add(local.memory(), 600, 500);
            local.endpoint().postSend(list, 1, DEFAULT);
            batch.rdmaWrite(list, target, 2000, 1, SUPPRESS)
                    .rdmaWriteWithImmediate(list, target, 4000, 7, 1, DEFAULT)
                    .post();
            take(local, 2);
            take(remote, 2);
        });
    }

    @Test
    public void emptyPollsFullQueuesAndSleepsAllocateNothing() throws InterruptedException {
        require(Capability.SEND_WAITS_FOR_RECEIVE);
        local.useDepth(1);
        local.connect(remote);
        local.receive(8, 1);
        local.send(8, 1);
        Duration moment = Duration.ofNanos(300_000);
        assertAllocatesNothing(() -> {
            assertFalse(local.endpoint().tryPostReceive(local.memory(), 0, 8, 1));
            assertFalse(local.endpoint().tryPostSend(local.memory(), 0, 8, 1, DEFAULT));
            assertTrue(local.events().poll(CHECK, 1) + local.events().await(CHECK, 1, moment) == 0);
        });
    }

    @Test(dataProvider = "memoryKinds")
    public void accessorsAllocateNothing(MemoryKind kind) throws InterruptedException {
        LocalMemoryRegion memory = local.useMemory(kind, 4096);
        byte[] bytes = new byte[100];
        assertAllocatesNothing(() -> {
            memory.putByte(0, memory.getByteAcquire(1));
            memory.putByteRelease(0, memory.getByte(1));
            memory.putInt(0, memory.getIntAcquire(8));
            memory.putIntRelease(0, memory.getInt(8));
            memory.putLong(0, memory.getLongAcquire(8));
            memory.putLongRelease(0, memory.getLong(8));
            memory.get(0, bytes);
            memory.put(100, bytes);
            memory.put(200, memory, 0, 100);
            memory.fill(0, 100, (byte) 1);
        });
    }

    @Test
    public void softwareEventsAllocateNothing() throws InterruptedException {
        EventHandler check = event -> assertTrue(event.type() == SOFTWARE && event.cookie() == 1);
        assertAllocatesNothing(() -> {
            local.events().postSoftwareEvent(1);
            assertTrue(local.events().poll(check, 1) == 1);
        });
    }

    private static void take(TestEndpoint testEndpoint, int count) throws InterruptedException {
        for (int left = count; left > 0; ) {
            int taken = testEndpoint.events().await(CHECK, left, TIMEOUT);
            assertTrue(taken > 0, "no event came");
            left -= taken;
        }
    }
}
