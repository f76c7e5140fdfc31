package org.jdapl.internal.scif;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNull;

import java.util.Random;
import org.jdapl.internal.common.cm.wire.CmSocket;
import org.jdapl.internal.scif.shm.SharedChannel;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** The device's UD queue pairs, which no application polls. */
public class DatagramTest {
    private static final int KEY = 0x1234;
    private static final int RING_CAPACITY = (512 << 10) / SharedChannel.MTU;

    private Node sender;
    private Node receiver;
    private MutePeer stalled;

    @BeforeMethod
    public void open() {
        sender = new Node();
        receiver = new Node();
        stalled = new MutePeer();
    }

    @AfterMethod
    public void close() {
        sender.close();
        receiver.close();
        stalled.close();
    }

    @Test
    public void everySizeUpToTheMtuArrives() throws InterruptedException {
        CmSocket from = sender.socket(KEY);
        CmSocket to = receiver.socket(KEY);
        Random random = new Random(3);
        for (int length = 0; length <= SharedChannel.MTU; length += length < 200 ? 1 : 487) {
            byte[] data = new byte[length];
            random.nextBytes(data);
            from.send(receiver.device.address(), to.queuePair(), data);
            assertEquals((byte[]) receiver.next(), data);
        }
    }

    @Test
    public void datagramWithAnotherKeyIsDropped() throws InterruptedException {
        CmSocket to = receiver.socket(KEY);
        sender.socket(KEY + 1).send(receiver.device.address(), to.queuePair(), new byte[] {1});
        sender.socket(KEY).send(receiver.device.address(), to.queuePair(), new byte[] {2});
        sender.close();
        assertEquals((byte[]) receiver.next(), new byte[] {2});
        assertEquals(receiver.next(), sender.device.address(), "the loss of a peer follows its last datagram");
        assertNull(receiver.heard.poll());
    }

    @Test
    public void socketOutlivesADatagramThatIsTooLong() throws InterruptedException {
        CmSocket from = sender.socket(KEY);
        CmSocket to = receiver.socket(KEY, 16);
        from.send(receiver.device.address(), to.queuePair(), new byte[17]);
        from.send(receiver.device.address(), to.queuePair(), new byte[] {5});
        assertEquals((byte[]) receiver.next(), new byte[] {5});
    }

    @Test
    public void lastDatagramLeavesThoughStalledReceiversAreAheadOfIt() throws InterruptedException {
        CmSocket from = sender.socket(KEY);
        CmSocket to = receiver.socket(KEY);
        // Together the three take longer to time out than a socket waits before it stops its queue pair.
        for (int queuePair = 1; queuePair <= 3; queuePair++) {
            send(from, 1 + queuePair, RING_CAPACITY);
        }
        for (int queuePair = 1; queuePair <= 3; queuePair++) {
            send(from, 1 + queuePair, 1);
        }
        from.send(receiver.device.address(), to.queuePair(), new byte[] {9});
        sender.close();
        assertEquals((byte[]) receiver.next(), new byte[] {9});
    }

    @Test
    public void addressHandleMayBeClosedWhileADatagramWaitsForRoom() throws InterruptedException {
        CmSocket from = sender.socket(KEY);
        CmSocket to = receiver.socket(KEY);
        send(from, 2, RING_CAPACITY + 1);
        from.forget(stalled.address);
        from.send(receiver.device.address(), to.queuePair(), new byte[] {9});
        assertEquals((byte[]) receiver.next(), new byte[] {9});
    }

    @Test
    public void absentAdapterIsReportedLost() throws InterruptedException {
        receiver.close();
        sender.socket(KEY).send(receiver.device.address(), 2, new byte[1]);
        assertEquals(sender.next(), receiver.device.address());
    }

    private void send(CmSocket from, int queuePair, int count) {
        for (int i = 0; i < count; i++) {
            from.send(stalled.address, queuePair, new byte[SharedChannel.MTU]);
        }
    }
}
