package org.jdapl.channel;

/**
 * The connection has ended without a close: the peer has died, has aborted the channel, has broken the protocol, or cannot be
 * reached. A receiver gets this only after the messages that had arrived whole.
 */
public class PeerLostException extends ChannelException {
    private static final long serialVersionUID = 1;

    /** Creates an exception whose message names the peer and the cause. */
    public PeerLostException(String message) {
        super(message);
    }
}
