package org.jdapl.internal.nio.select;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.spi.AbstractSelectionKey;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.jdapl.internal.nio.stream.MovableStream;
import org.jspecify.annotations.Nullable;

/** A key of a {@link NioSelector}, for one of the provider's channels or one of the JDK's. */
final class NioKey extends AbstractSelectionKey {
    static final int NOT_SELECTED = -1;

    final KeyInterest interest;
    private final SelectableChannel channel;
    private final NioSelector selector;
    private final Poller poller;
    private final AtomicInteger interestOps;
    private final int hash = ThreadLocalRandom.current().nextInt();
    private volatile int readyOps;

    /**
     * For a channel of the JDK, a key in a selector that nothing else uses. The JDK frees a closed channel's descriptor only if one
     * of its own selectors drops the last key, so this one outlives ours.
     */
    private volatile @Nullable SelectionKey lastKey;

    /** The place in the {@link SelectedKeySet}. */
    int index = NOT_SELECTED;

    /** Whether the selector has finished with this key. */
    boolean dropped;

    final class KeyInterest extends Interest {
        KeyInterest(SelectableChannel polled, @Nullable MovableStream stream) {
            super(polled, stream);
        }

        @Override
        int operations() {
            return interestOps.get();
        }

        NioKey owner() {
            return NioKey.this;
        }
    }

    NioKey(SelectableChannel channel, NioSelector selector, Poller poller, int operations) {
        this.channel = channel;
        this.selector = selector;
        this.poller = poller;
        interestOps = new AtomicInteger(operations);
        interest = channel instanceof WrappingChannel ours
                ? new KeyInterest(ours.wrapped(), ours.stream())
                : new KeyInterest(channel, null);
    }

    /** Must precede the use of a channel of the JDK. */
    void holdDescriptor(Selector unshared) {
        try {
            lastKey = channel.register(unshared, 0);
        } catch (ClosedChannelException | RuntimeException e) {
            close(unshared);
            if (e instanceof RuntimeException refusal) {
                throw refusal;
            }
        }
    }

    /** Must follow once this key has left its channel. */
    void releaseDescriptor() {
        SelectionKey held = lastKey;
        if (held != null) {
            close(held.selector());
        }
    }

    void setReadyOps(int operations) {
        readyOps = operations;
    }

    int lastReadyOps() {
        return readyOps;
    }

    @Override
    public SelectableChannel channel() {
        return channel;
    }

    /** A cancel calls this, and nothing else that can be overridden. A channel may block again only if all its keys are cancelled. */
    @Override
    public Selector selector() {
        SelectionKey held = lastKey;
        SelectionKey polled = interest.key;
        if (held != null && polled != null && !isValid()) {
            held.cancel();
            polled.cancel();
        }
        return selector;
    }

    @Override
    public int interestOps() {
        requireValid(0);
        return interestOps.get();
    }

    @Override
    public SelectionKey interestOps(int operations) {
        requireValid(operations);
        changed(interestOps.getAndSet(operations), operations);
        return this;
    }

    @Override
    public int interestOpsOr(int operations) {
        requireValid(operations);
        int old = interestOps.getAndAccumulate(operations, (a, b) -> a | b);
        changed(old, old | operations);
        return old;
    }

    @Override
    public int interestOpsAnd(int operations) {
        requireValid(0);
        int old = interestOps.getAndAccumulate(operations, (a, b) -> a & b);
        changed(old, old & operations);
        return old;
    }

    @Override
    public int readyOps() {
        requireValid(0);
        return readyOps;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    /** The first identity hash of an object is a call into the JVM, which a short connection feels. */
    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        return "channel=" + channel + ", selector=" + selector()
                + (isValid() ? ", interestOps=" + interestOps + ", readyOps=" + readyOps : ", invalid");
    }

    private void changed(int before, int after) {
        if (before != after) {
            poller.changed(interest);
        }
    }

    private void requireValid(int operations) {
        if (!isValid()) {
            throw new CancelledKeyException();
        }
        if ((operations & ~channel.validOps()) != 0) {
            throw new IllegalArgumentException("the interest set " + operations
                    + " has operations that the channel does not support; its validOps() is " + channel.validOps());
        }
    }

    private static void close(Selector unshared) {
        try {
            unshared.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
