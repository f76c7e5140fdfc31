package org.jdapl.tests.conformance.messaging;

import static org.jdapl.messaging.MessagingException.Reason.PEER_GAVE_UP;
import static org.jdapl.messaging.MessagingException.Reason.PEER_LEFT;
import static org.jdapl.messaging.MessagingException.Reason.PEER_REMOVED;
import static org.jdapl.messaging.MessagingException.Reason.PEER_RESTARTED;
import static org.jdapl.messaging.MessagingException.Reason.PEER_UNREACHABLE;
import static org.jdapl.messaging.MessagingException.Reason.TIMED_OUT;
import static org.jdapl.messaging.MessagingException.Reason.UNKNOWN_PEER;
import static org.jdapl.tests.support.Buffers.bytes;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.result;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jdapl.dat.Capability;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ProtectionZone;
import org.jdapl.dat.ReturnType;
import org.jdapl.messaging.Contact;
import org.jdapl.messaging.Message;
import org.jdapl.messaging.MessagingException;
import org.jdapl.messaging.Messenger;
import org.jdapl.messaging.MessengerCounter;
import org.jdapl.messaging.MessengerOptions;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Buffers;
import org.jdapl.tests.support.LossyRelay;
import org.jdapl.tests.support.Scratch;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** The peer table, and peers that come and go. */
public final class MessagingPeerTest extends MessagingCase {
    private static final Duration SHORT = Duration.ofMillis(200);

    @Factory(dataProvider = "devices")
    public MessagingPeerTest(String entry) {
        super(entry);
    }

    @Test
    public void unknownSenderIsLearntAndCanBeAnswered() {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        assertFails(a.send("b", 1), UNKNOWN_PEER, "setPeer");
        assertFails(a.ping("b", TIMEOUT), UNKNOWN_PEER);
        introduce(a, b);
        exchange(a, b, 10);
        assertEquals(b.peers(), Map.of("a", a.contact()));
        exchange(b, a, 10);
        awaitNotifications("b learnt a");
        assertTrue(
                a.contact().toString().matches("ud://\\d+\\.(0\\.\\d+/[0-9a-f:]+|[1-9]\\d*\\.\\d+.*)"),
                a.contact().toString());
    }

    @Test
    public void peerHasTheNameThatItWasLastGivenHere() {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        introduce(b, a);
        result(b.send("a", 1, bytes(5, 1)));
        CompletableFuture<Message> receive = a.receive("server", 1);
        a.setPeer("server", b.contact());
        assertGets(receive, "server", bytes(5, 1));
        assertEquals(a.peers(), Map.of("server", b.contact()));
        assertRefused(ReturnType.INVALID_PARAMETER, () -> a.setPeer("a", b.contact()), "this messenger");
        assertRefused(ReturnType.INVALID_PARAMETER, () -> a.setPeer("me", a.contact()), "this messenger");
    }

    @Test
    public void updateOrRemovalFailsWhatIsPending() {
        Messenger a = messenger("a");
        Messenger b = messenger("b", options -> options.maxUnexpectedBytes(0));
        Messenger c = messenger("c", options -> options.maxUnexpectedBytes(0));
        a.setPeer("x", b.contact());
        CompletableFuture<Void> toB = a.send("x", 1);
        awaitNotifications("b learnt a");
        a.setPeer("x", c.contact());
        assertFails(toB, PEER_REMOVED, c.contact());
        CompletableFuture<Void> toC = a.send("x", 1);
        CompletableFuture<Message> fromC = a.receive("x", 1);
        awaitNotifications("b learnt a", "b lost a PEER_LEFT", "c learnt a");
        a.removePeer("x");
        a.removePeer("x");
        assertFails(toC, PEER_REMOVED);
        assertFails(fromC, PEER_REMOVED);
        assertEquals(a.peers(), Map.of());
        awaitNotifications("b learnt a", "b lost a PEER_LEFT", "c learnt a", "c lost a PEER_LEFT");
    }

