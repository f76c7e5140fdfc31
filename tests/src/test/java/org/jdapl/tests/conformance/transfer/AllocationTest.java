package org.jdapl.tests.conformance.transfer;

import static org.jdapl.dat.CompletionFlags.DEFAULT;
import static org.jdapl.dat.CompletionFlags.FENCE;
import static org.jdapl.dat.CompletionFlags.SUPPRESS;
import static org.jdapl.dat.CompletionStatus.SUCCESS;
import static org.jdapl.dat.EventType.SOFTWARE;
import static org.jdapl.tests.support.Allocations.assertAllocatesNothing;
import static org.jdapl.tests.support.Waiting.PATIENCE;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.fail;

import java.time.Duration;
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
        near.connect(far);
        LocalMemoryRegion memory = near.useMemory(kind, 4096);
        RemoteRegion remote = far.useTarget(kind, 4096).remote();
        assertAllocatesNothing(() -> {
            far.receive(8, 1);
            near.send(8, 1);
            near.endpoint().postRdmaWrite(memory, 0, 1000, remote, 8, 1, SUPPRESS.with(FENCE));
            near.endpoint().postRdmaRead(memory, 2000, 8, remote, 0, 1);
            take(near, 2);
            take(far, 1);
        });
    }

    @Test
    public void listsAndBatchesAllocateNothing() throws InterruptedException {
        require(Transfer.WRITE_WITH_IMMEDIATE);
        near.connect(far);
        RemoteRegion remote = far.memory().remote();
        SegmentList list = new SegmentList();
        RequestBatch batch = near.endpoint().createBatch();
        assertAllocatesNothing(() -> {
            far.endpoint().postReceive(list.clear().add(far.memory(), 0, 10).add(far.memory(), 20, 990), 1);
            far.receive(0, 1);
            list.clear().add(near.memory(), 0, 500).add(near.memory(), 600, 500);
            near.endpoint().postSend(list, 1, DEFAULT);
            batch.rdmaWrite(list, remote, 2000, 1, SUPPRESS)
                    .rdmaWriteWithImmediate(list, remote, 4000, 7, 1, DEFAULT)
                    .post();
            take(near, 2);
            take(far, 2);
        });
    }

    @Test
    public void emptyPollsFullQueuesAndSleepsAllocateNothing() throws InterruptedException {
        near.useDepth(1);
        near.connect(far);
        near.receive(8, 1);
        near.send(8, 1);
        Duration moment = Duration.ofNanos(300_000);
        assertAllocatesNothing(() -> {
            assertFalse(near.endpoint().tryPostReceive(near.memory(), 0, 8, 1));
            assertFalse(near.endpoint().tryPostSend(near.memory(), 0, 8, 1, DEFAULT));
            assertTrue(near.events().poll(CHECK, 1) + near.events().await(CHECK, 1, moment) == 0);
        });
    }

    @Test(dataProvider = "memoryKinds")
    public void accessorsAllocateNothing(MemoryKind kind) throws InterruptedException {
        LocalMemoryRegion memory = near.useMemory(kind, 4096);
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
            near.events().postSoftwareEvent(1);
            assertTrue(near.events().poll(check, 1) == 1);
        });
    }

    private static void take(TestEndpoint side, int count) throws InterruptedException {
        for (int left = count; left > 0; ) {
            int taken = side.events().await(CHECK, left, PATIENCE);
            assertTrue(taken > 0, "no event came");
            left -= taken;
        }
    }
}
