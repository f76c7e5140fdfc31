package org.jdapl.internal.openib.ffi;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import com.kenai.jffi.Library;
import org.jdapl.internal.common.buffer.Mapping;
import org.jdapl.internal.common.buffer.RawMemory;
import org.testng.annotations.Test;

/** The posts and the poll pass three words and return an int, whichever way they are called. The function is memcmp. */
public final class ContextOpsTest {
    @Test
    public void argumentsAndResultsSurviveBothKindsOfCall() {
        Mapping memory = Mapping.anonymous(8192);
        long context = memory.address();
        long low = context + 4096;
        long high = low + Long.BYTES;
        long memcmp = Library.getDefault().getSymbolAddress("memcmp");
        for (long offset :
                new long[] {VerbsAbi.Context.POST_SEND, VerbsAbi.Context.POST_RECV, VerbsAbi.Context.POLL_CQ}) {
            RawMemory.putLong(context + offset, memcmp);
        }
        RawMemory.putByte(high + 3, (byte) 1);
        for (boolean critical : new boolean[] {false, true}) {
            ContextOps ops = new ContextOps(context, critical);
            assertEquals(ops.postSend(low, high, 3), 0);
            assertTrue(ops.postSend(low, high, 4) < 0);
            assertTrue(ops.postReceive(high, low, 4) > 0);
            assertEquals(ops.poll(low, 0, 0), 0);
        }
        memory.unmap();
    }
}
