package org.jdapl.tests.conformance.messaging;

import static org.jdapl.tests.support.Buffers.bytes;
import static org.jdapl.tests.support.Waiting.result;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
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
    /** What the peer listeners have been told, such as {@code a lost b PEER_LEFT}. */
    final List<String> notifications = new CopyOnWriteArrayList<>();

    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    MessagingCase(String entry) {
        super(entry);
    }

    @Override
    protected final AutoCloseable openOtherEnd() {
        notifications.clear();
        return () -> {
            while (!open.isEmpty()) {
                open.pop().close();
            }
        };
    }

    final Messenger messenger(String name) {
        return messenger(name, options -> options);
    }

    /** The messenger named {@code a} has an adapter of its own, and all others share a second. */
    final Messenger messenger(String name, UnaryOperator<MessengerOptions.Builder> options) {
        require(Capability.DATAGRAMS);
        PeerListener listener = new PeerListener() {
            @Override
            public void onLost(String peer, MessagingException cause) {
                notifications.add(name + " lost " + peer + " " + cause.reason());
            }

            @Override
            public void onLearnt(String peer, Contact contact) {
                notifications.add(name + " learnt " + peer);
            }

            @Override
            public void onHeldBack(String peer, MessagingException cause) {
                notifications.add(name + " holds back " + peer);
            }
        };
        InterfaceAdapter adapter = name.equals("a")
                ? local.adapter()
                : own(SharedAdapters.newTestEndpoint(entry, "remote")).adapter();
        return own(Messenger.open(
                adapter,
                name,
                options.apply(MessengerOptions.builder()
                                .peerTimeout(Waiting.TIMEOUT)
                                .listener(listener))
                        .build()));
    }

    final LossyRelay relay(Messenger first, Messenger second) {
        // The relay closes last, so that the messengers' close packets get through.
        LossyRelay relay = new LossyRelay(SharedAdapters.newTestEndpoint(entry, "relay"), first, second);
        open.addLast(relay);
        return relay;
    }

    final <T extends AutoCloseable> T own(T object) {
        open.push(object);
        return object;
    }

    final void awaitNotifications(String... expected) {
        Waiting.until(
                () -> "the notifications, " + notifications + ", are " + Arrays.toString(expected),
                () -> notifications.size() >= expected.length);
        assertEquals(
                notifications.stream().sorted().toList(),
                Stream.of(expected).sorted().toList());
    }

    static void introduce(Messenger client, Messenger server) {
        client.setPeer(server.name(), Contact.of(server.contact().toString()));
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

    /** Returns once each messenger has dealt with all that the other had sent it. */
    static void pingBothWays(Messenger first, Messenger second) {
        result(first.ping(second.name(), Waiting.TIMEOUT));
        result(second.ping(first.name(), Waiting.TIMEOUT));
    }

    static long count(Messenger messenger, MessengerCounter counter) {
        return messenger.counters().get(counter);
    }
}
