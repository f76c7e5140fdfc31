package org.jdapl.tests.conformance.channel;

import static java.time.Duration.ZERO;
import static org.jdapl.tests.support.Buffers.bytes;
import static org.jdapl.tests.support.Waiting.QUIET;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.jdapl.channel.ChannelListener;
import org.jdapl.channel.ChannelSelector;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.Network;
import org.jdapl.channel.PeerClosedException;
import org.jdapl.channel.Watch;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.TestScale;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** One thread that waits on many channels. */
public final class ChannelSelectorTest extends ChannelCase {
    @Factory(dataProvider = "devices")
    public ChannelSelectorTest(String entry) {
        super(entry);
    }

    @Test(groups = Groups.SMOKE)
    public void oneThreadAcceptsAndEchoesForManyClients() throws Exception {
        Network servers = network("remote");
        Network clients = network("local");
        ChannelListener listener = servers.listen(0);
        ChannelSelector selector = servers.openSelector();
        int count = mapsRings() ? 1000 : TestScale.of(5, 50, 50);
        AtomicInteger ended = new AtomicInteger();
        selector.onReadable(listener, () -> {
            MessageChannel channel = listener.accept(ZERO).orElseThrow();
            selector.onReadable(channel, () -> {
                try {
                    channel.poll(message -> assertTrue(channel.trySend(message.asByteBuffer())), 16);
                } catch (PeerClosedException e) {
                    channel.close();
                    ended.incrementAndGet();
                }
            });
        });
        Background<Void> server = Background.call(() -> {
            while (ended.get() < count) {
                assertTrue(selector.select(TIMEOUT) > 0);
            }
            return null;
        });
        List<MessageChannel> channels = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            channels.add(clients.connect(listener.address(), TIMEOUT));
        }
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < 4 * count; i++) {
            MessageChannel channel = channels.get(random.nextInt(count));
            assertCarries(channel, channel);
        }
        clients.close();
        server.result();
    }

    /** Bursts make the sender leave out its fence, and the pauses put the selector to sleep at any moment of them. */
    @Test
    public void noWakeUpIsLostAfterABurst() throws Exception {
        Pair pair = pair(network("local"), network("remote", options -> options.spinLimit(ZERO)));
        ChannelSelector selector = pair.servers().openSelector();
        int rounds = TestScale.of(5, 300, 3000);
        Background<Void> client = Background.call(() -> {
            for (int round = 0; round < rounds; round++) {
                for (int i = round % 100; i >= 0; i--) {
                    assertTrue(pair.client().send(new byte[] {(byte) i}, TIMEOUT));
                }
                assertGets(pair.client(), 0, 0);
            }
            return null;
        });
        AtomicInteger answered = new AtomicInteger();
        selector.onReadable(
                pair.server(),
                () -> pair.server()
                        .poll(
                                message -> {
                                    if (message.getByte(0) == 0) {
                                        assertTrue(pair.server().trySend(bytes(0, 0)));
                                        answered.incrementAndGet();
                                    }
                                },
                                7));
        while (answered.get() < rounds) {
            assertTrue(selector.select(TIMEOUT) > 0);
        }
        client.result();
    }

    @Test
    public void aChannelIsWritableOnlyWhileAnyTrySendWouldSucceed() throws Exception {
        Pair pair = pair();
        ChannelSelector selector = pair.clients().openSelector();
        int longest = pair.client().maxTrySendSize();
        AtomicInteger sent = new AtomicInteger();
        Watch watch = selector.onWritable(
                pair.client(), () -> assertTrue(pair.client().trySend(bytes(longest, sent.getAndIncrement()))));
        while (selector.select(QUIET) > 0) {
            assertTrue(sent.get() <= RING / longest);
        }
        int count = sent.get();
        Background<Integer> waiter = Background.asleepIn(() -> selector.select(TIMEOUT));
        for (int i = 0; i < count; i++) {
            assertGets(pair.server(), longest, i);
        }
        assertEquals(waiter.result(), 1);
        watch.close();
        assertEquals(selector.select(QUIET), 0);
    }

    @Test
    public void aSelectEndsAtAWakeUpAnInterruptAndANewWatch() throws Exception {
        Pair pair = pair();
        ChannelSelector selector = pair.clients().openSelector();
        Background<Integer> woken = Background.asleepIn(() -> selector.select(TIMEOUT));
        assertFails(IllegalStateException.class, () -> selector.select(ZERO), "another select");
        selector.wakeUp();
        assertEquals(woken.result(), 0);
        Background<Throwable> interrupted = asleepUntilItThrows(() -> selector.select(TIMEOUT));
        interrupted.interrupt();
        assertEquals(interrupted.result().getClass(), InterruptedException.class);
        Background<Integer> waiter = Background.asleepIn(() -> selector.select(TIMEOUT));
        selector.onWritable(pair.client(), () -> {});
        assertEquals(waiter.result(), 1);
        assertFails(
                IllegalArgumentException.class, () -> selector.onReadable(pair.server(), () -> {}), "another network");
    }

    @Test
    public void anActionThatThrowsStarvesNoOther() throws Exception {
        Pair pair = pair();
        ChannelSelector selector = pair.clients().openSelector();
        Set<String> thrown = new HashSet<>();
        for (String name : List.of("a", "b")) {
            selector.onWritable(pair.client(), () -> {
                throw new IOException(name);
            });
        }
        for (int i = 0; i < 2; i++) {
            thrown.add(assertFails(IOException.class, () -> selector.select(TIMEOUT))
                    .getMessage());
        }
        assertEquals(thrown, Set.of("a", "b"));
    }
}
