package org.jdapl.internal.common.concurrent;

import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.spi.AbstractSelectableChannel;
import java.nio.channels.spi.AbstractSelector;
import java.util.Set;

/**
 * Runs an action when a thread is interrupted inside a native call. A selector's {@code begin} and {@code end} are the
 * only public way to be told of an interrupt without being closed by it, and no other part of the selector is used.
 */
public final class InterruptHook extends AbstractSelector {
    private final Runnable action;

    public InterruptHook(Runnable action) {
        super(null);
        this.action = action;
    }

    /** From now on an interrupt of this thread, or one that is pending, runs the action. */
    public void enter() {
        begin();
    }

    public void leave() {
        end();
    }

    @Override
    public Selector wakeup() {
        action.run();
        return this;
    }

    @Override
    protected void implCloseSelector() {}

    @Override
    protected SelectionKey register(AbstractSelectableChannel channel, int operations, Object attachment) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Set<SelectionKey> keys() {
        return Set.of();
    }

    @Override
    public Set<SelectionKey> selectedKeys() {
        return Set.of();
    }

    @Override
    public int selectNow() {
        return 0;
    }

    @Override
    public int select(long timeout) {
        throw new UnsupportedOperationException();
    }

    @Override
    public int select() {
        throw new UnsupportedOperationException();
    }
}
