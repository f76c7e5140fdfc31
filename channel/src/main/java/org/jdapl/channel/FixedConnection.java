package org.jdapl.channel;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jdapl.internal.channel.connection.Connection;
import org.jdapl.internal.channel.endpoint.Failure;
import org.jspecify.annotations.Nullable;

/** The source of a channel that ends with its one connection. */
final class FixedConnection implements ConnectionSource {
    private final Connection connection;
    private volatile boolean closed;

    FixedConnection(Connection connection) {
        this.connection = connection;
    }

    @Override
    public void start(Connection.Listener channel) {
        connection.setListener(channel);
    }

    @Override
    public Connection newest() {
        return connection;
    }

    @Override
    public Connection nextForSending(Thread caller) throws IOException {
        throw exceptionFor(connection.failure());
    }

    @Override
    public MessageReceiver nextForReceiving(MessageReceiver finished, Thread caller) throws IOException {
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

    private IOException exceptionFor(@Nullable Failure failure) {
        return ChannelException.of(closed ? Failure.CLOSED : Objects.requireNonNullElse(failure, Failure.CLOSED));
    }
}
