package org.jdapl.channel;

/**
 * A channel with a {@link ReconnectPolicy} has lost its connection, and goes on with a new one. The channel stays usable, and
 * the call that throws this has sent or received nothing. Messages may be missing at this point in both directions. The
 * library sends none of them again, because only the application knows whether a repeat would do harm.
 *
 * <p>Each direction reports a gap once, but never to a thread that the other direction has told of it. So a loop that sends
 * and receives gets one exception, and so does each of two threads that share the work.
 */
public class GapException extends ChannelException {
    private static final long serialVersionUID = 1;

    private final long unconfirmed;

    /** Creates an exception for a gap that may have taken a number of this side's messages. */
    public GapException(String message, long unconfirmed) {
        super(message);
        this.unconfirmed = unconfirmed;
    }

    /**
     * Returns how many of the last messages that this side sent may not have reached the peer's application. That application
     * has received all earlier ones since the previous gap.
     */
    public long unconfirmed() {
        return unconfirmed;
    }
}
