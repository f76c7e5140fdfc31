package org.jdapl.internal.common.concurrent;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jdapl.internal.common.buffer.Mapping;
import org.testng.annotations.Test;

/** The released bytes of a doorbell, which processes of different versions share. */
public final class DoorbellBlockTest {
    @Test
    public void fieldsLieWhereTheReleaseHasThem() {
        Mapping memory = Mapping.anonymous(4096);
        long block = memory.address();
        ByteBuffer bytes = memory.view(block, (int) DoorbellBlock.BYTES);
        DoorbellBlock.setState(block, DoorbellBlock.ASLEEP);
        DoorbellBlock.requestAsyncProgress(block, true);
        DoorbellBlock.setPending(block, 4096 + 65);
        ByteBuffer expected = ByteBuffer.allocate(1024).order(ByteOrder.nativeOrder());
        assertEquals(bytes, expected.putInt(0, 1).putInt(4, 1).putLong(128, 2).putLong(256 + 8, 2));

        assertTrue(DoorbellBlock.wakeIfAsleep(block));
        assertFalse(DoorbellBlock.wakeIfAsleep(block));
        DoorbellBlock.requestAsyncProgress(block, false);
        List<Integer> pending = new ArrayList<>();
        DoorbellBlock.drainPending(block, pending::add);
        assertEquals(pending, List.of(65));
        assertEquals(bytes, ByteBuffer.allocate(1024));
    }
}
