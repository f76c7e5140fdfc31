package org.jdapl.tests.conformance.channel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.jdapl.tests.support.Buffers.bytes;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;
import static org.testng.Assert.fail;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import org.jdapl.channel.ChannelException;
import org.jdapl.channel.ChannelListener;
import org.jdapl.channel.MessageChannel;
import org.jdapl.channel.Network;
import org.jdapl.channel.PeerClosedException;
import org.jdapl.channel.PeerLostException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.SharedAdapters;
import org.jdapl.tests.support.TestEndpoint;
import org.jdapl.tests.support.TestScale;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** The format on the wire, and what a peer that breaks it can do: lose its own channel. */
public final class ChannelFormatTest extends ChannelCase {
    private Network servers;
    private RawChannelPeer raw;

    /** What a peer sends behind a good message, and what the receiver then says. */
    public enum Breach {
        TOO_LONG_FOR_THE_RING("too long", peer -> peer.record(RawChannelPeer.WHOLE, 1025, bytes(1025, 0))),
        FAR_TOO_LONG("too long", peer -> peer.record(RawChannelPeer.WHOLE, (1 << 28) - 1, bytes(8, 0))),
        PAST_THE_LIMIT("the limit is 10000", peer -> peer.begin(10_001)),
        PAST_ANY_HEAP("the limit is 10000", peer -> peer.begin(Long.MAX_VALUE)),
        NEGATIVE("the limit is 10000", peer -> peer.begin(-1)),
        STRAY_FRAGMENT("out of place", peer -> peer.record(RawChannelPeer.FRAGMENT, bytes(8, 0))),
        EXCESS_FRAGMENT("out of place", peer -> peer.begin(7).record(RawChannelPeer.FRAGMENT, bytes(8, 0))),
        MESSAGE_IN_A_MESSAGE("out of place", peer -> peer.begin(7).record(RawChannelPeer.WHOLE, bytes(7, 0))),
        UNKNOWN_TYPE("type 15", peer -> peer.mark(15));

        private final String reason;

        @SuppressWarnings("ImmutableEnumChecker") // The lambdas hold nothing.
        private final UnaryOperator<RawChannelPeer> records;

        Breach(String reason, UnaryOperator<RawChannelPeer> records) {
            this.reason = reason;
            this.records = records;
        }
    }

    @Factory(dataProvider = "devices")
    public ChannelFormatTest(String entry) {
        super(entry);
    }

    /** Where rings can be mapped, a peer that does not offer that gets the staged form. */
    @DataProvider
    public static Object[] offersToMap() {
        return new Object[] {true, false};
    }

    @DataProvider
    public static Object[] breaches() {
        return Breach.values();
    }

    @Test(dataProvider = "offersToMap", groups = Groups.SMOKE)
    public void version1IsUnderstoodAndWritten(boolean offersToMap) throws Exception {
        MessageChannel server = connect(offersToMap);
        raw.record(RawChannelPeer.WHOLE, bytes(5, 1)).record(RawChannelPeer.WHOLE, bytes(200, 2));
        raw.begin(50).record(RawChannelPeer.FRAGMENT, bytes(20, 3)).mark(RawChannelPeer.CANCEL);
        raw.begin(300).record(RawChannelPeer.FRAGMENT, bytes(300, 4).limit(170));
        raw.record(RawChannelPeer.FRAGMENT, bytes(300, 4).position(170)).flush();
        assertGets(server, 5, 1);
        assertGets(server, 200, 2);
        assertGets(server, 300, 4);

        send(server, 3, 5);
        send(server, 128, 6);
        send(server, 0, 0);
        ByteBuffer ring = raw.awaitRing(192, 192 | 1);
        assertEquals(ring.getLong(0), 3L << 32 | 1);
        assertSame(ring.slice(8, 3), bytes(3, 5));
        assertEquals(ring.getLong(16), 128L << 32 | 16 | 1);
        assertSame(ring.slice(64, 128), bytes(128, 6));
        raw.mark(RawChannelPeer.END).flush();
        assertFails(PeerClosedException.class, () -> server.receive(TIMEOUT));
    }

