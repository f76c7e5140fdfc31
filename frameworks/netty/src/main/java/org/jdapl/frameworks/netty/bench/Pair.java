package org.jdapl.frameworks.netty.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.jdapl.frameworks.netty.Counters;

/** A contender: a client and its server, in two JVMs. */
record Pair(WorkerProcess client, WorkerProcess server, int port) implements AutoCloseable {
    static Pair open(WorkerProcess client, WorkerProcess server, Workload workload) throws IOException {
        int port = server.listen(workload);
        client.connect(port, workload);
        return new Pair(client, server, port);
    }

    /** Returns the nanoseconds of an operation. */
    double turn(Duration length) throws IOException {
        return client.turn(port, length);
    }

    /** Returns the percentage of one CPU that the two JVMs together use while they have nothing to do. */
    double idleCpuPercent(Duration length) throws IOException, InterruptedException {
        Map<Path, Long> before = threadCpuNanos();
        long start = System.nanoTime();
        Thread.sleep(length.toMillis());
        long used = threadCpuNanos().entrySet().stream()
                .mapToLong(thread -> thread.getValue() - before.getOrDefault(thread.getKey(), 0L))
                .sum();
        return 100.0 * used / (System.nanoTime() - start);
    }

    private Map<Path, Long> threadCpuNanos() throws IOException {
        Map<Path, Long> nanos = client.threadCpuNanos();
        nanos.putAll(server.threadCpuNanos());
        return nanos;
    }

    Counters counters() throws IOException {
        return client.counters().plus(server.counters());
    }

    String reasons() throws IOException {
        return "client: " + client.reasons() + ", server: " + server.reasons();
    }

    long compilationMillis() throws IOException {
        return client.compilationMillis() + server.compilationMillis();
    }

    @Override
    public void close() throws IOException {
        client.closeEnd(port);
        server.closeEnd(port);
    }
}
