package org.jdapl.internal.scif;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jdapl.dat.EventType;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.device.FabricAddress;
import org.jdapl.internal.common.handshake.DatagramSocket;
import org.jdapl.internal.common.handshake.HandshakeContext;
import org.jdapl.internal.common.handshake.QueuePairSocket;
import org.jdapl.internal.common.handshake.Scheduler;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** The device's UD queue pairs, which no application polls. */
public class DatagramTest {
    private static final int KEY = 0x1234;

    private Node sender;
    private Node receiver;

    @BeforeMethod
    public void open() {
        sender = new Node();
        receiver = new Node();
    }

    @AfterMethod
    public void close() {
        sender.close();
        receiver.close();
    }

    @Test
    public void everySizeUpToTheMtuArrives() throws InterruptedException {
        DatagramSocket from = sender.socket(KEY);
        DatagramSocket to = receiver.socket(KEY);
        Random random = new Random(3);
        for (int length = 0; length <= ScifDevice.MTU; length += length < 200 ? 1 : 487) {
            byte[] data = new byte[length];
            random.nextBytes(data);
            from.send(receiver.device.address(), to.queuePair(), data);
            assertEquals((byte[]) receiver.next(), data);
        }
    }

    @Test
    public void datagramWithAnotherKeyIsDropped() throws InterruptedException {
        DatagramSocket to = receiver.socket(KEY);
        sender.socket(KEY + 1).send(receiver.device.address(), to.queuePair(), new byte[] {1});
        sender.socket(KEY).send(receiver.device.address(), to.queuePair(), new byte[] {2});
        sender.close();
        assertEquals((byte[]) receiver.next(), new byte[] {2});
        assertEquals(receiver.next(), sender.device.address(), "the loss of a peer follows its last datagram");
        assertNull(receiver.heard.poll());
    }

    @Test
    public void socketOutlivesADatagramThatIsTooLong() throws InterruptedException {
        DatagramSocket from = sender.socket(KEY);
        DatagramSocket to = receiver.socket(KEY, 16);
        from.send(receiver.device.address(), to.queuePair(), new byte[17]);
        from.send(receiver.device.address(), to.queuePair(), new byte[] {5});
        assertEquals((byte[]) receiver.next(), new byte[] {5});
    }

    @Test
    public void absentAdapterIsReportedLost() throws InterruptedException {
        receiver.close();
        sender.socket(KEY).send(receiver.device.address(), 2, new byte[1]);
        assertEquals(sender.next(), receiver.device.address());
    }

    private static final class Node implements Device.Listener, Scheduler {
        final BlockingQueue<Object> heard = new LinkedBlockingQueue<>();
        final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
        final Settings settings = Settings.of(Map.of());
        final Device device = new ScifDriver().open("scif0", 1, new DeviceContext(settings, Log.QUIET, this));
        final List<DatagramSocket> sockets = new ArrayList<>();

        DatagramSocket socket(int key) {
            return socket(key, ScifDevice.MTU);
        }

        DatagramSocket socket(int key, int maxMessage) {
            HandshakeContext context = new HandshakeContext(null, device, this, settings, Log.QUIET);
            sockets.add(new QueuePairSocket(context, key, maxMessage, 8, heard::add));
            return sockets.get(sockets.size() - 1);
        }

        void runTask() throws InterruptedException {
            Objects.requireNonNull(tasks.poll(30, TimeUnit.SECONDS), "nothing came")
                    .run();
        }

        Object next() throws InterruptedException {
            while (heard.isEmpty()) {
                runTask();
            }
            return heard.remove();
        }

        void close() {
            sockets.forEach(DatagramSocket::close);
            sockets.clear();
            device.close();
        }

        @Override
        public void peerLost(FabricAddress peer) {
            execute(() -> heard.add(peer));
        }

        @Override
        public void failed(EventType type, String reason) {
            execute(() -> heard.add(reason));
        }

        @Override
        public void execute(Runnable task) {
            tasks.add(task);
        }

        @Override
        public Timer schedule(long nanos, Runnable task) {
            throw new UnsupportedOperationException("a socket has no timers");
        }
    }
}
