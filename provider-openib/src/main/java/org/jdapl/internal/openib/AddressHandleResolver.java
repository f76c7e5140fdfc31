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
 * Creates address handles on background threads. On RoCE the kernel first resolves the peer's Ethernet address, and
 * waits a second for a host that is gone. A thread ends after a second without work.
 */
final class AddressHandleResolver {
    private static final int THREADS = 8;

    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final ThreadPoolExecutor executor =
            new ThreadPoolExecutor(THREADS, THREADS, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), this::newThread);

    AddressHandleResolver() {
        executor.allowCoreThreadTimeOut(true);
    }

    CompletableFuture<DeviceAddressHandle> resolve(Supplier<DeviceAddressHandle> creation) {
        return CompletableFuture.supplyAsync(creation, executor);
    }

    /** Drops the tasks that have not begun, and waits for the others. */
    void close() {
        executor.shutdownNow();
        threads.forEach(Threads::join);
    }

    private Thread newThread(Runnable body) {
        threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
        Thread thread = Threads.daemon("verbs-resolver", body);
        threads.add(thread);
        return thread;
    }
}
