package org.jdapl.channel;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jdapl.internal.channel.connection.Acceptor;
import org.jdapl.internal.channel.connection.Connection;

/** Accepts the byte streams that clients {@linkplain Network#connectStream connect} to a port. */
public final class StreamListener extends PortListener {
    StreamListener(Network network, Acceptor acceptor) {
        super(network, acceptor);
    }

    /**
     * Waits for a client to connect, and returns the stream to that client. Returns empty if the timeout passes first.
     * With a timeout of zero, the call does not wait.
     */
    public Optional<ByteStream> accept(Duration timeout) throws IOException, InterruptedException {
        Optional<Connection> connection = next(timeout);
        return connection.isEmpty() ? Optional.empty() : Optional.of(network.streamOn(connection.get()));
    }
}
