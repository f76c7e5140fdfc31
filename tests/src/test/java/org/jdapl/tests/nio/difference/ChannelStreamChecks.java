package org.jdapl.tests.nio.difference;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jdapl.tests.support.Background;
import org.testng.annotations.Test;

/** The streams of {@link Channels}. Those of JDK 17 hold each other up, so these cases state what later JDKs do. */
@Test(dataProvider = DifferenceCase.ROUTES)
public final class ChannelStreamChecks extends DifferenceCase {
    public void blockedReaderDoesNotHoldTheWriterUp(Route route) {
        new Trial(route).run(t -> {
            Pair pair = t.pair();
            for (int i = 0; i < 20; i++) {
                Background<String> reader = blockedReader(t, pair.client());
                assertEquals(Io.read(pair.server(), 1), "a");
                assertFalse(reader.isDone());
                Io.write(pair.server(), "b");
                assertEquals(reader.result(), "98");
            }
        });
    }

    public void echoOfMoreThanTheBuffersHoldEnds(Route route) {
        new Trial(route).run(t -> {
            Pair pair = t.pair();
            byte[] sent = Io.contents(0, Io.TOO_MUCH);
            Background<Long> echo = Background.call(
                    () -> Channels.newInputStream(pair.server()).transferTo(Channels.newOutputStream(pair.server())));
            Background<byte[]> reader =
                    Background.call(() -> Channels.newInputStream(pair.client()).readNBytes(sent.length));
            Channels.newOutputStream(pair.client()).write(sent);
            pair.client().shutdownOutput();
            assertEquals(reader.result(), sent);
            assertEquals(echo.result(), sent.length);
        });
    }

    public void interruptCloseAndShutdownEndABlockedReader(Route route) {
        new Trial(route).run(t -> {
            Background<String> interrupted = blockedReader(t, t.pair().client());
            interrupted.interrupt();
            assertEquals(interrupted.result(), "ClosedByInterruptException, interrupted");
            SocketChannel channel = t.pair().client();
            Background<String> reader = blockedReader(t, channel);
            channel.close();
            assertEquals(reader.result(), "AsynchronousCloseException");
            channel = t.pair().client();
            reader = blockedReader(t, channel);
            channel.shutdownInput();
            assertEquals(reader.result(), "-1");
        });
    }

    public void callsThatQueueBehindABlockedReaderFollowIt(Route route) {
        new Trial(route).run(t -> {
            Pair pair = t.pair();
            Background<String> first = blockedReader(t, pair.client());
            Background<Integer> second = Background.queuedIn(Channels.newInputStream(pair.client())::read);
            Io.write(pair.server(), "bb");
            assertEquals(first.result() + " " + second.result(), "98 98");
            first = blockedReader(t, pair.client());
            Background<Boolean> change = Background.queuedIn(
                    () -> pair.client().configureBlocking(false).isBlocking());
            Io.write(pair.server(), "b");
            assertEquals(first.result() + " " + change.result(), "98 false");
        });
    }

    public void readerThatQueuesBehindTheChannelsOwnDoesNotHoldTheWriterUp(Route route) {
        new Trial(route).run(t -> {
            Pair pair = t.pair();
            Background<String> first = t.blocked(() -> Io.read(pair.client(), 1));
            Background<Integer> second = Background.queuedIn(Channels.newInputStream(pair.client())::read);
            Channels.newOutputStream(pair.client()).write('a');
            assertEquals(Io.read(pair.server(), 1), "a");
            Io.write(pair.server(), "bb");
            assertEquals(first.result() + " " + second.result(), "b 98");
        });
    }

    public void applicationKeepsTheBlockingLockThroughAWait(Route route) {
        Trial.compare(route, t -> {
            SocketChannel channel = t.pair().client();
            channel.socket().setSoTimeout(100);
            AtomicBoolean entered = new AtomicBoolean();
            Background<Void> other;
            synchronized (channel.blockingLock()) {
                other = Background.run(() -> {
                    synchronized (channel.blockingLock()) {
                        entered.set(true);
                    }
                });
                t.attempt(() -> channel.socket().getInputStream().read());
                assertFalse(entered.get());
            }
            other.result();
        });
    }

    /** The write shows that the reader has released the channel's blocking lock. */
    private static Background<String> blockedReader(Trial t, SocketChannel channel) throws IOException {
        Background<String> reader = t.blocked(Channels.newInputStream(channel)::read);
        Channels.newOutputStream(channel).write('a');
        return reader;
    }
}
