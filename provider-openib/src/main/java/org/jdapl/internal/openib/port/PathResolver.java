package org.jdapl.internal.openib.port;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.os.Rollback;

/**
 * Runs the verbs that name a path to a peer: creating an address handle, and connecting a QP. On RoCE the kernel first
 * resolves the peer's Ethernet address, and waits a second for a host that is gone. Each peer therefore gets a thread
 * of its own.
 */
@SuppressWarnings("CollectionUndefinedEquality") // A call is known by the identity of its future.
public final class PathResolver {
    /** Forged datagrams can name any number of peers. */
    private static final int MAX_THREADS = 256;

    private final KeyedExecutor executor = new KeyedExecutor("verbs-resolver", MAX_THREADS);
    private final Map<CompletableFuture<?>, FabricAddress> unfinished = new ConcurrentHashMap<>();

    /**
     * Makes a call in the background. If it throws {@code INVALID_ADDRESS}, the calls that wait behind it for the same
     * peer fail with it, instead of taking a second each.
     */
    public <T> CompletableFuture<T> submit(FabricAddress peer, Supplier<T> call) {
        CompletableFuture<T> result = new CompletableFuture<>();
        try (Rollback rollback = new Rollback()) {
            unfinished.put(result, peer);
            rollback.add(() -> unfinished.remove(result));
            executor.execute(peer, () -> run(peer, call, result));
            rollback.commit();
        }
        return result;
    }

    /** Waits for the calls that are under way, each of which the kernel ends within a second. */
    public void close() {
        executor.awaitIdle(Long.MAX_VALUE);
    }

    private <T> void run(FabricAddress peer, Supplier<T> call, CompletableFuture<T> result) {
        if (unfinished.remove(result) == null) {
            return;
        }
        try {
            result.complete(call.get());
        } catch (RuntimeException | Error failure) {
            if (failure instanceof DatException known && known.type() == ReturnType.INVALID_ADDRESS) {
                failWaiting(peer, known);
            }
            result.completeExceptionally(failure);
        }
    }

    private void failWaiting(FabricAddress peer, DatException failure) {
        // The list is made first, so that a call which is made in answer to this failure gets an attempt of its own.
        for (CompletableFuture<?> waiting : unfinished.keySet().stream()
                .filter(each -> peer.equals(unfinished.get(each)))
                .toList()) {
            unfinished.remove(waiting);
            waiting.completeExceptionally(failure);
        }
    }
}
