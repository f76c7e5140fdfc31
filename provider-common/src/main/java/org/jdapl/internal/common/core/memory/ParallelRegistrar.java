package org.jdapl.internal.common.core.memory;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.os.Threads;
import org.jdapl.internal.common.os.Topology;
import org.jspecify.annotations.Nullable;

/**
 * Registers or deregisters chunks in parallel, on one short-lived thread for each CPU.
 *
 * <p>An {@code ExecutorService} would not do. Its {@code invokeAll} cancels the remaining jobs on an interrupt or when
 * a thread cannot be started, and so would leave chunks registered, and its threads may outlive its termination.
 *
 * @param bound whether each thread is bound to a CPU of its own
 */
record ParallelRegistrar(boolean bound) {
    /** Runs every job even if some fail, and then throws the first failure. */
    void run(int jobs, IntConsumer job) {
        int[] cpus = bound ? Topology.HERE.allowedCpus().stream().toArray() : new int[0];
        int threadCount = Math.min(jobs, Runtime.getRuntime().availableProcessors());
        AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < threadCount; i++) {
            int threadIndex = i;
            Runnable share =
                    () -> IntStream.range(jobs * threadIndex / threadCount, jobs * (threadIndex + 1) / threadCount)
                            .forEach(index -> attempt(job, index, failure));
            Thread thread = Threads.daemon("chunks", () -> {
                if (cpus.length > 0) {
                    Topology.bindThisThread(cpus[threadIndex * cpus.length / threadCount]);
                }
                share.run();
            });
            try {
                thread.start();
                threads.add(thread);
            } catch (DatException noThread) {
                share.run();
            }
        }
        threads.forEach(Threads::join);
        if (failure.get() instanceof Error error) {
            throw error;
        }
        if (failure.get() instanceof RuntimeException exception) {
            throw exception;
        }
    }

    private static void attempt(IntConsumer job, int index, AtomicReference<@Nullable Throwable> failure) {
        try {
            job.accept(index);
        } catch (RuntimeException | Error e) {
            failure.compareAndSet(null, e);
        }
    }
}
