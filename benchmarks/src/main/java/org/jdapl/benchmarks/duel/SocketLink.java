package org.jdapl.benchmarks.duel;

import java.io.EOFException;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;

/** NIO over a Unix socket, polled, which is the JDK's fastest way. */
final class SocketLink implements Link {
    private final ByteBuffer own = ByteBuffer.allocateDirect(MAX_BYTES);
    private final boolean leader;
    private final SocketChannel channel;

    SocketLink(Path file, Partner partner) throws IOException {
        leader = partner.leads();
        UnixDomainSocketAddress address = UnixDomainSocketAddress.of(file);
        if (leader) {
            try (ServerSocketChannel listener =
                    ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address)) {
                partner.release();
                channel = listener.accept();
            }
        } else {
            partner.release();
            channel = SocketChannel.open(address);
        }
        channel.configureBlocking(false);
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
            for (int i = 0; i < count; i++) {
                send(size);
            }
            receive(Long.BYTES);
        } else {
            receive((long) size * count);
            send(Long.BYTES);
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
