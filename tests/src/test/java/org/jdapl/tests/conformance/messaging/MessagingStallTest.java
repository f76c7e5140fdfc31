package org.jdapl.tests.conformance.messaging;

import static org.jdapl.tests.support.Buffers.bytes;
import static org.jdapl.tests.support.Waiting.result;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jdapl.messaging.Message;
import org.jdapl.messaging.Messenger;
import org.jdapl.messaging.MessengerCounter;
import org.jdapl.tests.support.LibraryLog;
import org.jdapl.tests.support.LossyRelay;
import org.jdapl.tests.support.TestScale;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** A party that stalls holds up no other, and no stall is silent. */
public final class MessagingStallTest extends MessagingCase {
    private static final int KIND = 5;
    private static final int FRAGMENT = 7;

    @Factory(dataProvider = "ownDevices")
    public MessagingStallTest(String entry) {
        super(entry);
    }

    @DataProvider
    public static Object[][] limitsAndLengths() {
        return new Object[][] {{16 << 20, 8}, {0, 8}, {0, 50_000}};
    }

    @Test(dataProvider = "limitsAndLengths")
    public void stalledLongMessageGivesUpItsReceiveAndArrivesLater(int limit, int length) {
        Messenger a = messenger("a", options -> options.maxUnexpectedBytes(limit));
        Messenger stalled = messenger("b");
        Messenger healthy = messenger("c");
        introduce(healthy, a);
        LossyRelay relay = relay(a, stalled);
        AtomicInteger fragments = new AtomicInteger();
        relay.use((from, datagram) ->
                fragments.addAndGet(datagram[KIND] == FRAGMENT ? 1 : 0) < 3 ? List.of(datagram) : List.of());
        CompletableFuture<Message> any = a.receive(1);
        CompletableFuture<Void> longSend = stalled.send("a", 1, bytes(100_000, 1));
        until("the transfer has stalled", () -> fragments.get() >= 3);

        result(healthy.send("a", 1, bytes(length, 2)));
        assertGets(any, "c", bytes(length, 2));
        relay.use((from, datagram) -> List.of(datagram));
        if (limit == 0) {
            until("the rest has been sent", () -> count(stalled, MessengerCounter.DATAGRAMS_RESENT) > 0);
            pingBothWays(a, stalled);
            assertFalse(longSend.isDone(), "a send succeeded without a receive or room");
        }
        assertGets(a.receive(1), "b", bytes(100_000, 1));
        result(longSend);
        assertEquals(count(a, MessengerCounter.UNEXPECTED_BYTES), 0);
        assertEquals(count(a, MessengerCounter.PEERS_LOST), 0);
    }

    @Test
    public void peerThatIsHeldBackIsReportedAndLosesNothing() {
        try (LibraryLog log = new LibraryLog()) {
            Messenger a =
                    messenger("a", options -> options.maxUnexpectedBytes(0).peerTimeout(shortTimeout()));
            Messenger b = messenger("b", options -> options.peerTimeout(shortTimeout()));
            introduce(b, a);
            // This receive is for none of the sender's messages, so the two do not wait for each other.
            CompletableFuture<Message> unrelated = a.receive(9);
            List<CompletableFuture<Void>> sends = List.of(b.send("a", 1, bytes(5, 1)), b.send("a", 2, bytes(5, 2)));
            awaitNotifications("a learnt b", "a holds back b");
            for (String text : List.of("has been held back by a", "has held back the messages of b")) {
                until("both have logged", () -> log.warnings().stream().anyMatch(line -> line.contains(text)));
            }
            assertEquals(count(a, MessengerCounter.PEERS_HELD_BACK), 1);
            assertGets(a.receive(1), "b", bytes(5, 1));
            assertGets(a.receive(2), "b", bytes(5, 2));
            sends.forEach(Waiting::result);
            assertFalse(unrelated.isDone());
        }
    }

