package org.jdapl.channel;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.channels.ByteChannel;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.GatheringByteChannel;
import java.nio.channels.ScatteringByteChannel;
import java.time.Duration;
import java.util.Objects;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.channel.connection.Connection;
import org.jdapl.internal.channel.connection.StreamReceiver;
import org.jdapl.internal.channel.endpoint.Failure;
import org.jdapl.internal.channel.ring.BufferArrays;
import org.jdapl.internal.channel.ring.RecordWriter;
import org.jdapl.internal.channel.wait.Deadline;
import org.jdapl.internal.channel.wait.WaitCondition;
import org.jdapl.internal.channel.wait.WakeUpRequest;
import org.jdapl.internal.value.Durations;
import org.jspecify.annotations.Nullable;

/**
 * A two-way stream of bytes, like a TCP socket. {@code read} and {@code write} block as they do on a socket, and
 * {@code tryRead} and {@code tryWrite} never block. A read returns -1 only after the peer has called
 * {@link #shutdownOutput} or {@link #close}. If the peer has died, reads return the bytes that had arrived, and then
 * throw {@link PeerLostException}.
 *
 * <p>One thread may read while another writes. If several threads call {@code write}, the bytes of their calls are not
 * interleaved.
 *
 * <p>A blocked call throws {@link SocketTimeoutException} after the {@linkplain #setTimeout timeout}. If its thread is
 * interrupted, the call throws {@link InterruptedIOException} and leaves the interrupt status set. In both cases the
 * stream stays open, and the buffers' positions show how many bytes were transferred.
 */
public final class ByteStream extends Selectable implements ByteChannel, GatheringByteChannel, ScatteringByteChannel {
    private final Connection connection;
    private final FixedConnection ending;
    private final RecordWriter writer;
    private final StreamReceiver receiver;
    private final WaitCondition readable;
    private final WaitCondition writable;
    private volatile long timeoutNanos = Deadline.FOREVER_NANOS;
    private volatile boolean outputShut;

    ByteStream(Network network, Connection connection) {
        super(network);
        this.connection = connection;
        ending = new FixedConnection(connection);
        writer = connection.writer();
        receiver = new StreamReceiver(connection, network.context().progress());
        readable = new WaitCondition(network.context().progress(), network.spinNanos()) {
            @Override
            public boolean isReady() {
                return receiver.isReady() || !isOpen();
            }

            @Override
            protected @Nullable WakeUpRequest wakeUpRequest() {
                return connection.recordRequest();
            }
        };
        writable = new WaitCondition(network.context().progress(), network.spinNanos()) {
            @Override
            public boolean isReady() {
                return writer.isWritable();
            }

            @Override
            protected @Nullable WakeUpRequest wakeUpRequest() {
                return writer.creditRequest();
            }
        };
        connection.setListener(new Signals(readable, writable));
    }

    /**
     * Sets the longest time that one read or write blocks. By default there is no limit.
     *
     * @throws IllegalArgumentException if the timeout is zero or negative
     */
    public void setTimeout(Duration timeout) {
        if (timeout.isZero()) {
            throw new IllegalArgumentException(
                    "a stream's timeout cannot be zero; to avoid waiting, use tryRead and tryWrite");
        }
        timeoutNanos = Deadline.nanosOf(timeout);
    }

    /**
     * Reads into a buffer, and waits for at least one byte unless the buffer is full. Returns the number of bytes read,
     * or -1 at the end of the stream.
     */
    @Override
    public int read(ByteBuffer target) throws IOException {
        int count = tryRead(target);
        return count != 0 || !target.hasRemaining() ? count : (int) readInTurn(new ByteBuffer[] {target}, 0, 1);
    }

    @Override
    public long read(ByteBuffer[] targets) throws IOException {
        return read(targets, 0, targets.length);
    }

    @Override
    public long read(ByteBuffer[] targets, int offset, int length) throws IOException {
        long count = tryRead(targets, offset, length);
        return count != 0 || BufferArrays.remaining(targets, offset, length) == 0
                ? count
                : readInTurn(targets, offset, length);
    }

    /**
     * Reads the bytes that have arrived, without waiting or allocating. Returns the number of bytes read, which may be
     * 0, or -1 at the end of the stream.
     */
    public int tryRead(ByteBuffer target) throws IOException {
        requireOpen();
        requireWritable(target);
        int count = receiver.tryRead(target);
        return count > 0 || !target.hasRemaining() ? count : nothingRead();
    }

