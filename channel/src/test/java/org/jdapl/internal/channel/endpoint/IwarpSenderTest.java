package org.jdapl.internal.channel.endpoint;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jdapl.internal.channel.ring.RingRegion;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Two senders on a model of a connection, whose steps come in a random order. */
public class IwarpSenderTest {
    private static final int STEPS = 3000;
    private static final int RING_SIZE = 1 << 16;

    @Test
    public void noSendLacksAReceiveAndEverythingArrivesAndThenTheConnectionRests() {
        for (int seed = 0; seed < 100; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            Side one = new Side();
            Side other = new Side();
            one.peer = other;
            other.peer = one;
            List<Runnable> steps = new ArrayList<>();
            for (Side side : List.of(one, other)) {
                // A step that is rare or missing stands for a side that stalls.
                for (Runnable step : List.<Runnable>of(side::write, side::control, side::complete, side::receive)) {
                    IntStream.range(0, random.nextInt(5)).forEach(copy -> steps.add(step));
                }
            }
            for (int i = 0; i < STEPS && !steps.isEmpty(); i++) {
                steps.get(random.nextInt(steps.size())).run();
            }
            for (int rounds = 0; one.isBusy() || other.isBusy(); rounds++) {
                assertTrue(rounds < 3 * STEPS, "notices answer each other for ever with the seed " + seed);
                List.of(one, other).forEach(Side::receive);
                List.of(one, other).forEach(Side::complete);
            }
            for (Side side : List.of(one, other)) {
                assertEquals(
                        List.of(
                                side.writesCompleted,
                                side.peer.bytesArrived,
                                side.peer.credit,
                                side.peer.controlsArrived),
                        List.of(side.writes, Long.BYTES * side.writes, side.writes, side.controls),
                        "the seed " + seed);
            }
        }
    }

    @DataProvider
    public Object[][] impossibleNotices() {
        return new Object[][] {{2, 0L}, {-1, 0L}, {0, -8L}, {0, RING_SIZE + 1L}};
    }

    @Test(dataProvider = "impossibleNotices")
    public void noticeThatCannotBeTrueIsRefused(int reposted, long written) {
        Side side = new Side();
        side.peer = new Side();
        side.sender.greet();
        side.firstReceive().putInt(0).putInt(reposted).putLong(written);
        assertEquals(side.sender.takeNotice(0), -1);
        side.firstReceive().putInt(0).putInt(1).putLong(RING_SIZE);
        assertEquals(side.sender.takeNotice(0), RING_SIZE);
    }

    private static final class Side {
        final RingRegion region = new RingRegion(ByteBuffer.allocateDirect(RingRegion.RING + RING_SIZE));
        final IwarpSender sender = new IwarpSender(region, this::postSend);

        /** The sends that the device has yet to read. */
        final Queue<ByteBuffer> posted = new ArrayDeque<>();

        /** The messages that fill receives. */
        final Queue<ByteBuffer> arrived = new ArrayDeque<>();

        Side peer;
        int writes;
        int writesCompleted;
        int controls;
        int bytesArrived;
        int controlsArrived;
        int credit;

        void write() {
            sender.recordsWritten(Long.BYTES, ++writes);
        }

        void control() {
            sender.send(ChannelControl.of(ChannelControl.READY, controls++));
        }

        void complete() {
            if (!posted.isEmpty()) {
                ByteBuffer message = posted.remove();
                peer.arrived.add(
                        ByteBuffer.allocate(message.remaining()).put(message).flip());
                assertTrue(peer.arrived.size() <= IwarpSender.RECEIVES, "a send has found no receive");
                writesCompleted += sender.sendCompleted();
            }
        }

        void receive() {
            ByteBuffer message = arrived.poll();
            if (message == null) {
                return;
            }
            if (message.remaining() == IwarpSender.NOTICE_BYTES) {
                firstReceive().put(message);
                long written = sender.takeNotice(0);
                assertTrue(written >= 0, "a true notice was refused");
                bytesArrived += (int) written;
                credit = sender.ringCreditIn(0);
            } else {
                assertEquals(ChannelControl.readFrom(message).value(), controlsArrived++);
            }
            sender.receiveReposted();
        }

        boolean isBusy() {
            return !posted.isEmpty() || !arrived.isEmpty();
        }

        ByteBuffer firstReceive() {
            return region.slice(RingRegion.receiveOffset(0), RingRegion.CONTROL_BYTES)
                    .order(ByteOrder.LITTLE_ENDIAN);
        }

        private boolean postSend(int offset, int length) {
            return posted.add(region.slice(offset, length));
        }
    }
}
