package org.jdapl.tests.conformance.channel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.jdapl.tests.support.Waiting.until;
import static org.testng.Assert.assertEquals;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jdapl.channel.Network;
import org.jdapl.dat.CompletionFlags;
import org.jdapl.dat.Endpoint;
import org.jdapl.dat.EventType;
import org.jdapl.dat.LocalMemoryRegion;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tests.support.RawRingWriter;
import org.jdapl.tests.support.TestEndpoint;

/**
 * A client that speaks version 1 of the channel format with DAT alone, as docs/reference/formats/channels.md has it. It shares no code with
 * the library, so it also keeps that format from changing.
 */
final class RawChannelPeer {
    static final int RING_OFFSET = 2048;
    static final int RING_SIZE = 4096;

    static final int WHOLE = 0;
    static final int BEGIN = 1;
    static final int FRAGMENT = 2;
    static final int CANCEL = 3;
    static final int WRAP = 4;
    static final int END = 5;

    private static final int RECEIVES = RawRingWriter.IWARP_RECEIVES;

    private final TestEndpoint side;
    private final boolean mapped;
    private final Endpoint endpoint;
    private final LocalMemoryRegion own;
    private final LocalMemoryRegion outgoing;
    private final RemoteRegion listeners;
    private final RawRingWriter staged;
    private final ByteBuffer records = ByteBuffer.allocate(RING_SIZE).order(ByteOrder.LITTLE_ENDIAN);
    private int written;

    RawChannelPeer(TestEndpoint side, Network server, int port, boolean mapped) {
        this.side = side;
        this.mapped = mapped;
        endpoint = side.useEndpoint(options -> options.receiveDepth(RECEIVES));
        own = side.own(side.zone().allocate(RING_OFFSET + RING_SIZE, RawRingWriter.privileges(side)));
        outgoing = side.own(side.zone().allocate(RING_OFFSET + RING_SIZE));
        for (int i = 0; i < RECEIVES; i++) {
            endpoint.postReceive(own, 512 + 32L * i, 32, i);
        }
        byte[] hello = ByteBuffer.allocate(38)
                .put("jchn".getBytes(UTF_8))
                .put((byte) 1)
                .put((byte) (mapped ? 2 : 0))
                .putInt(RING_SIZE)
                .putInt(10_000)
                .putLong(42)
                .put(own.remote().toTriplet())
                .array();
        endpoint.connect(server.adapter().address(), port, TIMEOUT, hello);
        byte[] answer = side.expect(EventType.ESTABLISHED).privateData();
        assertEquals(new String(answer, 0, 4, UTF_8) + answer[4], "jchn1");
        listeners = RemoteRegion.fromTriplet(Arrays.copyOfRange(answer, 22, 38));
        staged = new RawRingWriter(endpoint, listeners, true);
        if (mapped) {
            control(1, 1, 0, 0);
        }
    }

    /** Adds a record whose header may say another length than its payload has. */
    RawChannelPeer record(int type, int length, ByteBuffer payload) {
        int position = records.position();
        records.putLong((long) type << 60 | (long) length << 32 | position | 1);
        if (payload.remaining() >= 128) {
            records.position((position + 64) & -64);
        }
        records.put(payload.duplicate());
        records.position((records.position() + 7) & -8);
        return this;
    }

    RawChannelPeer record(int type, ByteBuffer payload) {
        return record(type, payload.remaining(), payload);
    }

    RawChannelPeer mark(int type) {
        return record(type, ByteBuffer.allocate(0));
    }

    RawChannelPeer begin(long length) {
        return record(
                BEGIN, ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(0, length));
    }

    /** Sends the records that have been added since the last call. */
    void flush() {
        int length = records.position() - written;
        outgoing.put(RING_OFFSET + written, records.array(), written, length);
        int at = RING_OFFSET + written;
        written += length;
        if (mapped) {
            // The first header goes last, since it is what the reader waits for.
            endpoint.postRdmaWrite(outgoing, at + 8, length - 8, listeners, at + 8, 0, CompletionFlags.SUPPRESS);
            endpoint.postRdmaWrite(outgoing, at, 8, listeners, at, 0, CompletionFlags.SUPPRESS);
            endpoint.postSend(outgoing, 0, 0, 0, CompletionFlags.SUPPRESS);
        } else {
            staged.write(outgoing, at, length, at, 0);
        }
    }

    /** Overwrites the start of the listener's region, and tells its library to look. */
    void scribble(ByteBuffer bytes) {
        outgoing.put(0, bytes, 0, bytes.remaining());
        staged.write(outgoing, 0, bytes.remaining(), 0, bytes.getInt(0));
    }

    void giveCredit(long position) {
        if (mapped) {
            outgoing.putLong(128, position);
            endpoint.postRdmaWrite(outgoing, 128, 8, listeners, 128, 0, CompletionFlags.SUPPRESS);
        } else {
            staged.write(outgoing, 0, 0, RING_OFFSET, (int) (position / 8));
        }
    }

    void control(int type, int value, long exposure, long offset) {
        int at = 32 * type;
        outgoing.view(at, 24)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(type)
                .putInt(value)
                .putLong(exposure)
                .putLong(offset);
        endpoint.postSend(outgoing, at, 24, 0, CompletionFlags.SUPPRESS);
    }

    /** Returns the start of this side's ring, once a word of it is what the caller expects. */
    ByteBuffer awaitRing(int index, long word) {
        until("the word has arrived", () -> own.getLongAcquire(RING_OFFSET + index) == word);
        return own.view(RING_OFFSET, RING_SIZE).order(ByteOrder.LITTLE_ENDIAN);
    }

    void disconnect() {
        endpoint.disconnectGracefully(TIMEOUT);
        awaitEnd();
    }

    void awaitEnd() {
        until(
                "the connection has ended",
                () -> side.events()
                        .poll()
                        .filter(event -> event.type().isTerminal())
                        .isPresent());
    }
}
