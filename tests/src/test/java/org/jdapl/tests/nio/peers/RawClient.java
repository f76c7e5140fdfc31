package org.jdapl.tests.nio.peers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jdapl.dat.CompletionStatus;
import org.jdapl.dat.ConnectionRequest;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.Event;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.Operation;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tests.support.Events;
import org.jdapl.tests.support.RawRingWriter;
import org.jdapl.tests.support.TestEndpoint;

/** The DAT side of a client, written from the formats alone, so that it can also break them. Its ring never wraps. */
final class RawClient implements AutoCloseable {
    static final int RING_SIZE = 4096;
    static final int WHOLE = 0;

    private static final int RING_OFFSET = 2048;
    private static final int RECEIVES = RawRingWriter.IWARP_RECEIVES;

    private final TestEndpoint side;
    private final Endpoint endpoint;
    private final LocalMemoryRegion incoming;
    private final LocalMemoryRegion outgoing;
    private RemoteRegion servers;
    private RawRingWriter writer;
    private int written;
    private int arrived;
    private int taken;
    private long sent;
    private long received;

    /** Takes over a test endpoint. */
    RawClient(TestEndpoint side) {
        this.side = side;
        endpoint = side.useEndpoint(options -> options.receiveDepth(RECEIVES));
        incoming = side.own(side.zone().allocate(RING_OFFSET + RING_SIZE, RawRingWriter.privileges(side)));
        outgoing = side.own(side.zone().allocate(RING_SIZE));
        for (int i = 0; i < RECEIVES; i++) {
            endpoint.postReceive(incoming, 512 + 32L * i, 32, i);
        }
    }

    /** Returns a correct offer for a connection. */
    ByteBuffer offerFor(InetSocketAddress client, InetSocketAddress server) {
        return Offer.of(RING_SIZE, incoming.remote().toTriplet(), client, server);
    }

    /** Sends an offer to a listener, and returns how the connect has ended. */
    EventType offer(InetSocketAddress listener, ByteBuffer offer) {
        byte[] bytes = new byte[offer.limit()];
        offer.get(0, bytes);
        IaAddress host = IaAddress.of(listener.getAddress());
        int port = listener.getPort();
        if (side.sendsWait()) {
            endpoint.connect(host, port, TIMEOUT, bytes);
        } else {
            ByteBuffer withPort = ByteBuffer.allocate(bytes.length + Short.BYTES);
            endpoint.connect(
                    host,
                    61000 + port % 4536,
                    TIMEOUT,
                    withPort.put(bytes).putShort((short) port).array());
        }
        Event event = nextConnectionEvent();
        if (event.type() == EventType.ESTABLISHED) {
            byte[] accept = event.privateData();
            assertEquals(Arrays.copyOf(accept, Offer.FLAGS), "jcl\1".getBytes(UTF_8));
            assertEquals(
                    Arrays.copyOfRange(accept, Offer.CLIENT_PORT, Offer.LENGTH),
                    Arrays.copyOfRange(bytes, Offer.CLIENT_PORT, Offer.LENGTH));
            servers = RemoteRegion.fromTriplet(Arrays.copyOfRange(accept, Offer.TRIPLET, Offer.CLIENT_PORT));
            writer = new RawRingWriter(endpoint, servers, true);
        }
        return event.type();
    }

    /** Takes the server's part instead, and accepts an offer. */
    void accept(ConnectionRequest request, InetSocketAddress client, InetSocketAddress server) {
        servers = RemoteRegion.fromTriplet(Arrays.copyOfRange(request.privateData(), Offer.TRIPLET, Offer.CLIENT_PORT));
        request.accept(endpoint, offerFor(client, server).array());
        Events.assertType(nextConnectionEvent(), EventType.ESTABLISHED);
        writer = new RawRingWriter(endpoint, servers, false);
    }

