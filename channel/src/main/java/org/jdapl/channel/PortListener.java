package org.jdapl.channel;

import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.Optional;
import org.jdapl.internal.channel.connection.Acceptor;
import org.jdapl.internal.channel.connection.Connection;
import org.jdapl.internal.channel.wait.Deadline;
import org.jdapl.internal.channel.wait.WaitCondition;
import org.jspecify.annotations.Nullable;

/**
 * Listens on a port. As with a TCP listener, connections are established in the background, and wait in a backlog until
 * they are accepted. So a client may connect and send before the server has called {@code accept}. For a
 * {@link ChannelSelector}, a listener is readable when a connection is waiting.
 */
public abstract sealed class PortListener extends Selectable permits ChannelListener, StreamListener {
    private final Acceptor acceptor;
    private final ChannelAddress address;

    PortListener(Network network, Acceptor acceptor) {
        super(network);
        this.acceptor = acceptor;
        address = ChannelAddress.of(network.adapter(), acceptor.port());
    }

    /** Returns the port. After {@code listen(0)}, this is the free port that the network chose. */
    public final int port() {
        return address.port();
    }

    /**
     * Returns the address that clients pass to {@code connect}, such as {@code 192.0.2.7:7000}.
     *
     * <p>Some entries of {@code dat.conf} do not use host names or IP addresses. On those, the result holds an address
     * of the RDMA network, which differs each time that an adapter is opened. The server must then pass its address to
     * its clients in some other way.
     */
    public final String address() {
        return address.toString();
    }

    /** Frees the port, and aborts the connections that have not been accepted. Accepted connections stay open. */
    @Override
    public final void close() throws IOException {
        closeGracefully();
    }

    @Override
    public final String toString() {
        return "listener at " + address;
    }

    final Optional<Connection> next(Duration timeout) throws IOException, InterruptedException {
        long deadline = Deadline.after(timeout);
        Connection connection = poll();
        if (connection == null && acceptor.takeTurn(deadline)) {
            try {
                while (connection == null && acceptor.await(deadline)) {
                    connection = poll();
                }
            } finally {
                acceptor.endTurn();
            }
        }
        return Optional.ofNullable(connection);
    }

    @Override
    final WaitCondition readable() {
        return acceptor;
    }

    @Override
    final @Nullable WaitCondition writable() {
        return null;
    }

    /** A listener has nothing to deliver. */
    @Override
    final void beginClose(long deadline) {}

    @Override
    final void finishClose(long deadline) {
        free();
    }

    @Override
    final void free() {
        try {
            acceptor.close();
        } finally {
            network.forget(this);
        }
    }

    private @Nullable Connection poll() throws ClosedChannelException {
        if (acceptor.isClosed()) {
            throw new ClosedChannelException();
        }
        return acceptor.poll();
    }
}