    @Test
    public void wantedMessageBehindUnwantedOnesArrivesAboveTheLimit() {
        Messenger a = messenger("a", options -> options.maxUnexpectedBytes(1000).peerTimeout(shortTimeout()));
        Messenger b = messenger("b", options -> options.peerTimeout(shortTimeout()));
        introduce(b, a);
        List<CompletableFuture<Void>> unwanted =
                List.of(b.send("a", 200, bytes(1500, 1)), b.send("a", 201, bytes(50_000, 2)));
        CompletableFuture<Message> receive = a.receive("b", 1);
        result(b.send("a", 1, bytes(5, 3)));
        assertGets(receive, "b", bytes(5, 3));
        unwanted.forEach(Waiting::result);

        // Beyond twice the limit, the stall is only reported.
        long reports = count(a, MessengerCounter.PEERS_HELD_BACK);
        CompletableFuture<Void> third = b.send("a", 202, bytes(5, 4));
        CompletableFuture<Message> later = a.receive("b", 1);
        CompletableFuture<Void> laterSend = b.send("a", 1);
        until("it is reported", () -> count(a, MessengerCounter.PEERS_HELD_BACK) > reports);
        pingBothWays(b, a);
        assertFalse(third.isDone() || later.isDone());
        assertGets(a.receive(200), "b", bytes(1500, 1));
        assertGets(a.receive(201), "b", bytes(50_000, 2));
        List.of(third, later, laterSend).forEach(Waiting::result);
    }

    @DataProvider
    public static Object[] longerMessages() {
        return new Object[] {900, 20_000};
    }

    @Test(dataProvider = "longerMessages")
    public void streamOfShortMessagesDoesNotStarveALongerOne(int length) {
        Messenger a = messenger("a", options -> options.maxUnexpectedBytes(10 * 128));
        Messenger other = messenger("b");
        introduce(other, a);
        // The messenger's sends to itself refill any room at once.
        IntStream.range(0, 1000).forEach(i -> a.sendToAll(List.of("a"), 1));
        until("the limit is reached", () -> count(a, MessengerCounter.MESSAGES_RECEIVED) == 10);
        CompletableFuture<Void> send = other.send("a", 1, bytes(length, 1));
        pingBothWays(other, a);
        for (int i = 0; i < 12; i++) {
            result(a.receive(1));
            until("the room has been refilled", () -> count(a, MessengerCounter.UNEXPECTED_BYTES) >= 10 * 128);
        }
        result(send);
    }

    @Test
    public void messagesThatNobodyTakesExpireAndMakeRoom() {
        Messenger a =
                messenger("a", options -> options.maxUnexpectedBytes(3000).unexpectedTimeout(Duration.ofMillis(20)));
        Messenger b = messenger("b");
        introduce(b, a);
        CompletableFuture<Message> wanted = a.receive(1);
        IntStream.range(100, 110)
                .mapToObj(tag -> b.send("a", tag, bytes(1000, tag)))
                .toList()
                .forEach(Waiting::result);
        result(b.send("a", 1, bytes(5, 1)));
        assertGets(wanted, "b", bytes(5, 1));
        until("all have expired", () -> count(a, MessengerCounter.MESSAGES_EXPIRED) == 10);
        assertEquals(count(a, MessengerCounter.UNEXPECTED_BYTES), 0);
    }

    @Test
    public void onlyAKeepAliveFindsAnIdlePeerDead() {
        Messenger a =
                messenger("a", options -> options.peerTimeout(shortTimeout()).keepAlive(Duration.ofMillis(10)));
        Messenger b =
                messenger("b", options -> options.peerTimeout(shortTimeout().dividedBy(2)));
        LossyRelay relay = relay(a, b);
        exchange(a, b, 10);
        long sent = count(a, MessengerCounter.DATAGRAMS_SENT);
        until("it has asked a few times", () -> count(a, MessengerCounter.DATAGRAMS_SENT) > sent + 3);
        assertEquals(notifications, List.of());
        relay.use((from, datagram) -> List.of());
        awaitNotifications("a lost b PEER_UNREACHABLE");
    }

    @Test
    public void callbackThatBlocksIsLogged() {
        Messenger a = messenger("a");
        CompletableFuture<Void> unblocked = new CompletableFuture<>();
        try (LibraryLog log = new LibraryLog()) {
            CompletableFuture<Void> callback = a.receive(1).thenRun(unblocked::join);
            CompletableFuture<Void> send = a.send("a", 1);
            until(
                    "it is logged",
                    () -> log.warnings().stream().anyMatch(line -> line.contains("has blocked the messenger a ")));
            unblocked.complete(null);
            result(callback);
            result(send);
        } finally {
            unblocked.complete(null);
        }
    }

    /** A live peer must answer within this, even on an emulated machine. */
    private static Duration shortTimeout() {
        return Duration.ofMillis(TestScale.CHOSEN == TestScale.EMULATED ? 4000 : 800);
    }
}
