package org.jdapl.channel;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.channel.connection.Connection;
import org.jdapl.internal.channel.ring.RecordWriter;
import org.jdapl.internal.channel.wait.WaitCondition;
import org.jdapl.internal.common.os.NotInlined;

/**
 * A two-way connection that carries whole messages, reliably and in order. A message has from 0 to {@link #maxMessageSize}
 * bytes. A sender that is ahead of its receiver finds no room, so nothing grows without bound.
 *
 * <p>Any threads may use a channel, and the messages of one thread keep their order. One sender and one receiver at a time is
 * the fastest case. A send takes the bytes from a buffer's position to its limit, and <b>does not move the position</b>.
 *
 * <p>A timeout is an ordinary result, and one of zero does not wait. Once the connection has ended, calls throw
 * {@link PeerClosedException} or {@link PeerLostException}, and a receive does so only after the last message. After this
 * side's close they throw {@link java.nio.channels.ClosedChannelException}.
 *
 * <p>Futures complete on one thread of the network, which also runs their callbacks. A callback must not wait for another
 * future of the same network. The calls that return a future, and {@code expose}, refuse a buffer of a confined {@code Arena},
 * because threads of the network copy its bytes.
 */
public final class MessageChannel extends Selectable {
    /** What a receive into a buffer returns after its timeout. The end of a channel is always an exception. */
    public static final int TIMED_OUT = MessageReceiver.NONE;

    private final ConnectionSource source;
    private final SendSide sending;
    private final ReceiveSide receiving;
    private final RemoteAccess remote;

    /** This copy saves each send a load, on which all its stores depend. A writer that is out of date takes nothing. */
    private volatile RecordWriter lastWriter;

    MessageChannel(Network network, ConnectionSource source, MessageReceiver first) {
        super(network);
        this.source = source;
        sending = new SendSide(network.context(), network.spinNanos(), source);
        receiving = new ReceiveSide(network.context(), network.spinNanos(), source, first);
        remote = new RemoteAccess(source);
        lastWriter = sending.writer();
        source.start(new Signals(receiving, sending), sending.queue()::retryNow);
    }

    /**
     * Sends a message, and waits for room if it must. The buffer is the caller's again on return.
     *
     * @return false if the timeout has passed, in which case the peer gets nothing of the message
     * @throws IllegalArgumentException if the message is longer than {@link #maxMessageSize}
     */
    public boolean send(ByteBuffer message, Duration timeout) throws IOException, InterruptedException {
        return sending.send(message, timeout);
    }

    /** Sends an array as one message. */
    public boolean send(byte[] message, Duration timeout) throws IOException, InterruptedException {
        return sending.send(ByteBuffer.wrap(message), timeout);
    }

    /** Sends a part of an array as one message. */
    public boolean send(byte[] array, int offset, int length, Duration timeout)
            throws IOException, InterruptedException {
        return sending.send(ByteBuffer.wrap(array, offset, length), timeout);
    }

    /**
     * Sends a message if there is room for it now. This never waits, and allocates nothing.
     *
     * @throws IllegalArgumentException if the message is longer than {@link #maxTrySendSize}
     */
    public boolean trySend(ByteBuffer message) throws IOException {
        return sending.trySendOn(lastWriter, message) || SlowPaths.trySend(this, message);
    }

    /** Sends an array as one message, if there is room for it now. */
    public boolean trySend(byte[] message) throws IOException {
        return sending.trySend(message, 0, message.length);
    }

