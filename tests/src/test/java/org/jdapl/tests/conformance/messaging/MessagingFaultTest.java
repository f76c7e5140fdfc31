package org.jdapl.tests.conformance.messaging;

import static org.jdapl.messaging.MessengerCounter.DATAGRAMS_RESENT;
import static org.jdapl.messaging.MessengerCounter.DUPLICATES;
import static org.jdapl.messaging.MessengerCounter.FOREIGN_DATAGRAMS;
import static org.jdapl.messaging.MessengerCounter.MESSAGES_RECEIVED;
import static org.jdapl.messaging.MessengerCounter.MESSAGES_REFUSED;
import static org.jdapl.messaging.MessengerCounter.UNEXPECTED_BYTES;
import static org.jdapl.tests.support.Buffers.bytes;
import static org.jdapl.tests.support.Buffers.direct;
import static org.jdapl.tests.support.Waiting.result;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jdapl.messaging.Message;
import org.jdapl.messaging.MessagingException;
import org.jdapl.messaging.Messenger;
import org.jdapl.tests.support.Contents;
import org.jdapl.tests.support.LossyRelay;
import org.jdapl.tests.support.Waiting;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Messaging over a network that loses, duplicates, reorders and forges datagrams. */
public final class MessagingFaultTest extends MessagingCase {
    // These are offsets and packet kinds of the wire format, which this test also pins.
    private static final int KIND = 5;
    private static final int HEADER = 52;
    private static final int OPEN = 1;
    private static final int MESSAGE = 5;
    private static final int ANNOUNCE = 6;
    private static final int PART = 7;
    private static final int BATCH = 8;

    @Factory(dataProvider = "ownDevices")
    public MessagingFaultTest(String entry) {
        super(entry);
    }

    @Test
    public void tenThousandMessagesArriveOnceWholeAndInOrder() {
        int each = Integer.getInteger("jdapl.test.messages", 10_000) / 2;
        List<Messenger> both = List.of(messenger("a", options -> options.maxUnexpectedBytes(100_000)), messenger("b"));
        relay(both.get(0), both.get(1)).use(LossyRelay.unreliable(1));
        int mtu = attributes().mtu();
        int[] sizes = new Random(2)
                .ints(each, 0, 1000)
                .map(die -> die < 900 ? die % 300 : die < 995 ? mtu * (die - 880) / 30 : mtu * (die - 970))
                .toArray();
        List<CompletableFuture<Void>> sends = new ArrayList<>();
        for (int i = 0; i < each; i++) {
            ByteBuffer bytes = bytes(sizes[i], i);
            sends.add(both.get(0).send("b", 1, bytes));
            sends.add(both.get(1)
                    .send(
                            "a",
                            1,
                            direct(bytes.slice(0, sizes[i] / 3)),
                            direct(bytes.slice(sizes[i] / 3, sizes[i] - sizes[i] / 3))));
        }
        for (int i = 0; i < each; i++) {
            assertGets(both.get(0).receive(1), "b", bytes(sizes[i], i));
            assertGets(both.get(1).receive(1), "a", bytes(sizes[i], i));
        }
        sends.forEach(Waiting::result);
        for (Messenger messenger : both) {
            assertEquals(count(messenger, MESSAGES_RECEIVED), each);
            assertEquals(count(messenger, FOREIGN_DATAGRAMS), 0);
            assertTrue(
                    count(messenger, DATAGRAMS_RESENT) > each / 10 && count(messenger, DUPLICATES) > 0,
                    messenger.counters().toString());
        }
        assertEquals(notifications, List.of());
    }

    @DataProvider
    public static Object[] lostParts() {
        return new Object[] {1, 100, 200};
    }

    @Test(dataProvider = "lostParts")
    public void oneLostDatagramIsAllThatIsSentAgain(int lost) {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        LossyRelay relay = relay(a, b);
        pingBothWays(a, b);
        AtomicInteger parts = new AtomicInteger();
        relay.use((from, datagram) ->
                datagram[KIND] == PART && parts.incrementAndGet() == lost ? List.of() : List.of(datagram));
        exchange(a, b, 200 * (attributes().mtu() - HEADER));
        assertEquals(parts.get(), 201);
    }

    @Test
    public void ackRequestsToASilentPeerBackOff() {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        LossyRelay relay = relay(a, b);
        pingBothWays(a, b);
        AtomicInteger ackRequests = new AtomicInteger();
        relay.use((from, datagram) -> ackRequests.addAndGet(1 - from) < 0 ? List.of(datagram) : List.of());
        assertFails(a.ping("b", Duration.ofMillis(500)), MessagingException.Reason.TIMED_OUT);
        // The retransmission timeout starts at 2 ms or more, and doubles.
        assertTrue(ackRequests.get() <= 14, ackRequests + " ACK requests");
    }

    @Test
    public void versionOneKeepsItsBytes() {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        List<String> seen = new CopyOnWriteArrayList<>();
        LossyRelay relay = relay(a, b);
        relay.use((from, datagram) ->
                from == 1 || seen.add(HexFormat.of().formatHex(datagram)) ? List.of(datagram) : List.of());
        result(a.send("b", 0x01020304, ByteBuffer.wrap(new byte[] {9, 8})));
        String id = seen.get(0).substring(16, 32);
        assertEquals(
                seen.get(0),
                "6a645544" + "01010000" + id + "0".repeat(72) + "10000000"
                        + String.format(
                                "%04x%02x", attributes().mtu(), attributes().port()) + "0161");
        String frame = seen.stream()
                .filter(datagram -> datagram.startsWith("6a645544" + "0105"))
                .findFirst()
                .orElseThrow();
        assertEquals(
                frame,
                "6a645544" + "01050000" + id + frame.substring(32, 48) + "0".repeat(32) + "00000001" + "00000000"
                        + "01020304" + "0908");
    }

