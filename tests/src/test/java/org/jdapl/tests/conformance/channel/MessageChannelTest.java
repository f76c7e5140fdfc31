package org.jdapl.tests.conformance.channel;

import static java.time.Duration.ZERO;
import static org.jdapl.tests.support.Buffers.bytes;
import static org.jdapl.tests.support.Buffers.direct;
import static org.jdapl.tests.support.Waiting.QUIET;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.result;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.jdapl.channel.Access;
import org.jdapl.channel.Claim;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.MessageHandler;
import org.jdapl.channel.Network;
import org.jdapl.channel.PeerClosedException;
import org.jdapl.channel.PeerLostException;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestScale;
import org.testng.Assert.ThrowingRunnable;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Sending and receiving messages. {@link ChannelModelTest} mixes all the ways at random. */
public final class MessageChannelTest extends ChannelCase {
    @Factory(dataProvider = "devices")
    public MessageChannelTest(String entry) {
        super(entry);
    }

    @Test(groups = Groups.SMOKE)
    public void messagesOfEverySizeArriveWholeFromAnyBuffer() throws Exception {
        Pair pair = pair();
        int[] sizes = {0, 1, 7, 8, 9, 16, 17, 127, 128, RING / 4, RING / 4 + 1, RING, 5 * RING + 3};
        Background<Void> sender = Background.call(() -> {
            for (int size : sizes) {
                ByteBuffer padded = direct(bytes(size + 5, size)).position(5).order(ByteOrder.LITTLE_ENDIAN);
                assertTrue(pair.client().send(padded, TIMEOUT));
                assertEquals(padded.position(), 5);
                assertTrue(pair.client().send(bytes(size, size).asReadOnlyBuffer(), TIMEOUT));
                assertTrue(pair.client().send(bytes(size, size).array(), TIMEOUT));
            }
            return null;
        });
        for (int size : sizes) {
            assertSame(
                    pair.server().receive(TIMEOUT).orElseThrow(),
                    bytes(size + 5, size).position(5));
            ByteBuffer target = ByteBuffer.allocateDirect(size + 3).position(3);
            assertEquals(pair.server().receive(target, TIMEOUT), size);
            assertSame(target.flip().position(3), bytes(size, size));
            assertGets(pair.server(), size, size);
        }
        sender.result();
        assertEquals(pair.clients().counters().getMessagesSent(), 3L * sizes.length);
        assertEquals(
                pair.servers().counters().getBytesReceived(),
                3L * IntStream.of(sizes).sum());
    }

    @Test
    public void defaultOptionsCarryTheLongestMessage() throws Exception {
        Pair pair = pair(network("local", options -> options), network("remote", options -> options));
        assertEquals(pair.client().maxMessageSize(), 16 << 20);
        assertEquals(pair.client().maxTrySendSize(), 256 << 10);
        int size = (int) Math.min(16 << 20, largestSize() / 2);
        CompletableFuture<Void> sent = pair.client().sendAsync(bytes(size, 1));
        assertGets(pair.server(), size, 1);
        result(sent);
    }

    @Test
    public void theLowerLimitOfTheTwoSidesHoldsBothWays() throws Exception {
        Pair pair = pair(network("local"), network("remote", options -> options.maxMessageSize(5000)));
        for (MessageChannel channel : List.of(pair.client(), pair.server())) {
            assertFails(IllegalArgumentException.class, () -> channel.send(new byte[5001], TIMEOUT), 5001, 5000);
            assertFails(IllegalArgumentException.class, () -> result(channel.sendAsync(bytes(5001, 0))), 5000);
            assertFails(IllegalArgumentException.class, () -> channel.trySend(bytes(4097, 0)), 4096, "sendAsync");
            assertFails(IllegalArgumentException.class, () -> channel.tryClaim(4097, new Claim()), 4096);
        }
        send(pair.client(), 5000, 1);
        assertGets(pair.server(), 5000, 1);
    }

    @Test(groups = Groups.SMOKE)
    public void aReaderThatStopsHoldsItsWriter() throws Exception {
        Pair pair = pair();
        int count = fill(pair.client());
        assertTrue(count >= RING / 1100, "only " + count + " messages fit");
        assertFalse(pair.client().trySend(bytes(1000, 0)));
        Background<Boolean> held = Background.asleepIn(() -> pair.client().send(bytes(1000, count), TIMEOUT));
        for (int i = 0; i <= count; i++) {
            assertGets(pair.server(), 1000, i);
        }
        assertTrue(held.result());
    }

