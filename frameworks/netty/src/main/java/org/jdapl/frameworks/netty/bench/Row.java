package org.jdapl.frameworks.netty.bench;

import static org.jdapl.frameworks.netty.bench.Row.Ends.BOTH;
import static org.jdapl.frameworks.netty.bench.Row.Ends.BOTH_ON_ONE_CPU;
import static org.jdapl.frameworks.netty.bench.Row.Ends.CLIENT_ONLY;
import static org.jdapl.frameworks.netty.bench.Row.Ends.SERVER_ONLY;
import static org.jdapl.frameworks.netty.bench.Workload.BULK;
import static org.jdapl.frameworks.netty.bench.Workload.ECHO;
import static org.jdapl.frameworks.netty.bench.Workload.FILE;
import static org.jdapl.frameworks.netty.bench.Workload.MANY;
import static org.jdapl.frameworks.netty.bench.Workload.PAUSED_ECHO;
import static org.jdapl.frameworks.netty.bench.Workload.SHORT_1;
import static org.jdapl.frameworks.netty.bench.Workload.SHORT_100_KB;
import static org.jdapl.frameworks.netty.bench.Workload.SHORT_30;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A line of the table.
 *
 * @param limit the worst acceptable score, or null if the row is only reported
 */
record Row(
        String name,
        String label,
        Workload workload,
        Ends ends,
        @Nullable Double limit) {
    static final List<Row> ALL = List.of(
            new Row("echo", "round trip of 64 B", ECHO, BOTH, 0.2),
            new Row("one-cpu", "the same with both ends on one CPU", ECHO, BOTH_ON_ONE_CPU, 1.2),
            new Row("wake-up", "round trip after a pause of 3 ms", PAUSED_ECHO, BOTH, 1.3),
            new Row("bulk", "stream of 64 KiB writes", BULK, BOTH, 1.5),
            new Row("file", "`transferTo` of 16 MiB", FILE, BOTH, null),
            new Row("plain-server-echo", "round trip, with a plain server", ECHO, CLIENT_ONLY, 1.05),
            new Row("plain-client-echo", "round trip, with a plain client", ECHO, SERVER_ONLY, 1.05),
            new Row("plain-server-bulk", "stream from a plain server", BULK, CLIENT_ONLY, 1 / 1.05),
            new Row("plain-client-bulk", "stream to a plain client", BULK, SERVER_ONLY, 1 / 1.05),
            new Row("plain-client-file", "`transferTo` to a plain client", FILE, SERVER_ONLY, null),
            new Row("short-1", "connection with 1 round trip", SHORT_1, BOTH, 1.05),
            new Row("short-30", "connection with 30 round trips", SHORT_30, BOTH, 1.05),
            new Row("short-100k", "connection with a reply of 100 KB", SHORT_100_KB, BOTH, 1.05),
            new Row(
                    "plain-server-short",
                    "connection with 30 round trips, to a plain server",
                    SHORT_30,
                    CLIENT_ONLY,
                    1.05),
            new Row(
                    "plain-client-short",
                    "connection with 1 round trip, from a plain client",
                    SHORT_1,
                    SERVER_ONLY,
                    1.05),
            new Row("idle", "CPU of both ends with 1,000 idle connections", MANY, BOTH, 1.0));

    /** Which ends have jdapl's provider. Each has a CPU of its own, unless the name says otherwise. */
    enum Ends {
        BOTH,
        BOTH_ON_ONE_CPU,
        CLIENT_ONLY,
        SERVER_ONLY
    }

    Unit unit() {
        return switch (workload) {
            case BULK, FILE -> Unit.GIGABYTES_A_SECOND;
            case MANY -> Unit.IDLE_PERCENT;
            default -> Unit.MICROSECONDS;
        };
    }

    boolean mustMove() {
        return !mustStay() && workload.keptConnections > 0;
    }

    /** Short connections that pass the threshold may either move or stay. */
    boolean mustStay() {
        return ends == CLIENT_ONLY || ends == SERVER_ONLY || workload == SHORT_1;
    }
}
