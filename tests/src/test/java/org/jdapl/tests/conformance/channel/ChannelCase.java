package org.jdapl.tests.conformance.channel;

import static org.jdapl.tests.support.Buffers.bytes;
import static org.jdapl.tests.support.Waiting.QUIET;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.result;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jdapl.channel.ChannelListener;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.Network;
import org.jdapl.channel.NetworkOptions;
import org.jdapl.dat.Capability;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.tests.conformance.ConformanceCase;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Entries;
import org.jdapl.tests.support.SharedAdapters;
import org.testng.Assert.ThrowingRunnable;

/** Cases with a client's and a server's network, each on an adapter of its own, which close with the case. */
public abstract class ChannelCase extends ConformanceCase {
    /** Small, so that a few messages wrap the ring, and a message of some KiB goes in fragments. */
    static final int RING = 16 << 10;

    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    /** The two ends of a channel, and their networks. */
    record Pair(MessageChannel client, MessageChannel server, Network clients, Network servers) {}

    ChannelCase(String entry) {
        super(entry);
    }

    @Override
    protected final AutoCloseable openOtherEnd() {
        return () -> {
            while (!open.isEmpty()) {
                open.pop().close();
            }
        };
    }

    final <T extends AutoCloseable> T own(T object) {
        open.push(object);
        return object;
    }

    final Network network(String role) {
        return network(role, options -> options.ringSize(RING));
    }

    final Network network(String role, UnaryOperator<NetworkOptions.Builder> options) {
        InterfaceAdapter adapter =
                own(SharedAdapters.newTestEndpoint(entry, role)).adapter();
        return own(Network.on(adapter, options.apply(NetworkOptions.builder()).build()));
    }

    final Pair pair() throws IOException, InterruptedException {
        return pair(network("local"), network("remote"));
    }

    static Pair pair(Network clients, Network servers) throws IOException, InterruptedException {
        try (ChannelListener listener = servers.listen(0)) {
            MessageChannel client = clients.connect(listener.address(), TIMEOUT);
            return new Pair(client, listener.accept(TIMEOUT).orElseThrow(), clients, servers);
        }
    }

    /** Tells whether the two sides copy straight into each other's rings. */
    final boolean mapsRings() {
        return !attributes().supports(Capability.OTHER_HOSTS) && !Entries.isProxied(entry);
    }

    static void send(MessageChannel channel, int length, long seed) throws IOException, InterruptedException {
        assertTrue(channel.send(bytes(length, seed), TIMEOUT));
    }

    static void assertGets(MessageChannel channel, int length, long seed) throws IOException, InterruptedException {
        assertSame(channel.receive(TIMEOUT).orElseThrow(), bytes(length, seed));
    }

    static void assertSame(ByteBuffer actual, ByteBuffer expected) {
        assertEquals(actual.mismatch(expected), -1, "the first wrong byte of " + actual + ", beside " + expected);
    }

    static void assertCarries(MessageChannel from, MessageChannel to) throws IOException, InterruptedException {
        send(from, 100, 77);
        assertGets(to, 100, 77);
    }

    /** Sends messages of 1,000 bytes, seeded by their numbers, until there is no room, and returns their count. */
    static int fill(MessageChannel channel) throws IOException, InterruptedException {
        int count = 0;
        while (channel.send(bytes(1000, count), QUIET)) {
            count++;
            assertTrue(count <= RING / 1000, "the ring has taken " + count + " messages");
        }
        return count;
    }

    /** Asserts that a call throws exactly this class, with a message that has each of the texts. */
    static <T extends Throwable> T assertFails(Class<T> type, ThrowingRunnable call, Object... causes) {
        T failure = expectThrows(type, call);
        assertEquals(failure.getClass(), type, failure.toString());
        for (Object cause : causes) {
            assertTrue(failure.getMessage().contains(cause.toString()), failure.toString());
        }
        return failure;
    }

    static void assertFails(Class<? extends Throwable> type, CompletableFuture<?> future, Object... causes) {
        Throwable failure = result(future.handle((value, error) -> error));
        assertTrue(failure != null, "it has succeeded");
        assertFails(
                type,
                () -> {
                    throw failure;
                },
                causes);
    }

    /** Starts a call, waits until it sleeps, and returns what it will throw. */
    static Background<Throwable> asleepUntilItThrows(ThrowingRunnable call) {
        return Background.asleepIn(() -> expectThrows(Throwable.class, call));
    }
}
