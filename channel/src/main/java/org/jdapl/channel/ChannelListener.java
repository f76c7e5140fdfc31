package org.jdapl.channel;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jdapl.internal.channel.connection.Acceptor;
import org.jdapl.internal.channel.connection.Connection;

/** Accepts the message channels that clients {@linkplain Network#connect(String, Duration) connect} to a port. */
public final class ChannelListener extends PortListener {
    ChannelListener(Network network, Acceptor acceptor) {
        super(network, acceptor);
    }

    /**
     * Waits for a client to connect, and returns the channel to that client. Returns empty if the timeout passes first.
     * With a timeout of zero, the call does not wait.
     */
    public Optional<MessageChannel> accept(Duration timeout) throws IOException, InterruptedException {
        Optional<Connection> connection = next(timeout);
        return connection.isEmpty() ? Optional.empty() : Optional.of(network.channelOn(connection.get()));
    }
}
