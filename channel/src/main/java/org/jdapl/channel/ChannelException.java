package org.jdapl.channel;

import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import org.jdapl.dat.DatException;
import org.jdapl.internal.channel.endpoint.Failure;

/**
 * Thrown when a call on a network or a channel fails. The subclasses {@link PeerClosedException},
 * {@link PeerLostException} and {@link GapException} mean that a connection has ended. A plain {@code ChannelException}
 * means that only the one call has failed, for example because nothing listens on a port, or because the peer has
 * withdrawn exposed memory.
 */
public class ChannelException extends IOException {
    private static final long serialVersionUID = 1;

    /** Creates an exception whose message says what failed. */
    public ChannelException(String message) {
        super(message);
    }

    /** Creates an exception with a message and a cause. */
    public ChannelException(String message, Throwable cause) {
        super(message, cause);
    }

    static IOException of(Failure failure) {
        return switch (failure.kind()) {
            case CLOSED_HERE -> new ClosedChannelException();
            case PEER_CLOSED -> new PeerClosedException(failure.reason());
            case PEER_LOST -> new PeerLostException(failure.reason());
            case REFUSED, DECLINED -> new ChannelException(failure.reason());
        };
    }

    static ChannelException cannot(String action, DatException cause) {
        return new ChannelException("cannot " + action + ": " + cause.getMessage(), cause);
    }
}
