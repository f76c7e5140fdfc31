package org.jdapl.channel;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jdapl.internal.channel.connection.Connection;
import org.jdapl.internal.channel.endpoint.Failure;
import org.jspecify.annotations.Nullable;

/** The source of a channel or a stream that ends with its one connection. */
final class FixedConnection implements ConnectionSource {
    private final Connection connection;
    private volatile boolean closed;
    private volatile boolean told;

    FixedConnection(Connection connection) {
        this.connection = connection;
    }

    @Override
    public void start(Connection.Listener channel, Runnable beforeResuming) {
        connection.setListener(channel);
    }

    @Override
    public Connection newest() {
        return connection;
    }

    @Override
    public Connection forSending() throws IOException {
        if (closed || connection.failure() != null) {
            throw exceptionFor(connection.failure());
        }
        return connection;
    }

    @Override
    public MessageReceiver after(MessageReceiver finished) throws IOException {
        throw exceptionFor(finished.outcome());
    }

    @Override
    public boolean hasNewsForSender() {
        return true;
    }

    @Override
    public boolean hasNewsForReceiver() {
        return true;
    }

    @Override
    public List<Connection> close() {
        closed = true;
        return List.of(connection);
    }

    @Override
    public void requireNoSilentLoss() throws PeerLostException {
        if (!told) {
            requireNothingLostWith(connection);
        }
    }

    /** Returns what to throw for the end of the connection, and notes that the application knows of it. */
    IOException exceptionFor(@Nullable Failure failure) {
        told |= !closed;
        return ChannelException.of(closed ? Failure.CLOSED : Objects.requireNonNullElse(failure, Failure.CLOSED));
    }

    static void requireNothingLostWith(Connection connection) throws PeerLostException {
        Failure failure = connection.failure();
        if (failure != null
                && failure.kind() == Failure.Kind.PEER_LOST
                && connection.writer().unconfirmed() > 0) {
            throw new PeerLostException(
                    "the channel is closed, but the last data that it sent may not have arrived: " + failure.reason());
        }
    }
}