    @Test(dataProvider = "breaches")
    public void aBadRecordBreaksOnlyItsChannel(Breach breach) throws Exception {
        MessageChannel server = connect(true);
        Pair bystanders = pair(network("local"), servers);
        breach.records.apply(raw.record(RawChannelPeer.WHOLE, bytes(10, 1))).flush();
        assertGets(server, 10, 1);
        assertFails(PeerLostException.class, () -> server.receive(TIMEOUT), "protocol", breach.reason);
        assertFails(PeerLostException.class, () -> server.poll(message -> fail("got " + message), 1));
        raw.awaitEnd();
        assertCarries(bystanders.client(), bystanders.server());
    }

    @Test(dataProvider = "offersToMap")
    public void creditForWhatWasNeverWrittenBreaksTheChannel(boolean offersToMap) throws Exception {
        MessageChannel server = connect(offersToMap);
        raw.giveCredit(1 << 30);
        assertFails(
                PeerLostException.class,
                () -> {
                    while (server.send(bytes(1000, 1), TIMEOUT)) {
                        // The writer meets the credit at the latest when it runs out of room.
                    }
                },
                "credit");
    }

    @Test
    public void aControlMessageOutOfTurnBreaksTheChannel() throws Exception {
        MessageChannel server = connect(true);
        raw.control(6, 0, 0, 0);
        assertFails(PeerLostException.class, () -> server.receive(TIMEOUT), "control message");
    }

    @Test
    public void aRequestInAnotherFormatIsRejected() throws Exception {
        ChannelListener listener = network("remote").listen(0);
        InterfaceAdapter listening =
                own(SharedAdapters.newTestEndpoint(entry, "remote")).adapter();
        local.endpoint().connect(listening.address(), listener.port(), TIMEOUT, "jchn\2 and so on".getBytes(UTF_8));
        assertEquals(Arrays.copyOf(local.expect(EventType.PEER_REJECTED).privateData(), 6), "jchn\1\1".getBytes(UTF_8));
    }

    /** The bytes are random but for the tags, without which the reader would look at none of them. */
    @Test
    public void randomBytesInTheWholeRegionDoNoHarm() throws Exception {
        SplittableRandom random = new SplittableRandom(Long.getLong("jdapl.test.seed", 1));
        servers = network("remote");
        Pair bystanders = pair(network("local"), servers);
        for (int round = 0; round < TestScale.of(4, 150, 5000); round++) {
            try (TestEndpoint side = local.sibling();
                    ChannelListener listener = servers.listen(0)) {
                raw = new RawChannelPeer(side, servers, listener.port(), round % 2 == 0 && mapsRings());
                MessageChannel server = listener.accept(TIMEOUT).orElseThrow();
                ByteBuffer bytes = bytes(RawChannelPeer.RING_OFFSET + RawChannelPeer.RING_SIZE, random.nextLong());
                for (int at = 0; at < RawChannelPeer.RING_SIZE; at += Long.BYTES) {
                    long type = random.nextInt(10) < 7 ? 0 : random.nextInt(6);
                    long header = type << 60 | (long) random.nextInt(1 << random.nextInt(12)) << 32 | at | 1;
                    bytes.order(ByteOrder.LITTLE_ENDIAN).putLong(RawChannelPeer.RING_OFFSET + at, header);
                }
                raw.scribble(bytes);
                raw.disconnect();
                expectThrows(ChannelException.class, () -> {
                    while (true) {
                        assertTrue(server.receive(TIMEOUT).orElseThrow().remaining() <= 10_000);
                    }
                });
                server.close();
            }
        }
        assertCarries(bystanders.client(), bystanders.server());
    }

    private MessageChannel connect(boolean offersToMap) throws IOException, InterruptedException {
        servers = network("remote");
        ChannelListener listener = servers.listen(0);
        raw = new RawChannelPeer(local, servers, listener.port(), offersToMap && mapsRings());
        return listener.accept(TIMEOUT).orElseThrow();
    }
}