    /** Like {@link #tryRead(ByteBuffer)}, but fills several buffers in order. */
    public long tryRead(ByteBuffer[] targets, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, targets.length);
        requireOpen();
        for (int i = offset; i < offset + length; i++) {
            requireWritable(targets[i]);
        }
        long count = receiver.tryRead(targets, offset, length);
        return count > 0 || BufferArrays.remaining(targets, offset, length) == 0 ? count : nothingRead();
    }

    /** Writes all the remaining bytes of a buffer. If the peer is behind with reading, the call waits for room. */
    @Override
    public int write(ByteBuffer source) throws IOException {
        return (int) write(new ByteBuffer[] {source}, 0, 1);
    }

    @Override
    public long write(ByteBuffer[] sources) throws IOException {
        return write(sources, 0, sources.length);
    }

    /** Writes all the remaining bytes of several buffers. Short buffers are combined into one transfer. */
    @Override
    public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
        long deadline = System.nanoTime() + timeoutNanos;
        long count = 0;
        try {
            if (writable.takeTurn(deadline)) {
                try {
                    do {
                        count += tryWrite(sources, offset, length);
                        if (BufferArrays.remaining(sources, offset, length) == 0) {
                            return count;
                        }
                    } while (writable.await(deadline));
                } finally {
                    writable.endTurn();
                }
            }
        } catch (InterruptedException e) {
            throw interrupted(count);
        }
        throw timedOut("the write timed out: the peer has not read enough to make room", count);
    }

    /**
     * Writes as many bytes as there is room for, without waiting or allocating. Returns the number of bytes written,
     * which may be 0.
     */
    public int tryWrite(ByteBuffer source) throws IOException {
        int count = writer.tryAppend(source);
        return count > 0 ? count : nothingWritten();
    }

    /** Like {@link #tryWrite(ByteBuffer)}, but takes the bytes from several buffers in order. */
    public long tryWrite(ByteBuffer[] sources, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, sources.length);
        long count = writer.tryGather(sources, offset, length);
        return count > 0 ? count : nothingWritten();
    }

    /**
     * Ends this side's output. The peer reads all the bytes that have been written, and then -1. The peer can still
     * write.
     */
    public void shutdownOutput() throws IOException {
        requireOpen();
        outputShut = true;
        writer.stop(true);
    }

    /** Returns an input stream that calls the blocking {@code read}. Closing the input stream closes this stream. */
    public InputStream inputStream() {
        return new StreamAdapters.Input(this);
    }

    /**
     * Returns an output stream that calls the blocking {@code write}, and needs no flush. Closing the output stream
     * closes this stream.
     */
    public OutputStream outputStream() {
        return new StreamAdapters.Output(this);
    }

    /** Returns the address of the peer's {@linkplain Network#adapter adapter}. */
    public IaAddress remoteAddress() {
        return connection.peer();
    }

    /**
     * Waits until all written bytes have reached the peer's memory, and closes the stream. Bytes that this side has not
     * read are dropped. A second close does nothing.
     *
     * @throws ChannelException if written bytes did not reach the peer within {@link NetworkOptions#linger}. Also if
     *     the peer was lost before it confirmed the last bytes, and no earlier call has reported that loss. The stream
     *     is closed in either case
     */
    @Override
    public void close() throws IOException {
        closeGracefully();
    }

    /**
     * Closes the stream at once, and ends a {@link #close} that is waiting. The peer gets a {@link PeerLostException},
     * and may miss the last bytes.
     */
    public void abort() {
        closeAbruptly();
    }

    @Override
    public String toString() {
        return "byte stream with " + connection.peerName();
    }

    int available() throws IOException {
        requireOpen();
        return receiver.available();
    }

    @Override
    WaitCondition readable() {
        return readable;
    }

    @Override
    WaitCondition writable() {
        return writable;
    }

    @Override
    void beginClose(long deadline) {
        connection.beginClose();
        readable.signal();
    }

    @Override
    void finishClose(long deadline) throws IOException {
        try {
            network.requireDelivery(connection, deadline);
            ending.requireNoSilentLoss();
        } finally {
            free();
        }
    }

    @Override
    void free() {
        try {
            connection.abort();
        } finally {
            new Signals(readable, writable).ended();
            network.forget(this);
        }
    }

    private long readInTurn(ByteBuffer[] targets, int offset, int length) throws IOException {
        long deadline = System.nanoTime() + timeoutNanos;
        try {
            if (readable.takeTurn(deadline)) {
                try {
                    while (readable.await(deadline)) {
                        long count = tryRead(targets, offset, length);
                        if (count != 0) {
                            return count;
                        }
                    }
                } finally {
                    readable.endTurn();
                }
            }
        } catch (InterruptedException e) {
            throw interrupted(0);
        }
        throw timedOut("the read timed out: no bytes have arrived from the peer", 0);
    }

    private int nothingRead() throws IOException {
        Failure outcome = receiver.outcome();
        if (outcome == null) {
            return 0;
        }
        if (outcome.kind() == Failure.Kind.PEER_CLOSED) {
            return -1;
        }
        throw ending.exceptionFor(outcome);
    }

    private int nothingWritten() throws IOException {
        requireOpen();
        if (outputShut) {
            throw new ClosedChannelException();
        }
        if (writer.isStopped()) {
            throw ending.exceptionFor(connection.failure());
        }
        return 0;
    }

    private void requireOpen() throws ClosedChannelException {
        if (!isOpen()) {
            throw new ClosedChannelException();
        }
    }

    private SocketTimeoutException timedOut(String what, long moved) {
        SocketTimeoutException e =
                new SocketTimeoutException(what + " within " + Durations.seconds(Duration.ofNanos(timeoutNanos)));
        e.bytesTransferred = (int) Math.min(moved, Integer.MAX_VALUE);
        return e;
    }

    private InterruptedIOException interrupted(long moved) {
        Thread.currentThread().interrupt();
        InterruptedIOException e = new InterruptedIOException("interrupted while waiting on the " + this);
        e.bytesTransferred = (int) Math.min(moved, Integer.MAX_VALUE);
        return e;
    }

    private static void requireWritable(ByteBuffer target) {
        if (target.isReadOnly()) {
            throw new ReadOnlyBufferException();
        }
    }
}
