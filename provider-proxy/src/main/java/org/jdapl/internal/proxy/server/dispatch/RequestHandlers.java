package org.jdapl.internal.proxy.server.dispatch;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Replies.Done;
import org.jspecify.annotations.Nullable;

/**
 * The handler for each kind of request to an open adapter. Handlers run in the order of the requests, under the control
 * lock, and never wait. One whose work takes time returns a future, and later requests may be answered before it.
 */
public final class RequestHandlers {
    private final Map<Class<?>, Function<Envelope, CompletableFuture<Envelope>>> handlers = new HashMap<>();

    /** Adds a handler that returns the reply. */
    public <R extends Record> void onCall(Class<R> kind, Function<R, Record> handler) {
        onSlowCall(
                kind,
                (request, envelope) -> CompletableFuture.completedFuture(new Envelope(handler.apply(request), null)));
    }

    /** Adds a handler for a request that has no result. */
    public <R extends Record> void onCommand(Class<R> kind, Consumer<R> handler) {
        onCall(kind, request -> {
            handler.accept(request);
            return new Done();
        });
    }

    /** Adds a handler for a request that has no result, and is answered when the handler's future completes. */
    public <R extends Record> void onSlowCommand(Class<R> kind, Function<R, CompletableFuture<Void>> handler) {
        onSlowCall(
                kind, (request, envelope) -> handler.apply(request).thenApply(done -> new Envelope(new Done(), null)));
    }

    /** Adds a handler that replies later. The request's file stays open until then. */
    public <R extends Record> void onSlowCall(
            Class<R> kind, BiFunction<R, Envelope, CompletableFuture<Envelope>> handler) {
        handlers.put(kind, envelope -> handler.apply(kind.cast(envelope.message()), envelope));
    }

    public @Nullable Function<Envelope, CompletableFuture<Envelope>> find(Record request) {
        return handlers.get(request.getClass());
    }
}
