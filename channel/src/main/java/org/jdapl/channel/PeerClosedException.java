package org.jdapl.channel;

/**
 * Thrown when the peer has closed the channel normally. A receive throws this exception only after all the peer's
 * messages have been received.
 */
public class PeerClosedException extends ChannelException {
    private static final long serialVersionUID = 1;

    /** Creates an exception whose message names the peer. */
    public PeerClosedException(String message) {
        super(message);
    }
}