    @Test
    public void peerThatLeavesIsReportedOnceAndItsMessagesStay() {
        Messenger a = messenger("a");
        Messenger b = messenger("b", options -> options.maxUnexpectedBytes(0));
        introduce(b, a);
        result(b.send("a", 1, bytes(5, 1)));
        CompletableFuture<Void> send = a.send("b", 1);
        CompletableFuture<Message> fromB = a.receive("b", 2);
        CompletableFuture<Message> fromAny = a.receive(2);
        pingBothWays(a, b);
        b.close();
        assertFails(send, PEER_LEFT, "closed");
        assertFails(fromB, PEER_LEFT);
        assertGets(a.receive("b", 1), "b", bytes(5, 1));
        assertFalse(fromAny.isDone());
        assertEquals(a.peers(), Map.of());
        awaitNotifications("a learnt b", "a lost b PEER_LEFT");
    }

    /** The peer is silent from the start, so that a slow machine cannot make the short timeout strike early. */
    @Test
    public void silentPeerIsReportedOnce() {
        Messenger a = messenger("a", options -> options.peerTimeout(SHORT));
        Messenger b = messenger("b");
        relay(a, b).use((from, datagram) -> List.of());
        assertFails(a.ping("b", Duration.ofMillis(1)), TIMED_OUT, "1 ms");
        for (int i = 0; i < 2; i++) {
            long start = System.nanoTime();
            assertFails(a.send("b", 1), PEER_UNREACHABLE, "has not answered");
            assertTrue(i == 0 || System.nanoTime() - start >= SHORT.toNanos());
        }
        assertEquals(a.peers().keySet(), Set.of("b"));
        awaitNotifications("a lost b PEER_UNREACHABLE");
    }

    @Test
    public void peerThatFallsSilentFailsItsReceiveAndFreesItsHalfMessage() {
        Messenger a = messenger("a", options -> options.peerTimeout(TIMEOUT.dividedBy(20)));
        Messenger b = messenger("b");
        LossyRelay relay = relay(a, b);
        pingBothWays(a, b);
        AtomicInteger parts = new AtomicInteger();
        relay.use(
                (from, datagram) -> parts.addAndGet(datagram.length > 200 ? 1 : 0) < 3 ? List.of(datagram) : List.of());
        CompletableFuture<Message> receive = a.receive("b", 2);
        CompletableFuture<Void> send = b.send("a", 1, bytes(100_000, 1));
        Waiting.until("the message has begun", () -> parts.get() >= 3);
        assertFails(receive, PEER_UNREACHABLE);
        assertEquals(count(a, MessengerCounter.UNEXPECTED_BYTES), 0);

        // The other side then finds that it has been forgotten, and both start afresh.
        relay.use((from, datagram) -> List.of(datagram));
        assertFails(send, PEER_GAVE_UP, "has not restarted");
        exchange(b, a, 10_000);
        awaitNotifications("a lost b PEER_UNREACHABLE", "b lost a PEER_GAVE_UP");
    }

    @Test
    public void peerThatRestartsElsewhereIsNew() {
        Messenger a = messenger("a");
        Messenger old = messenger("b", options -> options.maxUnexpectedBytes(0));
        LossyRelay relay = relay(a, old);
        exchange(old, a, 10);
        CompletableFuture<Void> pending = a.send("b", 1);
        pingBothWays(a, old);
        relay.use((from, datagram) -> List.of());

        Messenger restarted = messenger("b");
        introduce(restarted, a);
        exchange(restarted, a, 10);
        assertFails(pending, PEER_RESTARTED, restarted.contact());
        exchange(a, restarted, 10);
        assertEquals(a.peers(), Map.of("b", restarted.contact()));
        awaitNotifications("a lost b PEER_RESTARTED", "a learnt b");
    }

