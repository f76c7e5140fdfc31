package org.jdapl.channel;

/**
 * Thrown when a connection has ended without a close: the peer has died, has aborted the channel, has violated the
 * protocol, or cannot be reached. A receive throws this exception only after the messages that had arrived whole have
 * been received.
 */
public class PeerLostException extends ChannelException {
    private static final long serialVersionUID = 1;

    /** Creates an exception whose message names the peer and the cause. */
    public PeerLostException(String message) {
        super(message);
    }
}
