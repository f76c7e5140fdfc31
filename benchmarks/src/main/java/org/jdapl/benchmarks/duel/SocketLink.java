package org.jdapl.benchmarks.duel;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;

/** A socket of NIO that is polled, which is the JDK's fastest way. Each message is one write. */
final class SocketLink implements Link {
    private final ByteBuffer own = ByteBuffer.allocateDirect(MAX_BYTES);
    private final boolean leader;
    private final SocketChannel channel;

    private SocketLink(SocketChannel channel, Partner partner) throws IOException {
        this.channel = channel;
        leader = partner.leads();
        channel.configureBlocking(false);
        setNoDelay(true);
    }

    static SocketLink unix(Path file, Partner partner) throws IOException {
        UnixDomainSocketAddress address = UnixDomainSocketAddress.of(file);
        if (!partner.leads()) {
            partner.release();
            return new SocketLink(SocketChannel.open(address), partner);
        }
        try (ServerSocketChannel listener =
                ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address)) {
            partner.release();
            return new SocketLink(listener.accept(), partner);
        }
    }

    static SocketLink loopbackTcp(Partner partner) throws IOException {
        InetAddress host = InetAddress.getLoopbackAddress();
        if (!partner.leads()) {
            return new SocketLink(SocketChannel.open(new InetSocketAddress(host, (int) partner.listen())), partner);
        }
        try (ServerSocketChannel listener = ServerSocketChannel.open().bind(new InetSocketAddress(host, 0))) {
            partner.tell(listener.socket().getLocalPort());
            return new SocketLink(listener.accept(), partner);
        }
    }

    @Override
    public void roundTrips(int size, int count) throws IOException {
        for (int i = 0; i < count; i++) {
            if (leader) {
                send(size);
                receive(size);
            } else {
                receive(size);
                send(size);
            }
        }
    }

    @Override
    public void stream(int size, int count) throws IOException {
        if (leader) {
            // Nagle's algorithm lets TCP join short writes, and turning it off sends the rest at once.
            setNoDelay(false);
            for (int i = 0; i < count; i++) {
                send(size);
            }
            setNoDelay(true);
            receive(Long.BYTES);
        } else {
            receive((long) size * count);
            send(Long.BYTES);
        }
    }

    private void setNoDelay(boolean on) throws IOException {
        if (channel.supportedOptions().contains(StandardSocketOptions.TCP_NODELAY)) {
            channel.setOption(StandardSocketOptions.TCP_NODELAY, on);
        }
    }

    private void send(int size) throws IOException {
        own.clear().limit(size);
        while (own.hasRemaining()) {
            channel.write(own);
        }
    }

    private void receive(long bytes) throws IOException {
        for (long left = bytes; left > 0; ) {
            int read = channel.read(own.clear().limit((int) Math.min(left, MAX_BYTES)));
            if (read < 0) {
                throw new EOFException("the other side has gone");
            }
            left -= read;
        }
    }
}
