package org.jdapl.internal.proxy.client.rpc;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jdapl.internal.proxy.wire.Envelope;
import org.jspecify.annotations.Nullable;

/** The requests that the proxy has yet to answer, and how long it has been silent. The owner's monitor guards them. */
final class PendingRequests {
    private final Map<Integer, Request> byTag = new LinkedHashMap<>();
    private int lastTag;
    private int timedCount;
    private long silentSince;

    /**
     * One request.
     *
     * @param timed whether the proxy counts as silent while it leaves this request unanswered
     * @param overdue is completed if the proxy is silent for longer than a close should wait
     */
    record Request(boolean timed, CompletableFuture<Envelope> reply, CompletableFuture<Void> overdue) {
        Request(boolean timed) {
            this(timed, new CompletableFuture<>(), new CompletableFuture<>());
        }
    }

    int newTag() {
        do {
            lastTag++;
        } while (lastTag == Envelope.NO_TAG || byTag.containsKey(lastTag));
        return lastTag;
    }

    void add(int tag, Request request) {
        byTag.put(tag, request);
        if (request.timed() && timedCount++ == 0) {
            silentSince = System.nanoTime();
        }
    }

    /** Removes the request that a reply answers. A proxy that repeats no tags answers in order. */
    @Nullable
    Request remove(int tag) {
        Request request = byTag.remove(
                tag != Envelope.NO_TAG || byTag.isEmpty()
                        ? tag
                        : byTag.keySet().iterator().next());
        if (request != null && request.timed()) {
            timedCount--;
            silentSince = System.nanoTime();
        }
        return request;
    }

    List<Request> all() {
        return List.copyOf(byTag.values());
    }

    void clear() {
        byTag.clear();
        timedCount = 0;
    }

    boolean anyIsTimed() {
        return timedCount > 0;
    }

    /** Returns for how long the proxy has owed a reply and given none. */
    long silentMillis() {
        return anyIsTimed() ? TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - silentSince) : 0;
    }
}
