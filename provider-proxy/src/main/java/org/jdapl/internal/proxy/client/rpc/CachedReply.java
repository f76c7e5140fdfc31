package org.jdapl.internal.proxy.client.rpc;

import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BinaryOperator;

/** The proxy's last reply to a query. Reading it never waits, and has it refreshed in the background. */
public final class CachedReply<R extends Record> {
    private final ProxyRpcClient rpc;
    private final Record query;
    private final Class<R> type;
    private final BinaryOperator<R> merge;
    private final AtomicReference<R> value;
    private final AtomicBoolean asking = new AtomicBoolean();

    /** @param merge combines the cached reply with one that has just arrived */
    public CachedReply(ProxyRpcClient rpc, Record query, Class<R> type, R initial, BinaryOperator<R> merge) {
        this.rpc = rpc;
        this.query = query;
        this.type = type;
        this.merge = merge;
        value = new AtomicReference<>(initial);
    }

    public R get() {
        refresh();
        return Objects.requireNonNull(value.get());
    }

    public void update(R reply) {
        value.accumulateAndGet(reply, merge);
    }

    /** Sends the query unless one is under way. After a failure, the last reply stays. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public void refresh() {
        if (!rpc.isLost() && !asking.getAndSet(true)) {
            rpc.query(query, type).thenAccept(this::update).whenComplete((done, error) -> asking.set(false));
        }
    }
}
