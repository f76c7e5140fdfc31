package org.jdapl.tests.conformance.messaging;

import static org.jdapl.messaging.MessagingException.Reason.CLOSED;
import static org.jdapl.messaging.MessagingException.Reason.TOO_LARGE;
import static org.jdapl.messaging.MessagingException.Reason.TOO_MANY_SENDS;
import static org.jdapl.messaging.MessengerCounter.DATAGRAMS_SENT;
import static org.jdapl.messaging.MessengerCounter.MESSAGES_RECEIVED;
import static org.jdapl.messaging.MessengerCounter.MESSAGES_REFUSED;
import static org.jdapl.messaging.MessengerCounter.UNCOPIED_BYTES;
import static org.jdapl.messaging.MessengerCounter.UNEXPECTED_BYTES;
import static org.jdapl.tests.support.Buffers.bytes;
import static org.jdapl.tests.support.Buffers.direct;
import static org.jdapl.tests.support.DatAssertions.assertRefused;
import static org.jdapl.tests.support.Waiting.result;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.jdapl.dat.Capability;
import org.jdapl.dat.Counter;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ReturnType;
import org.jdapl.messaging.Message;
import org.jdapl.messaging.Messenger;
import org.jdapl.messaging.MessengerCounter;
import org.jdapl.registry.Dat;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Messages of every size and shape, their matching with receives, and the bounds on memory. */
public final class MessageTest extends MessagingCase {
    private static final int HEADER = 52;

    @Factory(dataProvider = "devices")
    public MessageTest(String entry) {
        super(entry);
    }

    @Test
    public void discardSparesAMessageThatIsSentAfterIt() {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        introduce(a, b);
        for (int round = 0; round < 300; round++) {
            b.discardUnexpected("a");
            result(a.send("b", round));
            assertGets(b.receive(round), "a", bytes(0, 0));
        }
    }

    @Test(groups = Groups.SMOKE)
    public void everySizeAroundTheFramesArrivesAtAPeerAndAtOneself() {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        introduce(a, b);
        int frame = attributes().mtu() - HEADER;
        for (int size :
                new int[] {0, 1, frame - 1, frame, frame + 1, 2 * frame, 2 * frame + 1, 64 * frame, 65 * frame + 1}) {
            exchange(a, b, size);
            exchange(b, a, size);
            exchange(a, a, size);
        }
        result(a.send("b", -1));
        assertGets(b.receive(-1), "a", bytes(0, 0));
    }

    @Test
    public void longestMessageArrives() {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        introduce(a, b);
        int size = (int) Math.min(b.options().maxMessageSize(), Long.getLong("jdapl.test.largest", Long.MAX_VALUE) / 2);
        ByteBuffer message = bytes(size, 1);
        CompletableFuture<Message> receive = b.receive(1);
        result(a.send("b", 1, message));
        assertGets(receive, "a", message);
    }

    @Test
    public void gatherListIsCutAcrossItsPiecesAndLongDirectOnesAreNotCopied() {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        introduce(a, b);
        int mtu = attributes().mtu();
        ByteBuffer whole = bytes(40 * mtu, 1);
        Random random = new Random(1);
        List<ByteBuffer> pieces = new ArrayList<>();
        long direct = 0;
        for (int done = 0;
                done < whole.capacity();
                done += pieces.get(pieces.size() - 1).remaining()) {
            int size = Math.min(
                    whole.capacity() - done,
                    random.nextBoolean() ? random.nextInt(3) : mtu - HEADER + random.nextInt(mtu));
            ByteBuffer piece = whole.slice(done, size);
            pieces.add(random.nextInt(4) == 0 ? piece : direct(piece).asReadOnlyBuffer());
            direct += pieces.get(pieces.size() - 1).isDirect() && size >= mtu - HEADER ? size : 0;
        }
        long pinned = local.adapter().counters().get(Counter.PINNED_BYTES);
        result(a.send("b", 1, pieces.toArray(ByteBuffer[]::new)));
        assertEquals(local.adapter().counters().get(Counter.PINNED_BYTES), pinned);
        assertGets(b.receive(1), "a", whole);
        long uncopied = count(a, UNCOPIED_BYTES);
        boolean proxied = !attributes().supports(Capability.REMOTE_ACCESS_TO_ANY_MEMORY);
        assertTrue(direct > 0 && (proxied ? uncopied == 0 : uncopied >= direct), direct + " " + a.counters());
        assertTrue(pieces.stream().allMatch(piece -> piece.position() == 0));
    }

    @Test(groups = Groups.SMOKE)
    public void receivesMatchByTagAndSenderInTheirOrder() {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        Messenger c = messenger("c");
        introduce(b, a);
        introduce(c, a);
        CompletableFuture<Message> fromC = a.receive("c", 1);
        CompletableFuture<Message> fromAny = a.receive(1);
        for (int i = 0; i < 4; i++) {
            result(b.send("a", 1 + i % 2, bytes(10, i)));
        }
        assertGets(fromAny, "b", bytes(10, 0));
        assertFalse(fromC.isDone());
        result(c.send("a", 1, bytes(10, 4)));
        result(c.send("a", 2, bytes(10, 5)));
        assertGets(fromC, "c", bytes(10, 4));
        assertGets(a.receive("c", 2), "c", bytes(10, 5));
        assertGets(a.receive(2), "b", bytes(10, 1));
        assertGets(a.receive("b", 1), "b", bytes(10, 2));
        assertGets(a.receive(2), "b", bytes(10, 3));
        assertEquals(count(a, UNEXPECTED_BYTES), 0);
    }

