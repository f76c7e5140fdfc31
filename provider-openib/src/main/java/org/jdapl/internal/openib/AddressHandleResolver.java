package org.jdapl.internal.openib;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jdapl.internal.common.device.work.DeviceAddressHandle;
import org.jdapl.internal.common.os.Threads;

/**
 * Threads on which address handles are made. On RoCE the kernel asks the network for the peer's Ethernet address first, and
 * waits a second for a host that is gone. The threads end when they have been idle for a moment.
 */
final class AddressHandleResolver {
    private static final int THREADS = 8;

    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final ThreadPoolExecutor executor =
            new ThreadPoolExecutor(THREADS, THREADS, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), this::newThread);

    AddressHandleResolver() {
        executor.allowCoreThreadTimeOut(true);
    }

    CompletableFuture<DeviceAddressHandle> find(Supplier<DeviceAddressHandle> search) {
        return CompletableFuture.supplyAsync(search, executor);
    }

    /** Drops the searches that have not begun, and waits for the others. */
    void close() {
        executor.shutdownNow();
        threads.forEach(Threads::join);
    }

    private Thread newThread(Runnable body) {
        threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
        Thread thread = Threads.daemon("verbs-routes", body);
        threads.add(thread);
        return thread;
    }
}