    /** Sends a part of an array as one message, if there is room for it now. */
    public boolean trySend(byte[] array, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, array.length);
        return sending.trySend(array, offset, length);
    }

    /**
     * Gives a claim the room for one message, if there is room now. This never waits, and allocates nothing.
     *
     * @param length at most {@link #maxTrySendSize}
     */
    public boolean tryClaim(int length, Claim claim) throws IOException {
        if (length < 0) {
            throw new IllegalArgumentException("a message cannot have " + length + " bytes");
        }
        claim.requireFree();
        return sending.tryClaim(length, claim);
    }

    /**
     * Sends a message as soon as there is room. The bytes are not copied until then, so leave them alone until the future has
     * completed. Later sends of any kind go behind this one. If a cancel or a timeout ends the future, the peer gets nothing.
     *
     * @throws IllegalStateException if 65,536 sends are already waiting
     */
    public CompletableFuture<Void> sendAsync(ByteBuffer message) {
        return sending.sendAsync(message);
    }

    /** Waits for the next message, and returns a copy in a heap buffer of just its size. Empty after the timeout. */
    public Optional<ByteBuffer> receive(Duration timeout) throws IOException, InterruptedException {
        return Optional.ofNullable(receiving.receive(timeout));
    }

    /**
     * Waits for the next message, copies it to a buffer's position, and moves the position past it. This is the fastest way to
     * receive long messages. Bytes beyond the new position may have been changed.
     *
     * @return the length of the message, or {@link #TIMED_OUT}
     * @throws IllegalArgumentException if the buffer has too little room. The message then stays in the channel
     */
    public int receive(ByteBuffer target, Duration timeout) throws IOException, InterruptedException {
        if (target.isReadOnly()) {
            throw new ReadOnlyBufferException();
        }
        return receiving.receive(target, timeout);
    }

    /** Receives into the start of an array, as {@link #receive(ByteBuffer, Duration)} does into a buffer. */
    public int receive(byte[] target, Duration timeout) throws IOException, InterruptedException {
        return receiving.receive(ByteBuffer.wrap(target), timeout);
    }

    /**
     * Shows a handler the messages that have arrived. This never waits. It allocates nothing, except a buffer in which to
     * assemble messages that are longer than {@link #maxTrySendSize}. If the handler throws, its message counts as received,
     * and the exception reaches the caller.
     *
     * @param limit the most messages to take; at least 1
     * @return how many were taken
     */
    public int poll(MessageHandler handler, int limit) throws IOException {
        if (limit < 1) {
            throw new IllegalArgumentException("the limit of a poll is " + limit + ", but must be at least 1");
        }
        return receiving.poll(Objects.requireNonNull(handler, "handler"), limit);
    }

    /**
     * Receives a copy of a message when one comes. Futures get messages in the order of their calls. If a cancel or a timeout
     * ends this very future, it takes no message.
     *
     * @throws IllegalStateException if 65,536 receives are already waiting
     */
    public CompletableFuture<ByteBuffer> receiveAsync() {
        return receiving.receiveAsync();
    }

    /** Lets the peer read the remaining bytes of a buffer. */
    public Exposed expose(ByteBuffer buffer) throws IOException {
        return expose(buffer, Access.READ);
    }

    /** Lets the peer read, and perhaps write, the remaining bytes of any buffer, until the result or the connection is closed. */
    public Exposed expose(ByteBuffer buffer, Access access) throws IOException {
        return remote.expose(buffer, access);
    }

    /** Lets the peer read a file. */
    public Exposed expose(Path file) throws IOException {
        return expose(file, Access.READ);
    }

    /** Lets the peer read, and perhaps write, a file at its present length. Do not truncate the file while it is exposed. */
    public Exposed expose(Path file, Access access) throws IOException {
        return remote.expose(file, access);
    }

    /**
     * Exposes new, zeroed memory, which {@link Exposed#buffer} shows. On every entry, the peer reaches such memory with no
     * work on this side.
     *
     * @param length at least 1
     */
    public Exposed exposeNew(int length, Access access) throws IOException {
        return remote.allocate(length, access);
    }

    /**
     * Fills the remaining bytes of any buffer from an offset of what the peer has exposed. The buffer's position does not move.
     * Reads and writes take effect in the order of their calls, and any number may be waiting. If the peer has withdrawn the
     * memory, the future fails with a {@link ChannelException}, and the channel goes on. After a cancel or a
     * timeout of the future, the buffer is not touched again, but a part of the bytes may have been moved.
     *
     * @throws IndexOutOfBoundsException if the range is not inside the exposed memory
     */
    public CompletableFuture<Void> read(MemoryHandle handle, long offset, ByteBuffer target) {
        return remote.transfer(true, handle, offset, target);
    }

    /**
     * Writes the remaining bytes of any buffer to an offset of what the peer has exposed, as {@link #read} reads them. They
     * are there once the future has completed, so send a message that speaks of them only then.
     */
    public CompletableFuture<Void> write(MemoryHandle handle, long offset, ByteBuffer source) {
        return remote.transfer(false, handle, offset, source);
    }

    /** Returns the longest message, which is the lower of the two sides' limits. */
    public int maxMessageSize() {
        return source.newest().maxMessageSize();
    }

    /** Returns the longest message of {@link #trySend} and {@link #tryClaim}: a quarter of the ring, so 256 KiB by default. */
    public int maxTrySendSize() {
        return source.newest().writer().maxWhole();
    }

    /** Returns the address of the peer's adapter. */
    public IaAddress remoteAddress() {
        return source.newest().peer();
    }

    /**
     * Closes the channel once all that was sent lies in the peer's memory, where the peer can read it later. Asynchronous
     * sends, reads and writes first get the time of {@link NetworkOptions#linger} to finish, and then fail. Messages that this
     * side has not received are dropped. A second close does nothing.
     *
     * @throws ChannelException if messages that had been sent did not reach the peer in that time, or may have been lost with
     *     a connection whose end no call has reported. The channel is closed all the same
     */
    @Override
    public void close() throws IOException {
        closeGracefully();
    }

    /**
     * Closes the channel at once, and ends a {@link #close} that is waiting. The peer gets a {@link PeerLostException}, and may
     * miss the last messages.
     */
    public void abort() {
        closeAbruptly();
    }

    @Override
    public String toString() {
        return "message channel with " + source.newest().peerName();
    }

    @Override
    WaitCondition readable() {
        return receiving;
    }

    @Override
    WaitCondition writable() {
        return sending;
    }

    @Override
    void beginClose(long deadline) {
        receiving.close();
        Connection newest = source.newest();
        newest.await(sending.queue().emptied(), deadline);
        newest.awaitTransfers(deadline);
        stopCalls().forEach(Connection::beginClose);
    }

    @Override
    void finishClose(long deadline) throws IOException {
        try {
            for (Connection connection : source.close()) {
                network.requireDelivery(connection, deadline);
            }
            source.requireNoSilentLoss();
        } finally {
            free();
        }
    }

    @Override
    void free() {
        try {
            stopCalls().forEach(Connection::abort);
        } finally {
            sending.signal();
            network.forget(this);
        }
    }

    private List<Connection> stopCalls() {
        List<Connection> connections = source.close();
        sending.queue().close();
        receiving.close();
        return connections;
    }

    /** See {@link NotInlined}. */
    @SuppressWarnings("serial")
    private static final class SlowPaths extends NotInlined {
        static boolean trySend(MessageChannel channel, ByteBuffer message) throws IOException {
            if (channel.lastWriter != channel.sending.writer()) {
                channel.lastWriter = channel.sending.writer();
            }
            return channel.sending.trySend(message);
        }
    }
}
