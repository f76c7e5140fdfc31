package org.jdapl.tests.conformance.messaging;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jdapl.dat.Capability;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.messaging.Contact;
import org.jdapl.messaging.Message;
import org.jdapl.messaging.MessagingException;
import org.jdapl.messaging.MessagingException.Reason;
import org.jdapl.messaging.Messenger;
import org.jdapl.messaging.MessengerCounter;
import org.jdapl.messaging.MessengerOptions;
import org.jdapl.messaging.PeerListener;
import org.jdapl.tests.conformance.ConformanceCase;
import org.jdapl.tests.support.LossyRelay;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.Waiting;

/** Cases with messengers, which close with the case. */
public abstract class MessagingCase extends ConformanceCase {
    /** What the listeners have heard, such as {@code a lost b PEER_LEFT}. */
    final List<String> news = new CopyOnWriteArrayList<>();

    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    MessagingCase(String entry) {
        super(entry);
    }

    @Override
    protected final AutoCloseable openOtherEnd() {
        news.clear();
        return () -> {
            while (!open.isEmpty()) {
                open.pop().close();
            }
        };
    }

    final Messenger messenger(String name) {
        return messenger(name, options -> options);
    }

    /** The one named {@code a} has an adapter of its own, and all others share a second. */
    final Messenger messenger(String name, UnaryOperator<MessengerOptions.Builder> options) {
        require(Capability.DATAGRAMS);
        PeerListener listener = new PeerListener() {
            @Override
            public void onLost(String peer, MessagingException cause) {
                news.add(name + " lost " + peer + " " + cause.reason());
            }

            @Override
            public void onLearnt(String peer, Contact contact) {
                news.add(name + " learnt " + peer);
            }
        };
        InterfaceAdapter adapter = name.equals("a")
                ? near.adapter()
                : own(SharedAdapters.newSide(entry, "far")).adapter();
        return own(Messenger.open(
                adapter,
                name,
                options.apply(MessengerOptions.builder()
                                .peerTimeout(Waiting.PATIENCE)
                                .listener(listener))
                        .build()));
    }

    final LossyRelay relay(Messenger first, Messenger second) {
        // It closes last, so that goodbyes get through.
        LossyRelay relay = new LossyRelay(SharedAdapters.newSide(entry, "relay"), first, second);
        open.addLast(relay);
        return relay;
    }

    final <T extends AutoCloseable> T own(T object) {
        open.push(object);
        return object;
    }

    final void awaitNews(String... expected) {
        Waiting.until(
                () -> "the news, " + news + ", are " + Arrays.toString(expected), () -> news.size() >= expected.length);
        assertEquals(
                news.stream().sorted().toList(), Stream.of(expected).sorted().toList());
    }

    static void introduce(Messenger caller, Messenger callee) {
        caller.setPeer(callee.name(), Contact.of(callee.contact().toString()));
    }

    static ByteBuffer bytes(int length, long seed) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return ByteBuffer.wrap(bytes);
    }

    static ByteBuffer direct(ByteBuffer bytes) {
        return ByteBuffer.allocateDirect(bytes.remaining())
                .put(bytes.duplicate())
                .flip();
    }

    static <T> T result(CompletableFuture<T> future) {
        try {
            return future.get(Waiting.PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | InterruptedException | TimeoutException e) {
            throw new AssertionError("no result: " + e, e);
        }
    }

    static void assertFails(CompletableFuture<?> future, Reason reason, Object... causes) {
        Throwable failure = result(future.handle((value, error) -> error));
        assertTrue(
                failure instanceof MessagingException known && known.reason() == reason,
                "expected " + reason + " but got " + failure);
        for (Object cause : causes) {
            assertTrue(failure.getMessage().contains(cause.toString()), failure.getMessage());
        }
    }

    static void assertGets(CompletableFuture<Message> receive, String sender, ByteBuffer expected) {
        Message message = result(receive);
        assertEquals(message.sender(), sender);
        assertEquals(message.payload().mismatch(expected), -1, "the first wrong byte of the " + message);
    }

    static void exchange(Messenger sender, Messenger receiver, int length) {
        CompletableFuture<Message> receive = receiver.receive(77);
        result(sender.send(receiver.name(), 77, bytes(length, 77)));
        assertGets(receive, sender.name(), bytes(length, 77));
    }

    /** Returns once each has dealt with all that the other had sent it. */
    static void settle(Messenger first, Messenger second) {
        result(first.ping(second.name(), Waiting.PATIENCE));
        result(second.ping(first.name(), Waiting.PATIENCE));
    }

    static long count(Messenger messenger, MessengerCounter counter) {
        return messenger.counters().get(counter);
    }
}
