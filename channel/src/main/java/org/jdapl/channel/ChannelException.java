package org.jdapl.channel;

import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import org.jdapl.dat.DatException;
import org.jdapl.internal.channel.endpoint.Failure;

/**
 * A call on a network or a channel has failed. A subclass means that a connection has ended. This class itself means that only
 * the one call has failed, as when nothing listens on a port, or exposed memory has been withdrawn.
 */
public class ChannelException extends IOException {
    private static final long serialVersionUID = 1;

    /** Creates an exception whose message says what failed. */
    public ChannelException(String message) {
        super(message);
    }

    /** Creates an exception that another one caused. */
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
