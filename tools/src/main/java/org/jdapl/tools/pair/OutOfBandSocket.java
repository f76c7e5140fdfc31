package org.jdapl.tools.pair;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import org.jdapl.tools.cli.CommandException;

/**
 * The TCP connection that carries the address record. C's programs and ours keep the socket open until they exit. Its
 * end therefore reveals a dead peer where DAT cannot: before the DAT connection exists, and on providers that do not
 * detect a peer's death.
 */
final class OutOfBandSocket implements AutoCloseable {
    /** How long a client retries while the server, or the server's service point, does not exist yet. */
    static final Duration RETRY_TIMEOUT = Duration.ofSeconds(10);

    static final long RETRY_MILLIS = 50;

    private static final int READ_TIMEOUT_MILLIS = 30_000;
    private static final long CHECK_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** A peer that exits normally may close the socket before its last DAT event has arrived here. */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final SocketChannel channel;
    private final ByteBuffer discarded = ByteBuffer.allocateDirect(AddressRecord.BYTES);
    private long checkedAt = System.nanoTime();
    private boolean ended;

    private OutOfBandSocket(SocketChannel channel) {
        this.channel = channel;
    }

    /** Listens, reports the port, and accepts one client. */
    static OutOfBandSocket accept(InetSocketAddress address, IntConsumer listening) {
        try (ServerSocketChannel listener = ServerSocketChannel.open()) {
            listener.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(address, 1);
            listening.accept(listener.socket().getLocalPort());
            return new OutOfBandSocket(listener.accept());
        } catch (IOException e) {
            throw new CommandException("cannot listen on TCP port " + address.getPort() + " (--port sets another)", e);
        }
    }

    static OutOfBandSocket connect(String host, int port) throws InterruptedException {
        InetSocketAddress server = new InetSocketAddress(host, port);
        if (server.isUnresolved()) {
            throw new CommandException("the host '" + host + "' is unknown");
        }
        long start = System.nanoTime();
        while (true) {
            try {
                // A failed connect closes the channel, so each attempt opens a new channel.
                return new OutOfBandSocket(SocketChannel.open(server));
            } catch (IOException e) {
                if (!(e instanceof ConnectException) || System.nanoTime() - start > RETRY_TIMEOUT.toNanos()) {
                    throw new CommandException("found no server on " + host + ", TCP port " + port, e);
                }
            }
            Thread.sleep(RETRY_MILLIS);
        }
    }

    void send(AddressRecord record) {
        try {
            // The record goes in one write, because C reads only once.
            channel.write(ByteBuffer.wrap(record.encode()));
        } catch (IOException e) {
            throw new CommandException("cannot send the address record", e);
        }
    }

    AddressRecord receive() {
        try {
            channel.socket().setSoTimeout(READ_TIMEOUT_MILLIS);
            byte[] bytes = channel.socket().getInputStream().readNBytes(AddressRecord.BYTES);
            if (bytes.length < AddressRecord.BYTES) {
                throw new CommandException("the peer hung up after " + bytes.length + " of the " + AddressRecord.BYTES
                        + " bytes of its address record");
            }
            return AddressRecord.decode(bytes);
        } catch (IOException e) {
            throw new CommandException("cannot read the peer's address record", e);
        }
    }

    /**
     * Fails once the peer has been gone for the grace period. The call is cheap enough for a polling loop. It discards
     * input, so no record can be received afterwards.
     */
    void requirePeer() {
        long now = System.nanoTime();
        if (ended) {
            if (now - checkedAt > GRACE_NANOS) {
                throw new CommandException("the peer has exited");
            }
        } else if (now - checkedAt > CHECK_INTERVAL_NANOS) {
            checkedAt = now;
            ended = atEnd();
        }
    }

    void awaitEnd() throws InterruptedException {
        while (!atEnd()) {
            Thread.sleep(RETRY_MILLIS);
        }
    }

    private boolean atEnd() {
        try {
            channel.configureBlocking(false);
            return channel.read(discarded.clear()) < 0;
        } catch (IOException reset) {
            return true;
        }
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw new CommandException("cannot close the address record's socket", e);
        }
    }
}
