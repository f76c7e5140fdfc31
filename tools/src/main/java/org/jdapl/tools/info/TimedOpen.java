package org.jdapl.tools.info;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jdapl.dat.DatException;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.value.Durations;
import org.jdapl.registry.Registry;
import org.jdapl.tools.cli.Daemons;
import org.jdapl.tools.doctor.ProxyWatch;

/**
 * Opens entries on a thread of their own, so that a stopped proxy or a driver that hangs cannot hold up the command.
 */
record TimedOpen(Registry registry, ProxyWatch proxy, Duration timeout) {
    /** An open that takes longer than this may be waiting for the proxy. */
    private static final Duration SLOW = Duration.ofSeconds(1);

    /** Opens an entry, reads something from the adapter, and closes it. */
    <T> T read(String name, Function<InterfaceAdapter, T> reader) throws InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        FutureTask<T> task = new FutureTask<>(() -> {
            try (InterfaceAdapter adapter = registry.open(name)) {
                return reader.apply(adapter);
            }
        });
        Daemons.start("info", task);
        try {
            try {
                return task.get(Math.min(SLOW.toNanos(), timeout.toNanos()), TimeUnit.NANOSECONDS);
            } catch (TimeoutException slow) {
                failIfProxyIsSilent(name, task);
                return task.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            }
        } catch (TimeoutException e) {
            throw new DatException(
                    ReturnType.TIMEOUT_EXPIRED,
                    name + " has not opened in " + Durations.seconds(timeout) + " (--timeout)");
        } catch (ExecutionException e) {
            throw e.getCause() instanceof DatException known ? known : new IllegalStateException(e.getCause());
        } finally {
            task.cancel(true);
        }
    }

    private void failIfProxyIsSilent(String name, FutureTask<?> open) {
        try {
            proxy.ask();
        } catch (DatException e) {
            if (ProxyWatch.isSilence(e) && !open.isDone()) {
                throw new DatException(e.type(), name + " has not opened yet, and " + e.getMessage());
            }
        }
    }
}
