package org.jdapl.channel;

/** The peer has closed the channel in good order. A receiver gets this only after all that the peer had sent. */
public class PeerClosedException extends ChannelException {
    private static final long serialVersionUID = 1;

    /** Creates an exception whose message names the peer. */
    public PeerClosedException(String message) {
        super(message);
    }
}
