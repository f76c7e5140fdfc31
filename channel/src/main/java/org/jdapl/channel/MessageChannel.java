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
 * A two-way connection that carries whole messages, reliably and in order. A message has from 0 to
 * {@link #maxMessageSize} bytes. Each direction has a <em>ring</em>: a circular buffer of
 * {@link NetworkOptions#ringSize} bytes for the data that the receiver has not read yet. When the ring is full, a send
 * finds no room, and waits or returns false. So a slow receiver slows its sender down, and no queue grows without
 * bound.
 *
 * <p>A channel is thread-safe, and the messages of one thread keep their order. It is fastest with one sending thread
 * and one receiving thread at a time. A send takes the bytes from a buffer's position to its limit, and <b>does not
 * move the position</b>.
 *
 * <p>A call that times out does not throw, so check its result. With a timeout of zero, a call does not wait. Once the
 * connection has ended, calls throw {@link PeerClosedException} or {@link PeerLostException}, but receives first return
 * the messages that had arrived. After this side has closed the channel, calls throw
 * {@link java.nio.channels.ClosedChannelException}.
 *
 * <p>All futures of a {@link Network} complete on one of its threads, which also runs their callbacks. So a callback
 * must not wait for another future of the same network. The methods that return a future, and {@code expose}, reject a
 * buffer of a confined {@code Arena}, because the network's threads must be able to copy its bytes.
 */
public final class MessageChannel extends Selectable {
    /**
     * The result of a receive into a buffer or an array that has timed out. This value never means that the channel has
     * ended, which is always reported by an exception.
     */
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
     * Sends a message, and waits for room in the ring if necessary. You may reuse the buffer as soon as the call
     * returns.
     *
     * @return true if the message was sent, or false if the timeout passed first. The peer then receives no part of the
     *     message
     * @throws IllegalArgumentException if the message is longer than {@link #maxMessageSize}
     */
    public boolean send(ByteBuffer message, Duration timeout) throws IOException, InterruptedException {
        return sending.send(message, timeout);
    }

    /** Like {@link #send(ByteBuffer, Duration)}, but sends an array. */
    public boolean send(byte[] message, Duration timeout) throws IOException, InterruptedException {
        return sending.send(ByteBuffer.wrap(message), timeout);
    }

    /** Like {@link #send(ByteBuffer, Duration)}, but sends a part of an array. */
    public boolean send(byte[] array, int offset, int length, Duration timeout)
            throws IOException, InterruptedException {
        return sending.send(ByteBuffer.wrap(array, offset, length), timeout);
    }

    /**
     * Sends a message if there is room for it now, and returns whether it was sent. The call never waits, and allocates
     * nothing.
     *
     * @throws IllegalArgumentException if the message is longer than {@link #maxTrySendSize}
     */
    public boolean trySend(ByteBuffer message) throws IOException {
        return sending.trySendOn(lastWriter, message) || SlowPaths.trySend(this, message);
    }

    /** Like {@link #trySend(ByteBuffer)}, but sends an array. */
    public boolean trySend(byte[] message) throws IOException {
        return sending.trySend(message, 0, message.length);
    }

    /** Like {@link #trySend(ByteBuffer)}, but sends a part of an array. */
    public boolean trySend(byte[] array, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, array.length);
        return sending.trySend(array, offset, length);
    }

    /**
     * Reserves space for one message if there is room now, and returns whether it did. Write the message through the
     * {@link Claim}, and send it with {@link Claim#commit}. The call never waits, and allocates nothing.
     *
     * @param length the length of the message in bytes, at most {@link #maxTrySendSize}
     */
    public boolean tryClaim(int length, Claim claim) throws IOException {
        if (length < 0) {
            throw new IllegalArgumentException("the length of a claim is " + length + ", but cannot be negative");
        }
        claim.requireFree();
        return sending.tryClaim(length, claim);
    }

    /**
     * Sends a message as soon as there is room. The bytes are not copied until then, so do not modify them until the
     * future has completed. Later sends of any kind are ordered after this one. If the future is cancelled or times
     * out, as by {@link CompletableFuture#orTimeout}, the peer receives no part of the message.
     *
     * @throws IllegalStateException if 65,536 sends are already waiting
     */
    public CompletableFuture<Void> sendAsync(ByteBuffer message) {
        return sending.sendAsync(message);
    }

    /**
     * Waits for the next message, and returns a copy in a new heap buffer of exactly the message's size. Returns empty
     * if the timeout passes first.
     */
    public Optional<ByteBuffer> receive(Duration timeout) throws IOException, InterruptedException {
        return Optional.ofNullable(receiving.receive(timeout));
    }

    /**
     * Waits for the next message, copies it into a buffer at the buffer's position, and moves the position past the
     * message. This is the fastest way to receive long messages. The call may also overwrite bytes beyond the new
     * position.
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

    /** Like {@link #receive(ByteBuffer, Duration)}, but copies the message to the start of an array. */
    public int receive(byte[] target, Duration timeout) throws IOException, InterruptedException {
        return receiving.receive(ByteBuffer.wrap(target), timeout);
    }

    /**
     * Calls a handler for each message that has arrived, up to a limit. The call never waits. It allocates nothing,
     * except a buffer in which to assemble messages that are longer than {@link #maxTrySendSize}. If the handler
     * throws, the message that it was handling counts as received, and the exception propagates to the caller.
     *
     * @param limit the most messages to handle; at least 1
     * @return how many messages were handled
     */
    public int poll(MessageHandler handler, int limit) throws IOException {
        if (limit < 1) {
            throw new IllegalArgumentException("the limit of a poll is " + limit + ", but must be at least 1");
        }
        return receiving.poll(Objects.requireNonNull(handler, "handler"), limit);
    }

    /**
     * Returns a future that completes with a copy of the next message. Futures get messages in the order of the calls
     * that returned them. If the returned future is cancelled or times out, it consumes no message. Cancelling a
     * dependent future, such as one from {@code thenApply}, does not stop the receive.
     *
     * @throws IllegalStateException if 65,536 receives are already waiting
     */
    public CompletableFuture<ByteBuffer> receiveAsync() {
        return receiving.receiveAsync();
    }

    /** Lets the peer read the remaining bytes of a buffer. See {@link #expose(ByteBuffer, Access)}. */
    public Exposed expose(ByteBuffer buffer) throws IOException {
        return expose(buffer, Access.READ);
    }

    /**
     * Lets the peer read, or read and write, the remaining bytes of a heap or direct buffer. Send the peer the
     * {@linkplain Exposed#handle handle} of the result. The peer's access ends when the result is closed or the
     * connection ends.
     */
    public Exposed expose(ByteBuffer buffer, Access access) throws IOException {
        return remote.expose(buffer, access);
    }

    /** Lets the peer read a file. See {@link #expose(Path, Access)}. */
    public Exposed expose(Path file) throws IOException {
        return expose(file, Access.READ);
    }

    /**
     * Lets the peer read, or read and write, a file up to its current length. Do not truncate the file while it is
     * exposed, because a transfer could then break the channel.
     */
    public Exposed expose(Path file, Access access) throws IOException {
        return remote.expose(file, access);
    }

    /**
     * Allocates zeroed memory and exposes it to the peer. Use {@link Exposed#buffer} to access the memory on this side.
     * This is the fastest kind of exposure: on every entry of {@code dat.conf}, the peer reaches the memory with no
     * work on this side.
     *
     * @param length the size in bytes, at least 1
     */
    public Exposed exposeNew(int length, Access access) throws IOException {
        return remote.allocate(length, access);
    }

    /**
     * Reads from memory that the peer has {@linkplain Exposed exposed}. The read starts at an offset into that memory,
     * and fills the remaining bytes of a heap or direct buffer. The buffer's position does not move.
     *
     * <p>Reads and writes take effect in the order of their calls, and any number may be pending. If the peer has
     * withdrawn the memory, the future fails with a {@link ChannelException}, and the channel stays usable. Once the
     * future has been cancelled or has timed out, jdapl does not touch the buffer again, but some of the bytes may have
     * been transferred.
     *
     * @throws IndexOutOfBoundsException if the range is not inside the exposed memory
     */
    public CompletableFuture<Void> read(MemoryHandle handle, long offset, ByteBuffer target) {
        return remote.transfer(true, handle, offset, target);
    }

    /**
     * Writes the remaining bytes of a heap or direct buffer to memory that the peer has exposed, starting at an offset
     * into that memory. The rules of {@link #read} apply. The bytes are in the peer's memory once the future has
     * completed, so wait for the future before you send a message that tells the peer to use them.
     */
    public CompletableFuture<Void> write(MemoryHandle handle, long offset, ByteBuffer source) {
        return remote.transfer(false, handle, offset, source);
    }

    /**
     * Returns the length of the longest message in bytes: the lower {@link NetworkOptions#maxMessageSize} of the two
     * sides.
     */
    public int maxMessageSize() {
        return source.newest().maxMessageSize();
    }

    /**
     * Returns the length of the longest message that {@link #trySend} and {@link #tryClaim} accept. It is a quarter of
     * the ring size, so 256 KiB by default.
     */
    public int maxTrySendSize() {
        return source.newest().writer().maxWhole();
    }

    /** Returns the address of the peer's {@linkplain Network#adapter adapter}. */
    public IaAddress remoteAddress() {
        return source.newest().peer();
    }

    /**
     * Waits until all sent messages have reached the peer's memory, and closes the channel. The peer can still receive
     * those messages afterwards. Pending asynchronous sends, reads and writes first get up to
     * {@link NetworkOptions#linger} to finish, and fail if they do not. Messages that this side has not received are
     * dropped. A second close does nothing.
     *
     * @throws ChannelException if sent messages did not reach the peer within the linger time. Also if the connection
     *     was lost before the peer confirmed the last messages, and no earlier call has reported that loss. The channel
     *     is closed in either case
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
