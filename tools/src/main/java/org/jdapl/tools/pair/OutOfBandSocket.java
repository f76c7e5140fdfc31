package org.jdapl.tools.pair;

import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Optional;
import java.util.function.IntConsumer;
import org.jdapl.internal.value.Durations;
import org.jdapl.internal.value.IpAddresses;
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

    private final SocketChannel channel;
    private final Duration timeout;
    final Heartbeat heartbeat;

    private OutOfBandSocket(SocketChannel channel, Duration timeout) throws IOException {
        this.channel = channel;
        this.timeout = timeout;
        channel.configureBlocking(false);
        heartbeat = new Heartbeat(channel, timeout);
    }

    /** Listens, reports the port, and waits for one client, however long that takes. */
    static OutOfBandSocket accept(InetSocketAddress address, Duration timeout, IntConsumer listening) {
        try (ServerSocketChannel listener = ServerSocketChannel.open()) {
            listener.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(address, 1);
            listening.accept(listener.socket().getLocalPort());
            return new OutOfBandSocket(listener.accept(), timeout);
        } catch (IOException e) {
            String advice =
                    e instanceof BindException && address.getPort() != 0 ? " (choose another port with --port)" : "";
            throw new CommandException("cannot listen on TCP port " + address.getPort() + advice, e);
        }
    }

    static OutOfBandSocket connect(String host, int port, Duration timeout) throws InterruptedException {
        long start = System.nanoTime();
        while (true) {
            try {
                InetSocketAddress server = new InetSocketAddress(IpAddresses.resolve(host), port);
                requireUsable(server.getAddress());
                // A failed connect closes the channel, so each attempt opens a new channel.
                SocketChannel channel = SocketChannel.open();
                channel.socket().connect(server, millis(timeout));
                return new OutOfBandSocket(channel, timeout);
            } catch (UnknownHostException e) {
                throw new CommandException("cannot look up the host '" + host + "'", e);
            } catch (IOException e) {
                if (!(e instanceof ConnectException) || System.nanoTime() - start > RETRY_TIMEOUT.toNanos()) {
                    String hint = IpAddresses.parseIpv6(host).isPresent()
                            ? " (with a port, an IPv6 address needs brackets: [::1]:7000)"
                            : "";
                    throw new CommandException("cannot reach a server on " + host + ", TCP port " + port + hint, e);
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
            channel.configureBlocking(true);
            channel.socket().setSoTimeout(millis(timeout));
            byte[] bytes = channel.socket().getInputStream().readNBytes(AddressRecord.BYTES);
            channel.configureBlocking(false);
            if (bytes.length < AddressRecord.BYTES) {
                throw new CommandException("the peer closed the TCP connection after " + bytes.length + " of the "
                        + AddressRecord.BYTES + " bytes of its address record");
            }
            return AddressRecord.decode(bytes)
                    .receivedOver(
                            channel.socket().getLocalAddress(),
                            channel.socket().getInetAddress(),
                            IpAddresses::hasRoute);
        } catch (SocketTimeoutException e) {
            throw new CommandException(
                    "the peer has sent no address record for " + Durations.seconds(timeout) + " (--timeout)");
        } catch (IOException e) {
            throw new CommandException("cannot read the peer's address record", e);
        }
    }

    private static void requireUsable(InetAddress server) {
        Optional<String> why = IpAddresses.whyUnusable(server);
        if (why.isPresent()) {
            throw new CommandException(why.get());
        }
        if (IpAddresses.isLinkLocalIpv6(server) && IpAddresses.scopeOf(server) == 0) {
            String text = IpAddresses.text(server);
            throw new CommandException(text
                    + " is link-local, so it must name this host's interface on that link, as in " + text + "%eth0");
        }
    }

    private static int millis(Duration timeout) {
        return (int) Math.min(timeout.toMillis(), Integer.MAX_VALUE);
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