    @Test
    public void peerThatRestartsAtTheSameContactIsNewAndThePastChangesNothing() {
        Messenger a = messenger("a");
        Messenger b = messenger("b", options -> options.maxUnexpectedBytes(0));
        LossyRelay relay = relay(a, b);
        List<byte[]> past = new CopyOnWriteArrayList<>();
        relay.use((from, datagram) -> from == 0 || past.add(datagram) ? List.of(datagram) : List.of());
        exchange(b, a, 10);
        CompletableFuture<Void> pending = a.send("b", 1);
        pingBothWays(a, b);

        // The messenger forgets its session without the peer hearing of that, and the relay changes its incarnation. To
        // its peer that is a new process with the old queue pair's number.
        Contact contact = b.peers().get("a");
        long oldLink = ByteBuffer.wrap(past.get(0)).getLong(8);
        relay.use((from, datagram) -> {
            ByteBuffer fields = ByteBuffer.wrap(datagram);
            if (from == 1 && fields.getLong(datagram.length - Long.BYTES) == b.incarnation()) {
                fields.putLong(datagram.length - Long.BYTES, b.incarnation() + 2);
            }
            return from == 1 && fields.getLong(8) == oldLink ? List.of() : List.of(datagram);
        });
        b.removePeer("a");
        b.setPeer("a", contact);
        exchange(b, a, 20);
        assertFails(pending, PEER_RESTARTED, "has restarted");

        past.forEach(datagram -> relay.inject(0, datagram));
        pingBothWays(a, b);
        exchange(b, a, 30);
        exchange(a, b, 30);
        assertEquals(count(a, MessengerCounter.MESSAGES_RECEIVED), 3);
        awaitNotifications("a lost b PEER_RESTARTED");
    }

    @Test
    public void connectingPeerIsRejectedForItsNameOrAFullTable() {
        Messenger a = messenger("a", options -> options.maxPeers(1));
        for (String name : List.of("a", "b", "c")) {
            Messenger client = messenger(name);
            client.setPeer("hub", a.contact());
            CompletableFuture<Void> send = client.send("hub", 1);
            if (name.equals("b")) {
                result(send);
            } else {
                assertFails(send, MessagingException.Reason.REFUSED, name.equals("a") ? "same name" : "maxPeers");
            }
        }
        assertEquals(a.peers().keySet(), Set.of("b"));
    }

    @Test
    public void receiveFindsOutThatAPeerIsDeadWhichItHasNeverHeard() {
        Messenger a = messenger("a", options -> options.peerTimeout(SHORT));
        relay(a, messenger("b")).use((from, datagram) -> List.of());
        assertFails(a.receive("b", 1), PEER_UNREACHABLE);
    }

    @Test
    public void receiveForAFormerNameFails() {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        introduce(a, b);
        CompletableFuture<Message> receive = a.receive("b", 1);
        a.setPeer("alias", b.contact());
        assertFails(receive, PEER_REMOVED, "no longer named b");
    }

    @Test
    public void slowPeerUsesUpOnlyItsOwnSends() {
        Messenger a = messenger("a", options -> options.maxPendingSends(1));
        Messenger healthy = messenger("c");
        introduce(a, messenger("b", options -> options.maxUnexpectedBytes(0)));
        introduce(a, healthy);
        CompletableFuture<Void> stuck = a.send("b", 1);
        exchange(a, healthy, 10);
        assertFalse(stuck.isDone());
    }

    @Test
    public void discardingStrayMessagesMakesRoom() {
        Messenger a = messenger("a", options -> options.maxUnexpectedBytes(1200));
        Messenger b = messenger("b");
        Messenger c = messenger("c");
        introduce(b, a);
        introduce(c, a);
        result(b.send("a", 999, bytes(900, 1)));
        result(c.send("a", 1, bytes(5, 2)));
        b.close();
        CompletableFuture<Void> waiting = c.send("a", 1, bytes(500, 3));
        a.discardUnexpected("b");
        result(waiting);
        assertGets(a.receive(1), "c", bytes(5, 2));
        assertGets(a.receive(1), "c", bytes(500, 3));
        assertEquals(count(a, MessengerCounter.UNEXPECTED_BYTES), 0);
    }

