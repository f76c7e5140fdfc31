package org.jdapl.internal.nio.select;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.spi.AbstractSelectableChannel;
import java.nio.channels.spi.AbstractSelector;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps the keys of a {@link Poller} by the rules of {@link Selector}. It takes the JDK's own channels too. */
public final class NioSelector extends AbstractSelector {
    private final Pollers pollers;
    private final Poller poller;
    private final Set<NioKey> keys = ConcurrentHashMap.newKeySet();
    private final Set<SelectionKey> keysView = Collections.unmodifiableSet(keys);
    private final SelectedKeySet selected = new SelectedKeySet();
    private final List<NioKey> dropping = new ArrayList<>();
    private boolean selecting;

    public NioSelector(SelectorProvider provider, Pollers pollers) throws IOException {
        super(provider);
        this.pollers = pollers;
        poller = pollers.open(this::hasCancelledKeys);
    }

    @Override
    public Set<SelectionKey> keys() {
        requireOpen();
        return keysView;
    }

    @Override
    public Set<SelectionKey> selectedKeys() {
        requireOpen();
        return selected;
    }

    @Override
    public int select() throws IOException {
        return selectFor(Poller.FOREVER, null);
    }

    @Override
    public int select(long timeout) throws IOException {
        return selectFor(nanosOf(timeout), null);
    }

    @Override
    public int selectNow() throws IOException {
        return selectFor(0, null);
    }

    @Override
    public int select(Consumer<SelectionKey> action, long timeout) throws IOException {
        Objects.requireNonNull(action);
        return selectFor(nanosOf(timeout), action);
    }

    @Override
    public int selectNow(Consumer<SelectionKey> action) throws IOException {
        return selectFor(0, Objects.requireNonNull(action));
    }

    @Override
    public Selector wakeup() {
        poller.wakeUp();
        return this;
    }

    @Override
    protected SelectionKey register(AbstractSelectableChannel channel, int operations, @Nullable Object attachment) {
        requireOpen();
        NioKey key = new NioKey(channel, this, poller, operations);
        key.attach(attachment);
        if (!(channel instanceof WrappingChannel)) {
            try {
                key.holdDescriptor(pollers.jdkSelector());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        try {
            poller.add(key.interest);
        } catch (RuntimeException e) {
            key.releaseDescriptor();
            throw e;
        }
        keys.add(key);
        if (!isOpen()) {
            // The channel does not have the key yet, and Java 17 fails to remove one that is not there.
            poller.remove(key.interest);
            keys.remove(key);
            key.releaseDescriptor();
            throw new ClosedSelectorException();
        }
        return key;
    }

    @Override
    protected void implCloseSelector() throws IOException {
        poller.wakeUp();
        synchronized (this) {
            synchronized (selected) {
                selected.clear();
                keys.forEach(this::drop);
                poller.close();
            }
        }
    }

    private synchronized int selectFor(long nanos, @Nullable Consumer<SelectionKey> action) throws IOException {
        requireOpen();
        if (selecting) {
            throw new IllegalStateException("select in progress");
        }
        selecting = true;
        try {
            synchronized (selected) {
                dropCancelled(false);
                ReadyList ready = poller.poll(nanos);
                dropCancelled(true);
                int count = 0;
                for (int i = 0; i < ready.size(); i++) {
                    count += publish((NioKey.KeyInterest) ready.get(i), action) ? 1 : 0;
                }
                return count;
            }
        } finally {
            selecting = false;
        }
    }

    /** Tells whether the key counts as updated. */
    private boolean publish(NioKey.KeyInterest interest, @Nullable Consumer<SelectionKey> action) {
        NioKey key = interest.owner();
        int found = interest.foundOps & interest.operations();
        if (found == 0 || key.dropped) {
            return false;
        }
        if (action == null && selected.contains(key)) {
            int old = key.lastReadyOps();
            key.setReadyOps(old | found);
            return (found & ~old) != 0;
        }
        key.setReadyOps(found);
        if (action == null) {
            selected.select(key);
        } else {
            action.accept(key);
            requireOpen();
        }
        return true;
    }

    private boolean hasCancelledKeys() {
        Set<SelectionKey> cancelled = cancelledKeys();
        synchronized (cancelled) {
            return !cancelled.isEmpty();
        }
    }

    /** @param last whether no poll follows, in which the JDK would let go of the channels */
    private void dropCancelled(boolean last) throws IOException {
        Set<SelectionKey> cancelled = cancelledKeys();
        synchronized (cancelled) {
            if (cancelled.isEmpty()) {
                return;
            }
            for (SelectionKey key : cancelled) {
                dropping.add((NioKey) key);
            }
            cancelled.clear();
        }
        try {
            boolean anyOpen = false;
            for (NioKey key : dropping) {
                poller.remove(key.interest);
                anyOpen |= key.channel().isOpen();
            }
            // A channel that is open may be registered again as soon as its key has left it.
            if (last || anyOpen) {
                poller.finishRemovals();
            }
            for (NioKey key : dropping) {
                selected.remove(key);
                forget(key);
            }
        } finally {
            dropping.clear();
        }
    }

    private void drop(NioKey key) {
        poller.remove(key.interest);
        forget(key);
    }

    private void forget(NioKey key) {
        keys.remove(key);
        key.dropped = true;
        deregister(key);
        key.releaseDescriptor();
    }

    private void requireOpen() {
        if (!isOpen()) {
            throw new ClosedSelectorException();
        }
    }

    private static long nanosOf(long timeoutMillis) {
        if (timeoutMillis < 0) {
            throw new IllegalArgumentException("Negative timeout");
        }
        return timeoutMillis == 0
                ? Poller.FOREVER
                : Math.min(Poller.FOREVER, TimeUnit.MILLISECONDS.toNanos(timeoutMillis));
    }
}