    @Test
    public void receiveThatIsCancelledLosesNoMessage() {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        introduce(a, b);
        assertTrue(b.receive(1).cancel(false));
        assertTrue(
                result(b.receive(1).orTimeout(1, TimeUnit.MILLISECONDS).handle((value, error) -> error))
                        instanceof TimeoutException);
        result(a.send("b", 1, bytes(10_000, 1)));
        assertGets(b.receive(1), "a", bytes(10_000, 1));
    }

    @DataProvider
    public static Object[] receivers() {
        return new Object[] {"a", "b"};
    }

    @Test(dataProvider = "receivers")
    public void slowReceiverHoldsOnlyItsCapAndSlowsItsSender(String name) {
        int cap = 10 * (100 + 128);
        Messenger receiver = messenger(name, options -> options.maxUnexpectedBytes(cap));
        Messenger sender = name.equals("a") ? receiver : messenger("a");
        introduce(sender, receiver);
        List<CompletableFuture<Void>> sends = IntStream.range(0, 200)
                .mapToObj(i -> sender.send(name, 1, bytes(i == 100 ? 50_000 : 100, i)))
                .toList();
        result(sends.get(9));
        pingBothWays(sender, receiver);
        assertFalse(sends.get(10).isDone());
        assertEquals(count(receiver, UNEXPECTED_BYTES), cap);

        // Another peer is not held up.
        Messenger c = messenger("c");
        introduce(c, receiver);
        exchange(c, receiver, 20_000);

        for (int i = 0; i < sends.size(); i++) {
            assertGets(receiver.receive(1), "a", bytes(i == 100 ? 50_000 : 100, i));
            assertTrue(count(receiver, UNEXPECTED_BYTES) <= cap);
        }
        sends.forEach(Waiting::result);
    }

    @Test(dataProvider = "receivers")
    public void messageAboveTheLimitIsRefusedAndLaterOnesArrive(String name) {
        Messenger receiver = messenger(name, options -> options.maxMessageSize(5000));
        Messenger sender = name.equals("a") ? receiver : messenger("a");
        introduce(sender, receiver);
        CompletableFuture<Message> receive = receiver.receive(1);
        CompletableFuture<Void> first = sender.send(name, 1, bytes(5001, 1));
        CompletableFuture<Void> second = sender.send(name, 1, bytes(1 << 20, 1));
        result(sender.send(name, 1, bytes(5000, 2)));
        assertFails(first, TOO_LARGE, 5001, 5000);
        assertFails(second, TOO_LARGE);
        assertGets(receive, "a", bytes(5000, 2));
        assertEquals(count(receiver, MESSAGES_REFUSED), 2);
        assertEquals(count(receiver, MESSAGES_RECEIVED), 1);
        assertTrue(
                count(sender, DATAGRAMS_SENT) < (1 << 20) / attributes().mtu(),
                sender.counters().toString());
    }

    @Test
    public void pendingSendsAreBoundedAndFailAtTheClose() {
        Messenger a = messenger("a", options -> options.maxPendingSends(2));
        Messenger b = messenger("b", options -> options.maxUnexpectedBytes(0));
        introduce(a, b);
        CompletableFuture<Void> first = a.send("b", 1);
        CompletableFuture<Void> second = a.send("b", 1);
        assertFails(a.send("b", 1), TOO_MANY_SENDS, 2);
        result(b.receive(1));
        result(first);
        CompletableFuture<Void> third = a.send("a", 1, bytes(20 << 20, 1));
        CompletableFuture<Message> receive = a.receive(2);
        a.close();
        a.close();
        for (CompletableFuture<?> future :
                List.of(second, third, receive, a.send("b", 1), a.receive(1), a.ping("b", Waiting.TIMEOUT))) {
            assertFails(future, CLOSED, "closed");
        }
        assertRefused(ReturnType.INVALID_HANDLE, () -> a.removePeer("b"), "closed");
        assertEquals(count(a, MessengerCounter.MESSAGES_SENT), 1);
    }

    @Test
    public void callbackMayReplyAndClose() {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        introduce(a, b);
        CompletableFuture<Void> served = b.receive(1)
                .thenCompose(request -> b.send(request.sender(), 2, request.payload()))
                .thenRun(b::close);
        result(a.send("b", 1, bytes(9000, 1)));
        assertGets(a.receive(2), "b", bytes(9000, 1));
        result(served);
        awaitNotifications("b learnt a", "a lost b PEER_LEFT");
    }

    @Test
    public void closingTheAdapterClosesTheMessenger() {
        require(Capability.DATAGRAMS);
        InterfaceAdapter adapter = own(Dat.open(entry));
        Messenger.open(adapter, "first").close();
        Messenger messenger = own(Messenger.open(adapter, "second"));
        CompletableFuture<Message> receive = messenger.receive(1);
        adapter.close();
        assertFails(receive, CLOSED, "second");
    }
}