    @Test
    public void aLongMessageThatTimesOutIsNeverSeen() throws Exception {
        Pair pair = pair();
        assertFalse(pair.client().send(bytes(4 * RING, 1), QUIET));
        CompletableFuture<Void> next = pair.client().sendAsync(bytes(2 * RING, 2));
        assertGets(pair.server(), 2 * RING, 2);
        result(next);

        // Nor is its length held against a buffer.
        assertFalse(pair.client().send(bytes(4 * RING, 1), QUIET));
        next = pair.client().sendAsync(bytes(10, 3));
        assertEquals(pair.server().receive(new byte[10], TIMEOUT), 10);
        result(next);
    }

    @Test
    public void aReceiveThatTimesOutInTheMiddleOfAMessageLosesNothing() throws Exception {
        Pair pair = pair();
        int size = 20 * RING;
        CompletableFuture<Void> sent = pair.client().sendAsync(bytes(size, 1));
        ByteBuffer target;
        do {
            // Each attempt has a buffer of its own, so the earlier fragments must have been kept elsewhere.
            target = ByteBuffer.allocate(size);
        } while (pair.server().receive(target, ZERO) < 0);
        assertSame(target.flip(), bytes(size, 1));
        result(sent);
    }

    @Test
    public void aMessageThatIsTooLongForTheBufferStays() throws Exception {
        Pair pair = pair();
        for (int size : new int[] {100, RING / 2}) {
            send(pair.client(), size, size);
            ByteBuffer small = ByteBuffer.allocate(size - 1);
            assertFails(IllegalArgumentException.class, () -> pair.server().receive(small, TIMEOUT), size, size - 1);
            assertEquals(small.position(), 0);
            assertGets(pair.server(), size, size);
        }
    }

    @Test(groups = Groups.SMOKE)
    public void aClaimIsWrittenAndAViewIsReadInPlace() throws Exception {
        Pair pair = pair();
        Claim claim = new Claim();
        assertTrue(pair.client().tryClaim(50, claim));
        claim.putLong(0, -1).close();
        assertTrue(pair.client().tryClaim(16, claim));
        assertFalse(pair.client().trySend(bytes(1, 0)), "another message has passed the claim");
        Background<Boolean> behind = Background.asleepIn(() -> pair.client().send(bytes(3, 3), TIMEOUT));
        expectThrows(IndexOutOfBoundsException.class, () -> claim.putLong(9, 0));
        claim.putByte(0, (byte) 1)
                .put(1, new byte[] {9, 2, 3, 4}, 1, 3)
                .putInt(4, 5)
                .putLong(8, 6)
                .commit();
        expectThrows(IllegalStateException.class, () -> claim.putByte(0, (byte) 0));
        MessageHandler check = message -> {
            assertEquals(message.length(), 16);
            assertEquals(message.getInt(0), 0x0102_0304);
            assertEquals(message.getByte(7), 5);
            assertEquals(message.getLong(8), 6);
            assertEquals(message.asByteBuffer(), ByteBuffer.wrap(message.toByteArray()));
            expectThrows(IndexOutOfBoundsException.class, () -> message.getByte(16));
            expectThrows(IndexOutOfBoundsException.class, () -> message.getInt(-1));
        };
        while (pair.server().poll(check, 1) == 0) {
            Thread.onSpinWait();
        }
        assertTrue(behind.result());
        assertGets(pair.server(), 3, 3);
    }

    @Test
    public void aHandlerThatThrowsHasTakenItsMessage() throws Exception {
        Pair pair = pair();
        send(pair.client(), 10, 1);
        send(pair.client(), 10, 2);
        assertFails(
                IOException.class,
                () -> {
                    while (pair.server()
                                    .poll(
                                            message -> {
                                                throw new IOException("mine");
                                            },
                                            5)
                            == 0) {
                        Thread.onSpinWait();
                    }
                },
                "mine");
        assertGets(pair.server(), 10, 2);
    }

