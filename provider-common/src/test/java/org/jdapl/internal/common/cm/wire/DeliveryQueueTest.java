package org.jdapl.internal.common.cm.wire;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertThrows;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** The order in which received datagrams reach a CM. */
public class DeliveryQueueTest {
    private final List<String> done = new ArrayList<>();
    private int batches;
    private Tasks tasks;
    private DeliveryQueue deliveries;

    @BeforeMethod
    public void open() {
        done.clear();
        tasks = new Tasks();
        deliveries = new DeliveryQueue(tasks, () -> batches++);
        batches = 0;
    }

    private static QueuePairAddress sender(int lid) {
        return new QueuePairAddress(new FabricAddress(lid, new Gid(1, lid)), 7);
    }

    private void offer(int lid, String name, int count) {
        for (int i = 0; i < count; i++) {
            deliveries.offer(sender(lid), () -> done.add(name));
        }
    }

    @Test
    public void aFloodHoldsUpNeitherAnotherSenderNorATimer() {
        offer(1, "flood", 100_000);
        offer(2, "other", 1);
        tasks.schedule(0, () -> done.add("timer"));
        tasks.runAll();
        assertEquals(done.indexOf("other"), 1);
        assertEquals(done.indexOf("timer"), DeliveryQueue.DELIVERIES_PER_TASK);
        assertEquals(Collections.frequency(done, "flood"), DeliveryQueue.MAX_PER_SENDER);
    }

    @Test
    public void manyFloodsLeaveRoomForAnotherSender() {
        for (int lid = 1; lid <= 100; lid++) {
            offer(lid, "flood", DeliveryQueue.MAX_PER_SENDER);
        }
        offer(101, "other", 1);
        tasks.runAll();
        assertEquals(done.indexOf("other"), 100);
        assertEquals(done.size(), DeliveryQueue.CROWDED + 96 * DeliveryQueue.MAX_PER_SENDER_WHEN_CROWDED + 1);
    }

    @Test
    public void theLossOfAPeerFollowsItsLastDatagram() {
        offer(1, "last", 100);
        deliveries.afterDeliveriesFrom(new FabricAddress(1, Gid.UNKNOWN), () -> done.add("lost"));
        deliveries.afterDeliveriesFrom(sender(2).port(), () -> done.add("silent"));
        tasks.runAll();
        assertEquals(done.indexOf("silent"), 0);
        assertEquals(done.indexOf("lost"), 101);
    }

    /** A peer is reported lost when its socket ends, and again at each attempt to reach it. */
    @Test(timeOut = 10_000)
    public void twoLossesOfOnePeerFollowTheDatagramsOfAllItsQueuePairs() {
        offer(1, "last", 1);
        for (int i = 0; i < 5; i++) {
            deliveries.offer(new QueuePairAddress(sender(1).port(), 8), () -> done.add("last"));
        }
        deliveries.afterDeliveriesFrom(sender(1).port(), () -> done.add("lost"));
        deliveries.afterDeliveriesFrom(sender(1).port(), () -> done.add("lost again"));
        tasks.runAll();
        assertEquals(done.subList(6, done.size()), List.of("lost", "lost again"));
    }

    @Test
    public void anOfferDuringABatchGetsABatchOfItsOwn() {
        offer(1, "first", 3);
        deliveries.offer(sender(1), () -> offer(2, "late", 1));
        tasks.runAll();
        assertEquals(done.size(), 4);
        assertEquals(batches, 2);
    }

    @Test
    public void aDeliveryThatThrowsStopsNoOther() {
        deliveries.offer(sender(1), () -> {
            throw new IllegalStateException();
        });
        offer(1, "next", 1);
        assertThrows(IllegalStateException.class, tasks::runAll);
        tasks.runAll();
        assertEquals(done, List.of("next"));
    }
}
