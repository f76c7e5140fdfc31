package org.jdapl.tools.dtest.ext;

import org.jdapl.dat.RemoteRegion;
import org.jdapl.tools.cli.Converters;
import org.jdapl.tools.dtest.common.AbstractOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of C's dtestx, with C's defaults. */
final class DtestxOptions extends AbstractOptions {
    static final int DEFAULT_QUALIFIER = 31_112;
    static final int DEFAULT_SIZE = 256;

    private static final int DEFAULT_ENDPOINTS = 4;
    private static final int MAX_ENDPOINTS = 1000;

    @Option(
            names = "-c",
            order = 10,
            description = "Be the client. This flag needs -h, and -h alone has the same effect.")
    boolean client;

    @Option(
            names = "-b",
            order = 11,
            converter = Converters.Size.class,
            paramLabel = "N",
            description = "Bytes in the RDMA write or in each datagram, at least " + RemoteRegion.TRIPLET_BYTES
                    + " (default: " + DEFAULT_SIZE
                    + "). A datagram is capped at the adapter's maximum transmission unit (MTU).")
    int size = DEFAULT_SIZE;

    @Option(
            names = "-u",
            order = 12,
            description = "Test unreliable datagrams (UD), with " + DEFAULT_ENDPOINTS
                    + " endpoints on each side. A lost datagram fails the test. cma entries do not support this.")
    boolean datagrams;

    @Option(
            names = "-U",
            order = 13,
            paramLabel = "N",
            description = "Like -u, but with N endpoints (at most " + MAX_ENDPOINTS + ").")
    @Nullable
    Integer endpoints;

    @Option(names = "-m", order = 14, description = "With -u or -U: use all the endpoints, not just the first.")
    boolean spread;

    @Option(
            names = "-p",
            order = 15,
            description = "At the end, print the counters of the adapter, the endpoints and the event dispatchers.")
    boolean counters;

    @Option(
            names = "-q",
            order = 16,
            description = "Print the entry's provider-specific attributes and its address, and run no test.")
    boolean query;

    @Option(names = "--help", order = 31, usageHelp = true, description = "Print this help.")
    boolean help;

    /** Validates the flags, and returns the mode that they select. */
    Mode mode(boolean server) {
        if (client && server) {
            throw usageError("-c needs -h HOST");
        }
        requireAtLeast("-b", size, RemoteRegion.TRIPLET_BYTES);
        if (endpoints != null) {
            requireAtLeast("-U", endpoints, 1);
            if (endpoints > MAX_ENDPOINTS) {
                noteFlag("-U is capped at " + MAX_ENDPOINTS + ", as in C");
            }
            noteNoEffect("with -U", "-u");
            return new Mode(size, Math.min(endpoints, MAX_ENDPOINTS), spread);
        }
        if (!datagrams) {
            noteNoEffect("without -u or -U", "-m");
        }
        return new Mode(size, datagrams ? DEFAULT_ENDPOINTS : 0, spread && datagrams);
    }
}
