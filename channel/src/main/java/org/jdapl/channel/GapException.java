package org.jdapl.channel;

import org.jspecify.annotations.Nullable;

/**
 * A channel with a {@link ReconnectPolicy} has lost its connection, and messages may be missing at this point in both
 * directions. The call that throws this has sent or received nothing.
 *
 * <p>The channel goes no further until some thread calls {@link #resume}. Until then every send throws, and so does every
 * receive once the messages of the old connection have been taken. So no message passes the gap unnoticed. The library sends
 * nothing again, because only the application knows whether a repeat would do harm.
 */
public final class GapException extends ChannelException {
    private static final long serialVersionUID = 1;

    private final long unconfirmed;
    private final transient @Nullable Runnable resumption;

    GapException(String message, long unconfirmed, Runnable resumption) {
        super(message);
        this.unconfirmed = unconfirmed;
        this.resumption = resumption;
    }

    /**
     * Returns how many of the last messages that were sent before the gap may not have reached the peer's application. That
     * application has received all earlier ones since the previous gap.
     */
    public long unconfirmed() {
        return unconfirmed;
    }

    /**
     * Lets the channel go on with its next connection, as soon as there is one. Asynchronous sends that were still waiting
     * have failed by then. This never waits, and does nothing if this gap has been passed before.
     */
    public void resume() {
        if (resumption != null) {
            resumption.run();
        }
    }
}
