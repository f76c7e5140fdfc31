package org.jdapl.internal.proxy.server.resource;

import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jdapl.internal.proxy.wire.Replies.Done;
import org.jspecify.annotations.Nullable;

/** The handler for each kind of request to an open adapter. */
final class RequestHandlers {
    private final Map<Class<?>, Function<Envelope, Envelope>> handlers = new HashMap<>();

    /** Adds a handler that returns the reply. */
    <R extends Record> void onCall(Class<R> kind, Function<R, Record> handler) {
        onCallWithFile(kind, (request, envelope) -> new Envelope(handler.apply(request), null));
    }

    /** Adds a handler for a request that has no result. */
    <R extends Record> void onCommand(Class<R> kind, Consumer<R> handler) {
        onCall(kind, request -> {
            handler.accept(request);
            return new Done();
        });
    }

    /** Adds a handler whose request or reply carries a file. */
    <R extends Record> void onCallWithFile(Class<R> kind, BiFunction<R, Envelope, Envelope> handler) {
        handlers.put(kind, envelope -> handler.apply(kind.cast(envelope.message()), envelope));
    }

    @Nullable
    Function<Envelope, Envelope> find(Record request) {
        return handlers.get(request.getClass());
    }
}