    /** Makes a correct offer, and waits until the server asks for the count. */
    void begin(InetSocketAddress client, InetSocketAddress server) {
        assertEquals(offer(server, offerFor(client, server)), EventType.ESTABLISHED);
        assertEquals(take(Long.BYTES).getLong(), 0);
    }

    /** Says how many bytes the client has written to TCP. Its pattern goes on from there. */
    void sendCount(long count) {
        sent = count;
        record(WHOLE, Long.BYTES, ByteBuffer.allocate(Long.BYTES).putLong(0, count));
    }

    void expectCount(long count) {
        assertEquals(take(Long.BYTES).getLong(), count, "the server's count of its TCP bytes");
        received = count;
    }

    /** Moves a connection that has carried so many bytes each way. */
    void move(InetSocketAddress client, InetSocketAddress server, long carried) {
        begin(client, server);
        sendCount(carried);
        expectCount(carried);
    }

    /** Exchanges some bytes with the server's end, and checks that its provider has counted them as moved. */
    void assertCarries(End server) {
        int length = 100;
        JdaplProgram program = (JdaplProgram) server.program();
        long before = program.counts().movedBytes();
        send(length);
        server.expect(length);
        server.send(length);
        assertEquals(take(length), PatternStream.pattern(received, length));
        received += length;
        assertEquals(program.counts().movedBytes() - before, 2L * length);
    }

    /** Sends fewer than 128 bytes. */
    void send(int length) {
        record(WHOLE, length, PatternStream.pattern(sent, length));
        sent += length;
    }

    /** Sends a record of fewer than 128 bytes, whose header may say another length. */
    void record(int type, int length, ByteBuffer payload) {
        int size = stage(written, type, length, payload);
        writer.write(outgoing, written, size, RING_OFFSET + written, 0);
        written += size;
    }

    /** Writes over this connection what would be the next record of another, and returns the status of that write. */
    CompletionStatus writeIntoRingOf(RawClient other) {
        int size = stage(other.written, WHOLE, Long.BYTES, ByteBuffer.allocate(Long.BYTES));
        endpoint.postRdmaWrite(outgoing, other.written, size, other.servers, RING_OFFSET + other.written, 0);
        Event event;
        do {
            event = Events.expect(side.events(), EventType.COMPLETION);
        } while (event.operation() != Operation.RDMA_WRITE);
        return event.status();
    }

    void awaitEnd() {
        Events.assertType(nextConnectionEvent(), EventType.DISCONNECTED, EventType.BROKEN);
    }

    @Override
    public void close() {
        side.close();
    }

    private int stage(int position, int type, int length, ByteBuffer payload) {
        int size = (Long.BYTES + payload.remaining() + 7) & -8;
        outgoing.view(position, size)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong((long) type << 60 | (long) length << 32 | position | 1)
                .put(payload);
        return size;
    }

    /** Reads whole records of fewer than 128 bytes, as far as completions have reported them. */
    private ByteBuffer take(int length) {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        while (bytes.hasRemaining()) {
            while (taken == arrived) {
                Event event = Events.expect(side.events(), EventType.COMPLETION);
                assertEquals(event.status(), CompletionStatus.SUCCESS);
                // On iWARP the event is that of a notice, which ends with the number of bytes.
                arrived += (int) (side.sendsWait() ? event.length() : incoming.getLong(512 + 32 * event.cookie() + 8));
            }
            long header = incoming.view(RING_OFFSET + taken, Long.BYTES)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .getLong();
            assertEquals((int) header, taken | 1, "the tag");
            assertEquals(header >>> 60, WHOLE, "the type");
            int payload = (int) (header >>> 32);
            bytes.put(incoming.view(RING_OFFSET + taken + Long.BYTES, payload));
            taken += (Long.BYTES + payload + 7) & -8;
        }
        return bytes.flip();
    }

    private Event nextConnectionEvent() {
        Event event;
        do {
            event = Events.next(side.events());
        } while (event.type() == EventType.COMPLETION);
        return event;
    }
}
