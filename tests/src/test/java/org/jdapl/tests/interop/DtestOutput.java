package org.jdapl.tests.interop;

import java.util.Collections;
import java.util.List;
import org.jdapl.registry.Dat;
import org.jdapl.tests.support.Cards;

/** What one side of dtest, ours or C's, prints when the right data has reached it. */
final class DtestOutput {
    static final String RESULT = "DAPL Test Complete\\. (\\w+)";

    private static final int MESSAGES = 100;

    /** The lengths of {@code -a -b 64}. */
    private static final List<Integer> SWEEP = List.of(1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64);

    private final boolean server;
    private final List<String> flags;
    private final boolean hasReads;
    private final boolean hasImmediateData;

    private DtestOutput(boolean server, List<String> flags, boolean hasReads, boolean hasImmediateData) {
        this.server = server;
        this.flags = flags;
        this.hasReads = hasReads;
        this.hasImmediateData = hasImmediateData;
    }

    static DtestOutput server(String flags) {
        return new DtestOutput(true, List.of(flags.split(" ", -1)), true, true);
    }

    static DtestOutput client(String flags) {
        return new DtestOutput(false, List.of(flags.split(" ", -1)), true, true);
    }

    /** Returns the output in a pair of which one side is C's. */
    DtestOutput withC(Transport transport) {
        return new DtestOutput(
                server, flags, transport.hasReadsAndAtomicsInC(), !Cards.isIwarp(Dat.query(transport.entry())));
    }

    /** Checks all the output of a side. C reports wrong data with an ERR line, and may pass all the same. */
    void check(Program side) {
        side.assertFinds("^(.*(?:\\bERR|Error).*)$", List.of());
        checkBuffers(side);
        side.assertFinds(
                "Message PingPong: \\((.*?)\\)", tradesMessages() ? List.of(MESSAGES + " x " + size()) : List.of());
        side.assertFinds(
                "RDMA write PingPong: \\((.*?)\\)",
                pingPongLengths().stream()
                        .map(length -> burst() + " x " + length)
                        .toList());
        side.assertFinds(RESULT, List.of("PASSED"));
    }

    /** Checks the strings that this side found in its buffers. The output may hold the other side's too. */
    void checkBuffers(Program program) {
        String peer = server ? "client" : "server";
        String written = peer + " RDMA write data...";
        if (flags.contains("-w") && hasImmediateData) {
            written += "rdma writes completed == " + burst() + " last byte=" + (burst() - 1);
        }
        if (pingPongLengths().isEmpty() && (server || !flags.contains("-u"))) {
            program.assertFinds(label() + " RDMA write buffer contains: (.*)", List.of(written));
        }
        program.assertFinds(
                label() + " RCV RDMA read buffer contains: (.*)",
                tradesMessages() ? List.of(peer + " RDMA read data...") : List.of());
    }

    /** Checks what C's {@code -v} shows: the first byte and the length of each message. */
    void checkTraceOfC(Program side) {
        side.assertFinds(
                "RCV buffer\\[\\d+] \\S+ contains: (.*)",
                Collections.nCopies(tradesMessages() ? MESSAGES : 0, (server ? "0x55" : "0xaa") + " len=" + size()));
    }

    private String label() {
        return server ? "SERVER:" : "CLIENT:";
    }

    boolean tradesMessages() {
        return hasReads && pingPongLengths().isEmpty() && !flags.contains("-w");
    }

    private List<Integer> pingPongLengths() {
        if (flags.contains("-a")) {
            return SWEEP;
        }
        return flags.contains("-W") || flags.contains("-D") ? List.of(size()) : List.of();
    }

    private int size() {
        return flags.contains("-b") ? valueOf("-b") : 1;
    }

    private int burst() {
        return valueOf("-B");
    }

    private int valueOf(String flag) {
        return Integer.parseInt(flags.get(flags.indexOf(flag) + 1));
    }
}
