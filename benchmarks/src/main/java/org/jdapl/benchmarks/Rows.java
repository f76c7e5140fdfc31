package org.jdapl.benchmarks;

import static org.jdapl.benchmarks.Unit.BANDWIDTH;
import static org.jdapl.benchmarks.Unit.RATE;
import static org.jdapl.benchmarks.Unit.TIME;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The rows of the table: what is measured, and what it is compared with. */
final class Rows {

    private static final String LIMIT = "the C limit";
    private static final List<Integer> LARGE = List.of(64 << 10, 1 << 20, 16 << 20);

    private final List<Row> rows = new ArrayList<>();

    private Rows() {}

    static List<Row> onHost() throws IOException {
        Rows table = new Rows();
        table.latency();
        table.rates();
        table.bandwidth();
        table.footprint();
        table.proxy();
        table.messaging();
        table.add("verbs: a post and its completion", TIME, 8, ours -> ours.postCost(1), BaselineRunners.postCost(1));
        table.add("verbs: the same in batches of 16", TIME, 8, ours -> ours.postCost(16), BaselineRunners.postCost(16));
        return table.rows;
    }

    static List<Row> inGuest() {
        Rows table = new Rows();
        for (GuestTest test : GuestTest.values()) {
            String label = test == GuestTest.CONNECT ? "guest: `dtestcm` connection" : "guest: `dtest` ping-pong";
            table.add(label, TIME, 8, ours -> ours.inGuest(test), BaselineRunners.inGuest(test));
        }
        return table.rows;
    }

    private void latency() throws IOException {
        String label = "8 B send, half round trip";
        String plain = "--test send-lat --size 8";
        Function<JdaplRunner, Measure> send = ours -> ours.perf("mean_ns", plain);
        add(label, TIME, 8, send, BaselineRunners.ucx("ucp_am_lat", 8));
        add(label, TIME, 8, send, BaselineRunners.aeron("latency", 8));
        add(label, TIME, 8, send, BaselineRunners.limit(LIMIT, "latency", 8));
        add(label, TIME, 8, send, BaselineRunners.libfabric(8));
        add(label, TIME, 8, send, BaselineRunners.nio("latency", 8));
        rows.add(new Row(
                "its 99th percentile",
                TIME,
                8,
                ours -> ours.perf("p99_ns", plain),
                ours -> ours.perf("p50_ns", plain).named("our median")));
        // With --idle 0 the second is a job of its own, which runs next to the first.
        rows.add(new Row(
                "the same with 1,000 idle endpoints",
                TIME,
                8,
                ours -> ours.perf("mean_ns", plain + " --idle 1000"),
                ours -> ours.perf("mean_ns", plain + " --idle 0").named("ours with none")));
        add(
                "8 B RDMA write, half round trip",
                TIME,
                8,
                ours -> ours.perf("write-lat", 8),
                BaselineRunners.ucx("ucp_put_lat", 8));
        add(
                "wake-up from a sleeping wait",
                TIME,
                8,
                JdaplRunner::wakeUp,
                BaselineRunners.limit("a bare futex", "futex", 0));
        for (String test : List.of("send-lat", "write-lat", "send-bw")) {
            rows.add(new Row(
                    "heap bytes in a whole pass of `" + test + "`", Unit.BYTES, 8, ours -> ours.heapBytes(test), null));
        }
    }

    private void rates() throws IOException {
        for (int size : List.of(8, 64)) {
            String label = size + " B sends a second";
            add(label, RATE, size, ours -> ours.perf("send-bw", size), BaselineRunners.ucx("tag_bw", size));
            add(label, RATE, size, ours -> ours.perf("send-bw", size), BaselineRunners.aeron("stream", size));
        }
    }

    private void bandwidth() {
        for (int size : LARGE) {
            String label = "send bandwidth, " + nameOf(size);

            add(label, BANDWIDTH, size, ours -> ours.perf("send-bw", size), BaselineRunners.ucx("tag_bw", size));
            add(
                    label,
                    BANDWIDTH,
                    size,
                    ours -> ours.perf("send-bw", size),
                    BaselineRunners.limit(LIMIT, "stream", size));
        }
        for (int size : LARGE) {
            String label = "RDMA write bandwidth, " + nameOf(size);
            add(label, BANDWIDTH, size, ours -> ours.perf("write-bw", size), BaselineRunners.ucx("ucp_put_bw", size));
            add(
                    label,
                    BANDWIDTH,
                    size,
                    ours -> ours.perf("write-bw", size),
                    BaselineRunners.limit("one `memcpy`", "copy", size));
            add(
                    "RDMA read bandwidth, " + nameOf(size),
                    BANDWIDTH,
                    size,
                    ours -> ours.perf("read-bw", size),
                    BaselineRunners.ucx("ucp_get", size));
        }
    }

    private void proxy() {
        String writes = "--blocking --test write-bw --size 1048576";

        rows.add(new Row(
                "proxy: RDMA write bandwidth, 1 MiB",
                BANDWIDTH,
                1 << 20,
                ours -> ours.throughProxy(writes),
                ours -> ours.perf("mean_ns", writes).named("the direct path")));
    }

    private void messaging() {
        rows.add(new Row(
                "messaging: 8 B, whole round trip",
                TIME,
                8,
                ours -> ours.messaging("round-trip", 8),
                ours -> ours.perf("send-lat", 8).named("a connection's half round trip")));
        rows.add(new Row(
                "messaging: bandwidth, 1 MiB",
                BANDWIDTH,
                1 << 20,
                ours -> ours.messaging("stream", 1 << 20),
                ours -> ours.perf("send-bw", 1 << 20).named("a connection")));
    }

    private void footprint() {
        rows.add(new Row("CPU with 100 idle connections", Unit.PERCENT, 0, JdaplRunner::idleCpu, null));
        rows.add(
                new Row("shared memory of an idle connection", Unit.KIBIBYTES, 0, ours -> ours.idleMemory(8, 1), null));
        rows.add(new Row(
                "the same after 300 × 64 KiB each way",
                Unit.KIBIBYTES,
                0,
                ours -> ours.idleMemory(64 << 10, 300),
                null));
        rows.add(new Row(
                "JVM start to the first completed transfer", Unit.SECONDS, 0, JdaplRunner::firstTransfer, null));
    }

    private void add(String label, Unit unit, int size, Function<JdaplRunner, Measure> ours, Measure peer) {
        rows.add(new Row(label, unit, size, ours, anyJdk -> peer));
    }

    private static String nameOf(int size) {
        return size < 1 << 20 ? (size >> 10) + " KiB" : (size >> 20) + " MiB";
    }
}
