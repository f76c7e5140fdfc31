package org.jdapl.channel;

import org.jdapl.internal.channel.wait.WaitCondition;
import org.jspecify.annotations.Nullable;

/** One interest of a {@link ChannelSelector}. It ends when it is closed, and with its channel or its selector. */
public final class Watch implements AutoCloseable {
    final Selectable source;
    final WaitCondition condition;
    final ReadyAction action;
    final Runnable onSignal;
    private final ChannelSelector selector;
    private volatile boolean closed;

    // The selector's lock of signals guards these two.
    boolean signalled;

    @Nullable
    Watch nextSignalled;

    // Only the thread that selects uses the rest.
    boolean active;
    boolean usedSinceSweep;

    /** Whether a peer that elides its fence was asked for a wake-up at {@link #armedAt}, and has not been heard from since. */
    boolean settling;

    long armedAt;

    Watch(ChannelSelector selector, Selectable source, WaitCondition condition, ReadyAction action) {
        this.selector = selector;
        this.source = source;
        this.condition = condition;
        this.action = action;
        onSignal = () -> selector.signal(this);
    }

    /** Ends the interest, from any thread. An action that has begun runs to its end. */
    @Override
    public void close() {
        closed = true;
        condition.removeWatcher(onSignal);
        selector.forget(this);
    }

    boolean hasEnded() {
        return closed || !source.isOpen();
    }
}
