package org.jdapl.benchmarks;

import static org.jdapl.benchmarks.Unit.BANDWIDTH;
import static org.jdapl.benchmarks.Unit.RATE;
import static org.jdapl.benchmarks.Unit.TIME;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jdapl.benchmarks.duel.Exchange;
import org.jdapl.benchmarks.programs.GuestTest;
import org.jdapl.benchmarks.programs.Measure;
import org.jdapl.benchmarks.programs.Peers;

/** The rows of the table: what is measured, and what it is compared with. */
final class Rows {
    private static final int KIB = 1 << 10;
    private static final int MIB = 1 << 20;

    private final List<Row> rows = new ArrayList<>();

    private Rows() {}

    /** Returns the rows that show most of what a change to the data path has done. */
    static List<Row> quick() {
        Rows table = new Rows();
        table.aeron(List.of(8, KIB), List.of(8, 64, KIB, 64 * KIB));
        table.channels(List.of(8, 64, 64 * KIB));
        table.software();
        return table.rows;
    }

    static List<Row> onHost() {
        Rows table = new Rows();
        table.aeron(List.of(8, 64, 256, KIB), List.of(8, 64, 256, KIB, 8 * KIB, 64 * KIB, MIB));
        table.channels(List.of(8, 64, 64 * KIB, MIB, 16 * MIB));
        table.channelDetails();
        table.otherPeers();
        table.software();
        table.scale();
        table.latencyDetails();
        table.footprint();
        table.proxy();
        table.messaging();
        return table.rows;
    }

    static List<Row> inGuest() {
        Rows table = new Rows();
        for (GuestTest test : GuestTest.values()) {
            String label = test == GuestTest.CONNECT ? "guest: `dtestcm` connection" : "guest: `dtest` ping-pong";
            table.programs(label, "C DAPL", TIME, 8, ours -> ours.inGuest(test), anyJdk -> Peers.inGuest(test));
        }
        return table.rows;
    }

    private void aeron(List<Integer> roundTripSizes, List<Integer> streamSizes) {
        roundTripSizes.forEach(size -> duel(Exchange.ROUND_TRIP, size, "aeron"));
        streamSizes.forEach(size -> duel(Exchange.STREAM, size, "aeron"));
    }

    private void channels(List<Integer> streamSizes) {
        List.of(8, KIB).forEach(size -> duel(Exchange.ROUND_TRIP, size, "aeron", true));
        streamSizes.forEach(size -> duel(Exchange.STREAM, size, "aeron", true));
    }

    private void channelDetails() {
        duel(Exchange.ROUND_TRIP, 8, "ucp_am_lat", true);
        duel(Exchange.ROUND_TRIP, 8, "tcp", true);
        for (int size : List.of(8, MIB)) {
            duel(Exchange.STREAM, size, "tag_bw", true);
            duel(Exchange.STREAM, size, "tcp", true);
        }
        turns("channel: blocking round trip on one CPU", "loopback TCP", Driver.SHARED_CPU, "channel");
        alone("channel: CPU with 1,000 idle channels", Unit.PERCENT, ours -> ours.idleChannels("cpu"));
        alone("channel: memory of an idle channel, both ends", Unit.KIBIBYTES, ours -> ours.idleChannels("memory"));
    }

    private void otherPeers() {
        List.of("ucp_am_lat", "libfabric", "limit").forEach(peer -> duel(Exchange.ANSWER, 8, peer));
        duel(Exchange.ROUND_TRIP, 8, "nio");
        duel(Exchange.WRITE_ROUND_TRIP, 8, "ucp_put_lat");
        List.of(8, MIB).forEach(size -> duel(Exchange.STREAM, size, "tag_bw"));
        duel(Exchange.STREAM, MIB, "limit");
        duel(Exchange.WRITE, 64 * KIB, "limit");
        for (int size : List.of(64 * KIB, MIB)) {
            duel(Exchange.WRITE, size, "ucp_put_bw");
            duel(Exchange.READ, size, "ucp_get");
        }
    }

    private void software() {
        turns("one thread: a send, its event and the next receive", "", Driver.ONE_THREAD, "alone");
    }

    private void scale() {
        turns(
                "the same after a message on each of 5,000 other connections",
                "jdapl with no others",
                Driver.ONE_THREAD,
                "endpoints");
        turns("the same through 8,000 idle dispatchers", "jdapl with 10", Driver.ONE_THREAD, "dispatchers");
        turns("blocking round trip on one CPU", "loopback TCP", Driver.SHARED_CPU, "blocking");
        turns("verbs: a post and its completion", "C DAPL", Driver.POST_COST, "1");
        turns("verbs: the same in batches of 16", "C DAPL", Driver.POST_COST, "16");
    }

