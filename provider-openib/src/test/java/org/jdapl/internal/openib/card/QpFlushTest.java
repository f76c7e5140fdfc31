package org.jdapl.internal.openib.card;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.testng.annotations.Test;

public class QpFlushTest {
    @Test
    public void endsOnceWhenTheQueuesHaveDrained() {
        List<Boolean> endings = new ArrayList<>();
        AtomicBoolean drained = new AtomicBoolean();
        QpFlush flush = new QpFlush(0, () -> true, drained::get, endings::add);
        assertFalse(flush.tryEnd(1));
        assertFalse(flush.done().isDone());
        drained.set(true);
        assertTrue(flush.tryEnd(2));
        assertTrue(flush.tryEnd(3));
        assertTrue(flush.done().isDone());
        assertEquals(endings, List.of(true));
    }

    @Test
    public void deviceThatNeverFlushesIsGivenUpAtTheDeadline() {
        List<Boolean> endings = new ArrayList<>();
        QpFlush flush = new QpFlush(7, () -> true, () -> false, endings::add);
        assertFalse(flush.tryEnd(6 + QpFlush.TIMEOUT_NANOS));
        assertTrue(flush.tryEnd(7 + QpFlush.TIMEOUT_NANOS));
        assertEquals(endings, List.of(false));
    }

    @Test
    public void lastReceiveOfAnSrqIsAwaitedButNotForEver() {
        QpFlush flush = new QpFlush(0, () -> false, () -> true, drained -> {});
        assertFalse(flush.tryEnd(QpFlush.LAST_WQE_TIMEOUT_NANOS - 1));
        assertTrue(flush.tryEnd(QpFlush.LAST_WQE_TIMEOUT_NANOS));
    }
}
