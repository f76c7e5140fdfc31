package org.jdapl.messaging;

import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jdapl.internal.jvm.LogQueue;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a handler by one receive at a time. The next receive is posted only when the handler has finished, so the handler
 * sees messages in order, and a slow one holds back its senders.
 */
final class TagSubscription implements Subscription {
    /** One task of the executor also takes this much of the backlog, which saves two hand-overs for each message. */
    private static final int BATCH_BYTES = 64 << 10;

    private final MessengerLoop loop;
    private final int tag;
    private final Executor executor;
    private final Consumer<Message> handler;
    private final AtomicBoolean closed = new AtomicBoolean();

    /** The messages that have been taken for the handler, and that it has not seen. */
    private final Queue<Message> unseen = new ConcurrentLinkedQueue<>();

    private volatile @Nullable PostedReceive posted;

    TagSubscription(MessengerLoop loop, int tag, Executor executor, Consumer<Message> handler) {
        this.loop = loop;
        this.tag = tag;
        this.executor = executor;
        this.handler = handler;
    }

    void start() {
        loop.submitOrThrow(() -> loop.matcher.unexpected.countSubscriptions(tag, 1));
        post();
    }

    @Override
    public boolean isActive() {
        return !closed.get() && !loop.isClosing();
    }

    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            loop.submit(() -> loop.matcher.unexpected.countSubscriptions(tag, -1));
            cancelReceive();
            putBack();
        }
    }

    @Override
    public String toString() {
        return "the subscription of " + loop.openParams.name() + " to the tag " + tag;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A receive fails only when the subscription has ended.
    private void post() {
        PostedReceive receive = new PostedReceive(loop, null, tag);
        receive.thenAccept(this::dispatch);
        posted = receive;
        loop.submit(receive);
        if (closed.get()) {
            cancelReceive();
        }
    }

    private void cancelReceive() {
        PostedReceive receive = posted;
        if (receive != null) {
            receive.cancel(false);
        }
    }

    private void dispatch(Message first) {
        unseen.add(first);
        if (closed.get()) {
            putBack();
            return;
        }
        for (long left = BATCH_BYTES; left > 0 && loop.holdsLock(); ) {
            Message next = loop.matcher.take(null, tag);
            if (next == null) {
                break;
            }
            unseen.add(next);
            left -= UnexpectedMessages.charge(next.length());
        }
        try {
            executor.execute(this::handle);
        } catch (RuntimeException | Error e) {
            close();
            LogQueue.add(System.Logger.Level.WARNING, this + " has ended, because its executor rejected a task", e);
        }
    }

    private void handle() {
        while (!closed.get()) {
            Message message = unseen.poll();
            if (message == null) {
                post();
                return;
            }
            try {
                handler.accept(message);
            } catch (RuntimeException | Error e) {
                LogQueue.add(System.Logger.Level.ERROR, "the handler of " + this + " failed on the " + message, e);
            }
        }
    }

    /** The command runs after any dispatch that is under way, and before the caller's next receive. */
    private void putBack() {
        loop.submit(() -> loop.matcher.putBack(
                Stream.generate(unseen::poll).takeWhile(Objects::nonNull).toList()));
    }
}
