package org.jdapl.internal.nio.select;

import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.util.Objects;
import org.jdapl.internal.channel.wait.ActiveSet;
import org.jdapl.internal.nio.stream.MovableStream;
import org.jspecify.annotations.Nullable;

/** The operations that someone waits for on one channel, in one {@link Poller}. */
abstract class Interest extends ActiveSet.Member {
    /** The JDK's channel. */
    final SelectableChannel channel;

    /** Null unless the channel is a socket that carries bytes. */
    final @Nullable MovableStream stream;

    /** Null if the channel had closed before it could be registered. */
    volatile @Nullable SelectionKey key;

    volatile @Nullable Runnable watcher;

    // The poller's lock of changes guards these two.
    boolean changed;

    @Nullable
    Interest nextChanged;

    /** Only the thread that polls uses this. */
    int foundOps;

    Interest(SelectableChannel channel, @Nullable MovableStream stream) {
        this.channel = channel;
        this.stream = stream;
    }

    /** Returns the operations. After a change of them, {@link Poller#changed} must follow. */
    abstract int operations();

    @Override
    public final boolean hasEnded() {
        SelectionKey current = key;
        return current == null || !current.isValid();
    }

    @Override
    public final boolean isReady() {
        return Objects.requireNonNull(stream).readyOps(operations()) != 0;
    }

    @Override
    protected final boolean requestSignal() {
        return Objects.requireNonNull(stream).requestWakeUp(operations());
    }
}
