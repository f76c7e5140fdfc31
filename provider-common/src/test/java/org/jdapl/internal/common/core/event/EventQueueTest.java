package org.jdapl.internal.common.core.event;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import org.testng.annotations.Test;

/** An event that a handler has is not reused, however often the queue goes round. */
public final class EventQueueTest {
    @Test
    public void lentEventsKeepTheirContentsAndCostFewRecords() {
        EventQueue queue = new EventQueue(2);
        Set<MutableEvent> records = new HashSet<>();
        Queue<MutableEvent> lent = new ArrayDeque<>();
        for (long cookie = 0; cookie < 1000; cookie++) {
            queue.append(true).setSoftware(cookie);
            MutableEvent event = queue.remove();
            event.lend();
            lent.add(event);
            records.add(event);
            if (lent.size() == 5) {
                MutableEvent oldest = lent.remove();
                assertEquals(oldest.cookie(), cookie - 4);
                oldest.giveBack();
            }
        }
        assertTrue(records.size() <= 2 + 5, records.size() + " records");
    }
}