    @DataProvider
    public static Object[] peerReleases() {
        return new Object[] {true, false};
    }

    /** The relay cuts each OPEN to the length that it has in the first release, or else leaves it whole. */
    @Test(dataProvider = "peerReleases")
    public void streamGoesInBatchesOnlyToAPeerThatTakesThem(boolean firstRelease) {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        Set<Integer> kinds = ConcurrentHashMap.newKeySet();
        relay(a, b).use((from, datagram) -> {
            kinds.add((int) datagram[KIND]);
            return List.of(firstRelease && datagram[KIND] == OPEN ? Arrays.copyOf(datagram, HEADER + 9) : datagram);
        });
        List<CompletableFuture<Void>> sends = IntStream.range(0, 500)
                .mapToObj(i -> a.send("b", i, bytes(i % 50, i)))
                .toList();
        for (int i = 0; i < sends.size(); i++) {
            CompletableFuture<Message> receive = b.receiveAnyTag();
            assertGets(receive, "a", bytes(i % 50, i));
            assertEquals(result(receive).tag(), i);
            assertEquals(result(receive).senderIncarnation() != a.incarnation(), firstRelease);
        }
        sends.forEach(Waiting::result);
        assertEquals(kinds.contains(BATCH), !firstRelease);
    }

    @Test
    public void datagramsThatAreNotOursAreCountedAndDropped() {
        Messenger a = messenger("a");
        Messenger b = messenger("b");
        LossyRelay relay = relay(a, b);
        byte[] genuine = nextMessageFrame(relay, a, b);
        List<byte[]> foreign = new ArrayList<>(List.of(
                new byte[0],
                Arrays.copyOf(genuine, HEADER - 1),
                Contents.bytes(attributes().mtu(), 1)));
        for (int[] change : new int[][] {
            {0, 0}, {4, 2}, {KIND, 0}, {KIND, BATCH}, {KIND, 9}, {KIND, ANNOUNCE}, {KIND, 1}, {32, 1}, {36, 1}, {44, 1}
        }) {
            byte[] changed = genuine.clone();
            changed[change[0]] = (byte) change[1];
            foreign.add(changed);
        }
        foreign.forEach(datagram -> relay.inject(1, datagram));
        exchange(a, b, 10);
        assertEquals(count(b, FOREIGN_DATAGRAMS), foreign.size());
        assertEquals(count(b, MESSAGES_RECEIVED), 2);
    }

    @Test
    public void announcedLengthAboveTheLimitAllocatesNothing() {
        Messenger a = messenger("a");
        Messenger b = messenger("b", options -> options.maxUnexpectedBytes(Long.MAX_VALUE));
        LossyRelay relay = relay(a, b);
        byte[] genuine = nextMessageFrame(relay, a, b);
        long held = count(b, UNEXPECTED_BYTES);
        int number = 0;
        for (long length : new long[] {(256 << 20) + 1, 1L << 32, -1}) {
            relay.inject(
                    1,
                    ByteBuffer.wrap(Arrays.copyOf(genuine, HEADER + 8))
                            .put(KIND, (byte) ANNOUNCE)
                            .putInt(44, ++number)
                            .putLong(HEADER, length)
                            .array());
        }
        Waiting.until("all three are refused", () -> count(b, MESSAGES_REFUSED) == 3);
        assertEquals(count(b, UNEXPECTED_BYTES), held);
    }

    /** Damage that a checksum would stop can break a session or forge a message, but the messenger goes on. */
    @Test
    public void damagedDatagramsNeverStopAMessenger() {
        Messenger a = messenger("a");
        Messenger b = messenger("b", options -> options.maxMessageSize(1 << 20));
        LossyRelay relay = relay(a, b);
        List<byte[]> genuine = new CopyOnWriteArrayList<>();
        relay.use((from, datagram) -> from == 1 || genuine.add(datagram) ? List.of(datagram) : List.of());
        exchange(a, b, 10);
        exchange(a, b, 3 * attributes().mtu());
        relay.use((from, datagram) -> List.of());
        Random random = new Random(1);
        for (int i = 0; i < 2000; i++) {
            byte[] model = genuine.get(random.nextInt(genuine.size()));
            byte[] damaged = Arrays.copyOf(model, random.nextInt(4) == 0 ? HEADER + random.nextInt(100) : model.length);
            damaged[KIND] = (byte) (3 + random.nextInt(6));
            damaged[47] = (byte) random.nextInt(40);
            damaged[random.nextInt(Math.min(damaged.length, HEADER + 8))] = (byte) random.nextInt();
            relay.inject(1, damaged);
        }
        Messenger c = messenger("c");
        introduce(c, b);
        CompletableFuture<Message> receive = b.receive("c", 1);
        result(c.send("b", 1, bytes(10_000, 1)));
        assertGets(receive, "c", bytes(10_000, 1));
    }

    /** Sends an empty message, and returns its datagram. */
    private static byte[] nextMessageFrame(LossyRelay relay, Messenger a, Messenger b) {
        CompletableFuture<byte[]> frame = new CompletableFuture<>();
        relay.use((from, datagram) -> {
            if (datagram[KIND] == MESSAGE) {
                frame.complete(datagram);
            }
            return List.of(datagram);
        });
        result(a.send(b.name(), 1));
        return result(frame);
    }
}
