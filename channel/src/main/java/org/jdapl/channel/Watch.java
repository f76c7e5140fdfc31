package org.jdapl.channel;

import org.jdapl.internal.channel.wait.ActiveSet;
import org.jdapl.internal.channel.wait.WaitCondition;
import org.jspecify.annotations.Nullable;

/**
 * The registration of one action with a {@link ChannelSelector}. The registration ends when you close the watch, the
 * selector, or the channel, stream or listener that is being watched.
 */
public final class Watch implements AutoCloseable {
    final Selectable source;
    final WaitCondition condition;
    final Runnable onSignal;
    final State state = new State();
    private final ReadyAction action;
    private final ChannelSelector selector;
    private volatile boolean closed;

    // The selector's lock of signals guards these two.
    boolean signalled;

    @Nullable
    Watch nextSignalled;

    /** The watch as the thread that selects sees it. */
    final class State extends ActiveSet.Member {
        @Override
        public boolean hasEnded() {
            return closed || !source.isOpen();
        }

        @Override
        public boolean isReady() {
            return condition.isReady();
        }

        @Override
        protected boolean requestSignal() {
            return condition.requestSignal();
        }

        @Override
        protected void dropped() {
            close();
        }

        ReadyAction action() {
            return action;
        }
    }

    Watch(ChannelSelector selector, Selectable source, WaitCondition condition, ReadyAction action) {
        this.selector = selector;
        this.source = source;
        this.condition = condition;
        this.action = action;
        onSignal = () -> selector.signal(this);
    }

    /**
     * Removes the action from the selector. Any thread may call this method. An action that is already running is not
     * stopped.
     */
    @Override
    public void close() {
        closed = true;
        condition.removeWatcher(onSignal);
        selector.forget(this);
    }
}
