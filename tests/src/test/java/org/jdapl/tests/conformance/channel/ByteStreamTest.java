package org.jdapl.tests.conformance.channel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.jdapl.tests.support.Buffers.bytes;
import static org.jdapl.tests.support.Waiting.QUIET;
import static org.jdapl.tests.support.Waiting.TIMEOUT;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.jdapl.channel.ByteStream;
import org.jdapl.channel.PeerLostException;
import org.jdapl.channel.StreamListener;
import org.jdapl.tests.support.Background;
import org.jdapl.tests.support.Groups;
import org.jdapl.tests.support.TestScale;
import org.testng.annotations.Factory;
import org.testng.annotations.Test;

/** Streams of bytes. */
public final class ByteStreamTest extends ChannelCase {
    private ByteStream client;
    private ByteStream server;

    @Factory(dataProvider = "devices")
    public ByteStreamTest(String entry) {
        super(entry);
    }

    @Test(groups = Groups.SMOKE)
    public void randomWritesAndReadsGiveTheSameBytes() throws Exception {
        connect();
        ByteBuffer all = bytes(TestScale.of(100_000, 5_000_000, 50_000_000), 1);
        Background<Void> writer = Background.call(() -> {
            SplittableRandom random = new SplittableRandom(2);
            for (ByteBuffer left = all.duplicate(); left.hasRemaining(); ) {
                ByteBuffer[] parts = cut(left, random);
                long total =
                        Arrays.stream(parts).mapToLong(ByteBuffer::remaining).sum();
                long tried = random.nextBoolean() ? client.tryWrite(parts[0]) : client.tryWrite(parts, 0, parts.length);
                assertEquals(tried + client.write(parts), total);
            }
            client.shutdownOutput();
            return null;
        });
        SplittableRandom random = new SplittableRandom(3);
        ByteBuffer got = ByteBuffer.allocateDirect(all.capacity() + 1);
        for (long count = 0; count >= 0; ) {
            ByteBuffer[] parts = cut(got.duplicate(), random);
            count = switch (random.nextInt(3)) {
                case 0 -> server.read(parts[0]);
                case 1 -> server.read(parts);
                default -> server.tryRead(parts, 0, parts.length);
            };
            got.position(got.position() + (int) Math.max(0, count));
        }
        writer.result();
        assertSame(got.flip(), all);
    }

    @Test(groups = Groups.SMOKE)
    public void aSideThatHasEndedItsOutputStillReads() throws Exception {
        connect();
        client.outputStream().write(200);
        client.outputStream().write("question".getBytes(UTF_8));
        client.shutdownOutput();
        assertFails(ClosedChannelException.class, () -> client.write(bytes(1, 0)));
        InputStream input = server.inputStream();
        assertEquals(input.read(), 200);
        assertEquals(new String(input.readAllBytes(), UTF_8), "question");
        assertEquals(input.read(), -1);
        Background<Void> answer = Background.call(() -> {
            try (OutputStream output = server.outputStream()) {
                output.write(bytes(5 * RING, 1).array());
            }
            return null;
        });
        assertSame(ByteBuffer.wrap(client.inputStream().readAllBytes()), bytes(5 * RING, 1));
        answer.result();
        assertFails(ClosedChannelException.class, input::read);
    }

    @Test
    public void anAbortIsNeverACleanEnd() throws Exception {
        connect();
        client.write(bytes(10, 1));
        ByteBuffer got = ByteBuffer.allocate(20);
        assertEquals(server.read(got.limit(1)), 1);
        assertEquals(server.inputStream().available(), 9);
        client.abort();
        assertEquals(server.read(got.limit(20)), 9);
        assertFails(PeerLostException.class, () -> server.read(got), "aborted");
        assertFails(PeerLostException.class, () -> server.write(bytes(1, 0)));
    }

    @Test
    public void aTimeoutOrAnInterruptTellsWhatWasMovedAndLeavesTheStreamOpen() throws Exception {
        connect();
        client.setTimeout(QUIET);
        assertFails(SocketTimeoutException.class, () -> client.read(ByteBuffer.allocate(1)));
        ByteBuffer source = bytes(3 * RING, 1);
        int moved = assertFails(SocketTimeoutException.class, () -> client.write(source)).bytesTransferred;
        assertTrue(moved > 0 && moved <= RING && moved == source.position(), moved + " bytes of " + source);
        assertEquals(client.tryWrite(source), 0);
        client.setTimeout(TIMEOUT);
        Background<Boolean> reader = Background.asleepIn(() -> {
            assertFails(InterruptedIOException.class, () -> client.read(ByteBuffer.allocate(1)));
            return Thread.interrupted();
        });
        reader.interrupt();
        assertTrue(reader.result(), "the flag was cleared");
        Background<Integer> rest = Background.call(() -> client.write(source));
        assertSame(ByteBuffer.wrap(server.inputStream().readNBytes(3 * RING)), bytes(3 * RING, 1));
        assertEquals(rest.result(), 3 * RING - moved);
    }

    private void connect() throws IOException, InterruptedException {
        StreamListener listener = network("remote").listenForStreams(0);
        client = network("local").connectStream(listener.address(), TIMEOUT);
        server = listener.accept(TIMEOUT).orElseThrow();
    }

    /** Takes one to four slices, some of them empty, from the front of a buffer. */
    private static ByteBuffer[] cut(ByteBuffer from, SplittableRandom random) {
        ByteBuffer[] parts = new ByteBuffer[1 + random.nextInt(4)];
        for (int i = 0; i < parts.length; i++) {
            int length = Math.min(from.remaining(), random.nextInt(1 << random.nextInt(15)));
            parts[i] = from.slice(from.position(), length);
            from.position(from.position() + length);
        }
        return parts;
    }
}
