package org.jdapl.messaging;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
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
        List<Message> batch = new ArrayList<>();
        batch.add(first);
        if (closed.get()) {
            putBack(batch);
            return;
        }
        if (loop.holdsLock()) {
            loop.matcher.unexpected.drainTo(batch, tag, BATCH_BYTES);
        }
        try {
            executor.execute(() -> handle(batch));
        } catch (RuntimeException | Error e) {
            putBack(batch);
            close();
            LogQueue.add(System.Logger.Level.WARNING, this + " has ended, because its executor took no task", e);
        }
    }

    private void handle(List<Message> batch) {
        for (int i = 0; i < batch.size(); i++) {
            if (closed.get()) {
                putBack(batch.subList(i, batch.size()));
                return;
            }
            try {
                handler.accept(batch.get(i));
            } catch (RuntimeException | Error e) {
                LogQueue.add(System.Logger.Level.ERROR, "the handler of " + this + " failed on the " + batch.get(i), e);
            }
        }
        if (!closed.get()) {
            post();
        }
    }

    private void putBack(List<Message> unseen) {
        loop.submit(() -> loop.matcher.putBack(unseen));
    }
}
