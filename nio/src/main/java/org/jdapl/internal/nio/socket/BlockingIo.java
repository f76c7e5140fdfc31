package org.jdapl.internal.nio.socket;

import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import org.jdapl.internal.channel.ring.BufferArrays;
import org.jdapl.internal.nio.select.BlockingLock;
import org.jdapl.internal.nio.stream.MovableStream;

/** The blocking reads and writes of a stream. The caller holds the channel's lock for the direction. */
final class BlockingIo {
    /** The JDK copies all that a heap buffer has left at each attempt, however little TCP takes. */
    private static final int LONGEST_ATTEMPT = 256 << 10;

    final BlockingLock blockingLock;
    final BlockingCall reading;
    final BlockingCall writing;
    private final MovableStream stream;

    /** Whether the last read has left nothing behind, so that a wait is more likely needed than not. */
    private boolean drained;

    BlockingIo(SocketContext context, NioSocketChannel channel) {
        stream = channel.stream();
        blockingLock = new BlockingLock(channel);
        reading = new BlockingCall(context, channel, blockingLock, stream::isInputShut);
        writing = new BlockingCall(context, channel, blockingLock, stream::isOutputShut);
    }

    /** Must follow a close, and may follow a change of the mode. */
    void release() throws IOException {
        try {
            reading.release();
        } finally {
            writing.release();
        }
    }

    int read(ByteBuffer target, long timeoutNanos) throws IOException {
        reading.begin(timeoutNanos);
        boolean waitsFirst = drained && timeoutNanos == BlockingCall.UNTIMED && target.hasRemaining();
        drained = false;
        int count = waitsFirst ? 0 : stream.read(target);
        while (count == 0 && target.hasRemaining()) {
            reading.await(OP_READ, "Read");
            count = stream.read(target);
        }
        drained = count > 0 && target.hasRemaining();
        return count;
    }

    long read(ByteBuffer[] targets, int first, int length) throws IOException {
        reading.begin(BlockingCall.UNTIMED);
        long count = stream.read(targets, first, length);
        while (count == 0 && BufferArrays.remaining(targets, first, length) > 0) {
            reading.await(OP_READ, "Read");
            count = stream.read(targets, first, length);
        }
        return count;
    }

    /** Writes all the bytes. As on TCP, a failure after the first byte gives a short count, and the next call meets it again. */
    int write(ByteBuffer source) throws IOException {
        writing.begin(BlockingCall.UNTIMED);
        int start = source.position();
        try {
            writeAll(source);
        } catch (IOException e) {
            throwUnlessPartial(e, source.position() - start);
        }
        return source.position() - start;
    }

    long write(ByteBuffer[] sources, int first, int length) throws IOException {
        writing.begin(BlockingCall.UNTIMED);
        long wanted = BufferArrays.remaining(sources, first, length);
        try {
            for (long left = wanted - stream.write(sources, first, length); left > 0; ) {
                writing.await(OP_WRITE, "Write");
                left -= writeSome(sources, first, length);
            }
        } catch (IOException e) {
            throwUnlessPartial(e, wanted - BufferArrays.remaining(sources, first, length));
        }
        return wanted - BufferArrays.remaining(sources, first, length);
    }

    private void writeAll(ByteBuffer source) throws IOException {
        do {
            if (attempt(source) == 0 && source.hasRemaining()) {
                writing.await(OP_WRITE, "Write");
            }
        } while (source.hasRemaining());
    }

    private long writeSome(ByteBuffer[] sources, int first, int length) throws IOException {
        int next = first;
        while (!sources[next].hasRemaining()) {
            next++;
        }
        return sources[next].remaining() >= LONGEST_ATTEMPT
                ? attempt(sources[next])
                : stream.write(sources, next, first + length - next);
    }

    private int attempt(ByteBuffer source) throws IOException {
        int limit = source.limit();
        if (source.remaining() <= LONGEST_ATTEMPT || source.isDirect()) {
            return stream.write(source);
        }
        try {
            return stream.write(source.limit(source.position() + LONGEST_ATTEMPT));
        } finally {
            source.limit(limit);
        }
    }

    private static void throwUnlessPartial(IOException failure, long written) throws IOException {
        if (written == 0 || failure instanceof ClosedByInterruptException) {
            throw failure;
        }
    }
}