    @Test
    public void truncatedFileFailsItsSendAndLeaksNoEarlierMessage() throws IOException {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        introduce(a, b);
        try (Scratch scratch = new Scratch();
                FileChannel file = FileChannel.open(
                        Files.write(scratch.directory().resolve("file"), new byte[42]),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE)) {
            ByteBuffer gone = file.map(FileChannel.MapMode.READ_ONLY, 0, 42);
            file.truncate(0);
            for (int round = 0; round < 5; round++) {
                exchange(a, b, 42);
                assertFails(a.send("b", 1, gone), MessagingException.Reason.BROKEN, "truncated");
                assertFails(a.send("a", 1, gone), MessagingException.Reason.BROKEN, "truncated");
            }
            assertEquals(notifications, List.of("b learnt a"));
            assertEquals(count(b, MessengerCounter.MESSAGES_RECEIVED), 5);
            assertEquals(count(a, MessengerCounter.MESSAGES_RECEIVED), 0);
        }
    }

    /** The rounds are enough for the JIT compiler, whose copies end a fault in another way than the interpreter's. */
    @Test
    public void unreadableMessagesInAStreamFailAlone() throws IOException {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        introduce(a, b);
        try (Scratch scratch = new Scratch();
                FileChannel file =
                        FileChannel.open(scratch.file("file", 42), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            ByteBuffer gone = file.map(FileChannel.MapMode.READ_ONLY, 0, 42);
            file.truncate(0);
            ByteBuffer good = Buffers.direct(bytes(42, 1));
            for (int round = 0; round < Integer.getInteger("jdapl.test.messages", 10_000) / 100; round++) {
                int period = 2 + round % 2 * 300;
                List<CompletableFuture<Void>> sends = IntStream.range(0, 1000)
                        .mapToObj(i -> a.send("b", i, i % period == 1 ? gone.slice(0, 1 + i % 42) : good))
                        .toList();
                for (int i = 0; i < sends.size(); i++) {
                    if (i % period == 1) {
                        assertFails(sends.get(i), MessagingException.Reason.BROKEN, "truncated");
                    } else {
                        result(sends.get(i));
                        assertEquals(result(b.receiveAnyTag()).tag(), i);
                    }
                }
            }
        }
    }

    @Test
    public void longMessageThatProvesUnreadableFailsAloneThoughDatagramsAreLost() throws IOException {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        relay(a, b).use(LossyRelay.unreliable(1));
        try (Scratch scratch = new Scratch();
                FileChannel file =
                        FileChannel.open(scratch.file("file", 42), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            ByteBuffer gone = file.map(FileChannel.MapMode.READ_ONLY, 0, 42);
            file.truncate(0);
            for (int round = 0; round < 5; round++) {
                CompletableFuture<Message> receive = b.receive("a", 1);
                CompletableFuture<Void> bad = a.send("b", 1, bytes(10_000 * round, 0), gone, bytes(50_000, 0));
                CompletableFuture<Void> next = a.send("b", 1, bytes(20_000, round));
                assertFails(bad, MessagingException.Reason.BROKEN, "truncated");
                assertGets(receive, "a", bytes(20_000, round));
                result(next);
            }
        }
        assertEquals(count(b, MessengerCounter.MESSAGES_RECEIVED), 5);
        assertEquals(notifications, List.of());
    }

    @Test
    public void callbacksMayInterruptAndCloseEachOther() {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        introduce(a, b);
        CompletableFuture<Void> interrupts =
                b.receive(1).thenRun(() -> Thread.currentThread().interrupt());
        result(a.send("b", 1));
        Waiting.until("it has run", interrupts::isDone);
        exchange(a, b, 10);

        Phaser both = new Phaser(2);
        List<CompletableFuture<Void>> closes = Stream.of(a, b)
                .map(each -> each.receive(2).thenRun(() -> {
                    both.arriveAndAwaitAdvance();
                    (each == a ? b : a).close();
                }))
                .toList();
        List<CompletableFuture<Void>> sends = List.of(a.send("a", 2), b.send("b", 2));
        closes.forEach(close -> Waiting.until("it has closed the other", close::isDone));
        assertFails(a.receive(1), MessagingException.Reason.CLOSED);
        sends.forEach(Waiting::result);
    }

    @Test
    public void callsThatWaitForABlockedCallbackEndAtAnInterruptOrTheirDeadline() {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        introduce(a, b);
        exchange(a, b, 10);
        CompletableFuture<Void> entered = new CompletableFuture<>();
        CompletableFuture<Void> unblocked = new CompletableFuture<>();
        CompletableFuture<Message> pending = a.receive(2);
        CompletableFuture<Void> callback = a.receive(1).thenRun(() -> {
            entered.complete(null);
            unblocked.join();
        });
        try {
            CompletableFuture<Void> unused = b.send("a", 1);
            result(entered);
            Background<Long> patientQuery = Background.call(() -> count(a, MessengerCounter.MESSAGES_SENT));
            Background<Void> patientClose = Background.run(a::close);
            Background.run(() -> {
                        Thread.currentThread().interrupt();
                        assertEquals(a.peers(), Map.of("b", b.contact()));
                        assertEquals(count(a, MessengerCounter.MESSAGES_SENT), 1);
                        a.close();
                        assertTrue(Thread.interrupted());
                    })
                    .result();
            assertFalse(patientClose.isDone());
            assertEquals(patientQuery.result(), 1L);
            patientClose.result();
        } finally {
            unblocked.complete(null);
        }
        result(callback);
        assertFails(pending, MessagingException.Reason.CLOSED);
    }

    @Test
    public void allToAllNeedsOneEndpointEach() {
        require(Capability.DATAGRAMS);
        int count = Integer.getInteger("jdapl.test.messengers", 200);
        AtomicInteger endpoints = new AtomicInteger();
        InterfaceAdapter adapter = countingEndpoints(InterfaceAdapter.class, local.adapter(), endpoints);
        MessengerOptions options =
                MessengerOptions.builder().peerTimeout(TIMEOUT).build();
        List<Messenger> all = IntStream.range(0, count)
                .mapToObj(i -> own(Messenger.open(adapter, Integer.toString(i), options)))
                .toList();
        all.forEach(each -> all.forEach(peer -> each.setPeer(peer.name(), peer.contact())));
        List<CompletableFuture<Void>> sends = new ArrayList<>();
        for (int from = 0; from < count; from++) {
            for (int to = 0; to < count; to++) {
                sends.add(all.get(from).send(all.get(to).name(), 1, bytes(16, (long) from * count + to)));
            }
        }
        sends.forEach(Waiting::result);
        for (int to = 0; to < count; to++) {
            Messenger receiver = all.get(to);
            List<CompletableFuture<Message>> receives = all.stream()
                    .map(sender -> receiver.receive(sender.name(), 1))
                    .toList();
            for (int from = 0; from < count; from++) {
                assertGets(receives.get(from), all.get(from).name(), bytes(16, (long) from * count + to));
            }
            assertEquals(count(receiver, MessengerCounter.MESSAGES_RECEIVED), count);
            assertEquals(count(receiver, MessengerCounter.PEERS_LOST), 0);
        }
        assertEquals(endpoints.get(), count);
    }

    private static <T> T countingEndpoints(Class<T> type, Object real, AtomicInteger endpoints) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    endpoints.addAndGet(method.getReturnType() == Endpoint.class ? 1 : 0);
                    try {
                        Object result = method.invoke(real, arguments);
                        return result instanceof ProtectionZone
                                ? countingEndpoints(ProtectionZone.class, result, endpoints)
                                : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}