    private void latencyDetails() {
        String plain = "--test send-lat --size 8";
        programs(
                "99th percentile of `perf`'s `send-lat`",
                "its median",
                TIME,
                8,
                ours -> ours.perf("p99_ns", plain),
                ours -> ours.perf("p50_ns", plain));
        programs(
                "wake-up from a sleeping wait",
                "a bare futex",
                TIME,
                8,
                JdaplRunner::wakeUp,
                anyJdk -> Peers.limit("futex", 8));
        for (String test : List.of("send-lat", "write-lat", "send-bw")) {
            alone("heap bytes in a whole pass of `" + test + "`", Unit.BYTES, ours -> ours.heapBytes(test));
        }
    }

    private void footprint() {
        alone("CPU with 100 idle connections", Unit.PERCENT, JdaplRunner::idleCpu);
        alone("shared memory of an idle connection", Unit.KIBIBYTES, ours -> ours.idleMemory(8, 1));
        alone("the same after 300 × 64 KiB each way", Unit.KIBIBYTES, ours -> ours.idleMemory(64 * KIB, 300));
        alone("JVM start to the first completed transfer", TIME, JdaplRunner::firstTransfer);
    }

    private void proxy() {
        String writes = "--blocking --test write-bw --size " + MIB;
        programs(
                "proxy: RDMA writes of 1 MiB",
                "the direct path",
                BANDWIDTH,
                MIB,
                ours -> ours.throughProxy(writes),
                ours -> ours.perf("mean_ns", writes));
    }

    private void messaging() {
        duel(Exchange.ROUND_TRIP, 8, "datagrams");
        List.of(8, MIB).forEach(size -> duel(Exchange.STREAM, size, "datagrams"));
        rows.add(new Row(
                "messaging: the same with `recycle`",
                "bare datagrams",
                BANDWIDTH,
                MIB,
                new Row.Turns(Driver.DUEL, Exchange.STREAM + ":" + MIB + ":datagrams:recycled")));
        for (String load :
                List.of("10,000 peers", "100,000 tags", "1,000,000 held messages", "100,000 posted receives")) {
            turns(
                    "messaging: a step beside " + load,
                    "jdapl with 10",
                    Driver.MESSAGING_SCALE,
                    load.replaceAll(".* ", ""));
        }
    }

    private void duel(Exchange exchange, int size, String peer) {
        duel(exchange, size, peer, false);
    }

    private void duel(Exchange exchange, int size, String peer, boolean channel) {
        String bytes = size < KIB ? size + " B" : size < MIB ? size / KIB + " KiB" : size / MIB + " MiB";
        String label =
                switch (exchange) {
                    case ROUND_TRIP, ANSWER -> bytes + " send, half round trip";
                    case WRITE_ROUND_TRIP -> bytes + " RDMA write, half round trip";
                    case STREAM -> "stream of " + bytes;
                    case WRITE -> "RDMA writes of " + bytes;
                    case READ -> "RDMA reads of " + bytes;
                };
        String name =
                switch (peer) {
                    case "aeron" -> "Aeron IPC";
                    case "nio" -> "NIO, Unix socket";
                    case "tcp" -> "loopback TCP";
                    case "libfabric" -> "libfabric `shm`";
                    case "datagrams" -> "bare datagrams";
                    case "limit" -> "the C limit";
                    default -> "UCX `" + peer + "`";
                };
        Unit unit = exchange.isRoundTrip() ? TIME : size < KIB ? RATE : BANDWIDTH;
        String test = exchange + ":" + size + ":" + peer + (channel ? ":channel" : "");
        String layer = channel ? "channel: " : peer.equals("datagrams") ? "messaging: " : "";
        rows.add(new Row(layer + label, name, unit, size, new Row.Turns(Driver.DUEL, test)));
    }

    private void turns(String label, String peer, Driver driver, String test) {
        rows.add(new Row(label, peer, TIME, 8, new Row.Turns(driver, test)));
    }

    private void alone(String label, Unit unit, Function<JdaplRunner, Measure> ours) {
        rows.add(new Row(label, "", unit, 0, new Row.Programs(ours, null)));
    }

    private void programs(
            String label,
            String peer,
            Unit unit,
            int size,
            Function<JdaplRunner, Measure> ours,
            Function<JdaplRunner, Measure> peers) {
        rows.add(new Row(label, peer, unit, size, new Row.Programs(ours, peers)));
    }
}
