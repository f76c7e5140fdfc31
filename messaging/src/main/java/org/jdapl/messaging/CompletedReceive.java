package org.jdapl.messaging;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * A receive that has found its message during the call. Any callback would run on the caller's thread, and a callback that
 * posts the next receive would recurse. So a thread gets such a future only if it has waited for its previous receive.
 */
final class CompletedReceive extends CompletableFuture<Message> {
    private final MessengerLoop loop;

    CompletedReceive(MessengerLoop loop, Message message) {
        this.loop = loop;
        super.complete(message);
    }

    @Override
    public Message join() {
        loop.callers.noteReceiveAwaited();
        return super.join();
    }

    @Override
    public Message get() throws InterruptedException, ExecutionException {
        loop.callers.noteReceiveAwaited();
        return super.get();
    }

    @Override
    public Message get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        loop.callers.noteReceiveAwaited();
        return super.get(timeout, unit);
    }
}
