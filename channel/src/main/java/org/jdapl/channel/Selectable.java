package org.jdapl.channel;

import java.io.IOException;
import java.nio.channels.Channel;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jdapl.internal.channel.wait.WaitCondition;
import org.jspecify.annotations.Nullable;

/** A channel, a stream or a listener of a {@link Network}: something that a {@link ChannelSelector} can watch. */
public abstract sealed class Selectable implements Channel permits MessageChannel, ByteStream, PortListener {
    final Network network;
    private final AtomicBoolean closing = new AtomicBoolean();

    Selectable(Network network) {
        this.network = network;
    }

    /**
     * Returns true until this side closes this object. The result does not show whether the peer has closed its end.
     */
    @Override
    public final boolean isOpen() {
        return !closing.get();
    }

    /** Returns true once, to the thread that is to do the closing. */
    final boolean tryStartClosing() {
        return closing.compareAndSet(false, true);
    }

    /** Closes in both steps, unless that has begun. */
    final void closeGracefully() throws IOException {
        if (tryStartClosing()) {
            beginClose(network.lingerDeadline());
            finishClose(network.lingerDeadline());
        }
    }

    /** Frees everything at once, even while another thread is in the middle of closing. */
    final void closeAbruptly() {
        closing.set(true);
        free();
    }

    abstract WaitCondition readable();

    /** Returns null if nothing can be written. */
    abstract @Nullable WaitCondition writable();

    /** Finishes the calls that are queued, and tells the peer. A network does this for all before it finishes any. */
    abstract void beginClose(long deadline);

    /** Waits until what was sent has arrived, and frees everything. */
    abstract void finishClose(long deadline) throws IOException;

    /** Frees everything without waiting for the peer. It may be called again. */
    abstract void free();
}