    @Test(groups = Groups.SMOKE)
    public void futuresKeepTheOrderOfTheirCalls() throws Exception {
        Pair pair = pair();
        List<CompletableFuture<Void>> sends = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            sends.add(pair.client().sendAsync(bytes(i * 300, i)));
        }
        assertFalse(pair.client().trySend(bytes(1, 0)), "it has passed the sends that wait");
        List<CompletableFuture<ByteBuffer>> receives = IntStream.range(0, 40)
                .mapToObj(i -> pair.server().receiveAsync())
                .toList();
        send(pair.client(), 5, 99);
        for (int i = 0; i < 40; i++) {
            assertSame(result(receives.get(i)), bytes(i * 300, i));
            result(sends.get(i));
        }
        assertGets(pair.server(), 5, 99);
    }

    @Test
    public void aFutureThatIsCancelledOrTimesOutHasNoEffect() throws Exception {
        Pair pair = pair();
        assertFails(TimeoutException.class, pair.server().receiveAsync().orTimeout(1, TimeUnit.MILLISECONDS));
        assertTrue(pair.server().receiveAsync().cancel(false));
        assertCarries(pair.client(), pair.server());
        CompletableFuture<Void> partWay = pair.client().sendAsync(bytes(3 * RING, 1));
        CompletableFuture<Void> behind = pair.client().sendAsync(bytes(10, 2));
        assertTrue(partWay.cancel(false));
        assertGets(pair.server(), 10, 2);
        result(behind);
    }

    @Test
    public void aCallbackThatMakesTheNextCallDoesNotRecurse() throws Exception {
        Pair pair = pair(network("local", options -> options), network("remote", options -> options));
        int count = TestScale.of(3000, 30_000, 30_000);
        for (int i = 0; i < count; i++) {
            assertTrue(pair.client().send(new byte[0], TIMEOUT));
        }
        CompletableFuture<Void> done = new CompletableFuture<>();
        receiveAll(pair.server(), count, done);
        result(done);
    }

    @Test
    public void severalSendersKeepEachItsOwnOrder() throws Exception {
        Pair pair = pair();
        int each = TestScale.of(100, 3000, 3000);
        List<Background<Void>> senders = IntStream.range(0, 3)
                .mapToObj(sender -> Background.<Void>call(() -> {
                    for (int i = 0; i < each; i++) {
                        assertTrue(pair.client().send(numbered(sender, i), TIMEOUT));
                    }
                    return null;
                }))
                .toList();
        int[] next = new int[senders.size()];
        for (int i = 0; i < next.length * each; i++) {
            ByteBuffer message = pair.server().receive(TIMEOUT).orElseThrow();
            int sender = message.get(0);
            assertSame(message, numbered(sender, next[sender]++));
        }
        senders.forEach(Background::result);
    }

    @Test(groups = Groups.SMOKE)
    public void aCloseDeliversWhatWasSent() throws Exception {
        Pair pair = pair();
        int count = fill(pair.client());
        pair.client().close();
        pair.client().close();
        assertFails(ClosedChannelException.class, () -> pair.client().trySend(bytes(1, 0)));
        assertFails(ClosedChannelException.class, () -> pair.client().poll(message -> {}, 1));
        assertFails(ClosedChannelException.class, pair.client().receiveAsync());
        assertFails(PeerClosedException.class, () -> {
            while (pair.server().send(new byte[0], TIMEOUT)) {
                Thread.sleep(1);
            }
        });
        for (int i = 0; i < count; i++) {
            assertGets(pair.server(), 1000, i);
        }
        assertFails(PeerClosedException.class, () -> pair.server().receive(TIMEOUT), "has closed");
        assertEquals(pair.servers().counters().getPeersLost(), 0);
    }

    @Test
    public void aCloseGivesQueuedSendsTheLingerTime() throws Exception {
        Pair pair = pair();
        CompletableFuture<Void> sent = pair.client().sendAsync(bytes(5 * RING, 1));
        Background<Void> closer = Background.asleepIn(() -> {
            pair.client().close();
            return null;
        });
        assertGets(pair.server(), 5 * RING, 1);
        closer.result();
        result(sent);

        Pair hasty = pair(network("local", options -> options.linger(Duration.ofSeconds(2))), pair.servers());
        CompletableFuture<Void> cut = hasty.client().sendAsync(bytes(5 * RING, 1));
        hasty.client().close();
        assertFails(ClosedChannelException.class, cut);
        assertFails(PeerClosedException.class, () -> hasty.server().receive(TIMEOUT));
    }

    @Test(groups = Groups.SMOKE)
    public void waitsEndAtAnInterruptACloseAndAnAbortOfThePeer() throws Exception {
        Pair pair = pair();
        fill(pair.client());
        List<ThrowingRunnable> waits = List.of(
                () -> pair.client().receive(TIMEOUT), () -> pair.client().send(bytes(1000, 0), TIMEOUT));
        for (ThrowingRunnable wait : waits) {
            Background<Throwable> waiter = asleepUntilItThrows(wait);
            waiter.interrupt();
            assertEquals(waiter.result().getClass(), InterruptedException.class);
        }
        List<Background<Throwable>> here =
                waits.stream().map(ChannelCase::asleepUntilItThrows).toList();
        pair.client().abort();
        here.forEach(waiter -> assertEquals(waiter.result().getClass(), ClosedChannelException.class));

        Pair other = pair(pair.clients(), pair.servers());
        Background<Throwable> there = asleepUntilItThrows(() -> other.server().receive(TIMEOUT));
        other.client().abort();
        assertEquals(there.result().getClass(), PeerLostException.class);
    }

    @Test
    public void closingTheAdapterEndsEveryWait() throws Exception {
        InterfaceAdapter adapter = own(SharedAdapters.open(entry, Map.of()));
        Pair pair = pair(own(Network.on(adapter)), network("remote"));
        Background<Throwable> here = asleepUntilItThrows(() -> pair.client().receive(TIMEOUT));
        adapter.close();
        assertTrue(here.result() instanceof IOException, here.result().toString());
        assertFails(PeerLostException.class, () -> pair.server().receive(TIMEOUT));
        until("the channel has closed", () -> !pair.client().isOpen());
    }

    @Test
    public void anAsynchronousSendGoesOutWhenTheClaimBeforeItHas() throws Exception {
        Pair pair = pair();
        Claim claim = new Claim();
        assertTrue(pair.client().tryClaim(0, claim));
        CompletableFuture<Void> behind = pair.client().sendAsync(bytes(10, 1));
        assertFalse(pair.client().send(new byte[5], 1, 2, QUIET));
        claim.commit();
        result(behind);
        assertGets(pair.server(), 0, 0);
        assertGets(pair.server(), 10, 1);
    }

    @Test
    public void aViewOutlastsTheCloseOfItsChannel() throws Exception {
        Pair pair = pair();
        send(pair.client(), 1000, 1);
        send(pair.client(), 1000, 2);
        MessageHandler closing = message -> {
            pair.server().close();
            assertSame(message.asByteBuffer(), bytes(1000, 1));
        };
        int count;
        do {
            count = pair.server().poll(closing, 2);
        } while (count == 0);
        assertEquals(count, 1);
    }

    @Test
    public void aReceiveThatRacesWithACloseGetsItsMessageOrNone() throws Exception {
        Network clients = network("local", options -> options);
        for (int round = 0; round < TestScale.of(2, 20, 500); round++) {
            Pair pair = pair(clients, network("remote", options -> options));
            ByteBuffer message = bytes(250_000, round);
            Background<Throwable> sender = Background.call(() -> expectThrows(IOException.class, () -> {
                while (true) {
                    pair.client().send(message, TIMEOUT);
                }
            }));
            Background<Throwable> receiver = Background.call(() -> expectThrows(ClosedChannelException.class, () -> {
                while (true) {
                    assertSame(pair.server().receive(TIMEOUT).orElseThrow(), message);
                }
            }));
            until("the stream runs", () -> pair.servers().counters().getMessagesReceived() > 2);
            (round % 2 == 0 ? pair.server() : pair.servers()).close();
            receiver.result();
            sender.result();
        }
    }

    @Test
    public void messagesThatHadArrivedOutliveAnAbortOfTheirSender() throws Exception {
        Pair pair = pair();
        send(pair.client(), 100, 1);
        send(pair.client(), 200, 2);
        // A read goes behind them on the connection.
        result(pair.client().read(pair.server().exposeNew(1, Access.READ).handle(), 0, bytes(1, 0)));
        pair.client().abort();
        until("the end is known", () -> pair.servers().counters().getPeersLost() == 1);
        assertGets(pair.server(), 100, 1);
        assertGets(pair.server(), 200, 2);
        assertFails(PeerLostException.class, () -> pair.server().receive(TIMEOUT));
    }

    @Test
    public void anAbortEndsACloseThatLingers() throws Exception {
        Pair pair = pair(network("local", options -> options.linger(TIMEOUT.multipliedBy(2))), network("remote"));
        CompletableFuture<Void> stuck = pair.client().sendAsync(bytes(5 * RING, 1));
        Background<Void> closer = Background.asleepIn(() -> {
            pair.client().close();
            return null;
        });
        pair.client().abort();
        closer.result();
        assertFails(ClosedChannelException.class, stuck);
    }

    @Test
    public void cancelledCallsDoNotCountAgainstTheLimit() throws Exception {
        Pair pair = pair();
        CompletableFuture<ByteBuffer> first = pair.server().receiveAsync();
        for (int i = 0; i < 70_000; i++) {
            assertTrue(pair.server().receiveAsync().cancel(false));
        }
        assertTrue(pair.client().trySend(bytes(3, 1).array()));
        assertSame(result(first), bytes(3, 1));
    }

    private static ByteBuffer numbered(int sender, int number) {
        return bytes(number % 50 == 0 ? RING : 1 + number % 200, number).put(0, (byte) sender);
    }

    private static void receiveAll(MessageChannel channel, int left, CompletableFuture<Void> done) {
        var unused = channel.receiveAsync()
                .thenRun(() -> {
                    if (left == 1) {
                        done.complete(null);
                    } else {
                        receiveAll(channel, left - 1, done);
                    }
                })
                .exceptionally(failure -> {
                    done.completeExceptionally(failure);
                    return null;
                });
    }
}
