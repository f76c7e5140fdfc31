package org.jdapl.benchmarks.drivers;

import java.io.EOFException;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;

/** NIO over a Unix socket, polled, which is the JDK's fastest way. The fifth argument is the socket's path. */
public final class UnixSockets extends PingPongTransport {
    private final ByteBuffer own = ByteBuffer.allocateDirect(1 << 20);
    private final SocketChannel channel;

    private UnixSockets(SocketChannel channel) {
        this.channel = channel;
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        UnixDomainSocketAddress address = UnixDomainSocketAddress.of(arguments[4]);
        try (SocketChannel channel = isClient(arguments) ? SocketChannel.open(address) : accept(address)) {
            channel.configureBlocking(false);
            new UnixSockets(channel).run(arguments);
        }
    }

    private static SocketChannel accept(UnixDomainSocketAddress address) throws IOException {
        try (ServerSocketChannel listener =
                ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address)) {
            return listener.accept();
        } finally {
            Files.deleteIfExists(address.getPath());
        }
    }

    @Override
    void send(int size) throws IOException {
        own.clear().limit(size);
        while (own.hasRemaining()) {
            channel.write(own);
        }
    }

    @Override
    int receive(int size, int wanted) throws IOException {
        own.clear().limit(size);
        while (own.hasRemaining()) {
            if (channel.read(own) < 0) {
                throw new EOFException("the peer has gone");
            }
        }
        return 1;
    }
}
