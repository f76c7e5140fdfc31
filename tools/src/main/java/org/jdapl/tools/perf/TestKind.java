package org.jdapl.tools.perf;

import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.perf.workload.AtomicLatency;
import org.jdapl.tools.perf.workload.ConnectRate;
import org.jdapl.tools.perf.workload.PerfConnection;
import org.jdapl.tools.perf.workload.ReadBandwidth;
import org.jdapl.tools.perf.workload.ReadLatency;
import org.jdapl.tools.perf.workload.SendBandwidth;
import org.jdapl.tools.perf.workload.SendLatency;
import org.jdapl.tools.perf.workload.Workload;
import org.jdapl.tools.perf.workload.WriteBandwidth;
import org.jdapl.tools.perf.workload.WriteLatency;

/** The tests. */
public enum TestKind {
    SEND_LAT("send-lat", 1, 8),
    WRITE_LAT("write-lat", 2, 8),
    READ_LAT("read-lat", 5, 8),
    ATOMIC_LAT("atomic-lat", 6, Long.BYTES),
    SEND_BW("send-bw", 3, 64 << 10),
    WRITE_BW("write-bw", 4, 64 << 10),
    READ_BW("read-bw", 7, 64 << 10),
    CONNECT("connect", 8, 0),
    REGISTER("register", 9, 1 << 20),
    REGISTER_CACHED("register-cached", 10, 1 << 20);

    /** What stands for it in a {@link PerfPrivateData}. */
    final byte code;

    final int usualSize;

    private final String word;

    TestKind(String word, int code, int usualSize) {
        this.word = word;
        this.code = (byte) code;
        this.usualSize = usualSize;
    }

    public boolean isRoundTrip() {
        return this == SEND_LAT || this == WRITE_LAT;
    }

    /** Tells whether it needs no peer. */
    boolean isSolo() {
        return this == REGISTER || this == REGISTER_CACHED;
    }

    public boolean reads() {
        return this == READ_LAT || this == READ_BW;
    }

    /** Returns the operations that one step's time is divided by. */
    int operationsPerStep() {
        return isRoundTrip() ? 2 : 1;
    }

    /** A write can be seen to arrive only by its last byte. */
    int leastSize() {
        return switch (this) {
            case WRITE_LAT, REGISTER, REGISTER_CACHED -> 1;
            case ATOMIC_LAT -> Long.BYTES;
            default -> 0;
        };
    }

    int largestSize() {
        return this == ATOMIC_LAT || this == CONNECT ? usualSize : Integer.MAX_VALUE;
    }

    Workload workload(PerfConnection channel) {
        return switch (this) {
            case SEND_LAT -> new SendLatency(channel);
            case WRITE_LAT -> new WriteLatency(channel);
            case READ_LAT -> new ReadLatency(channel);
            case ATOMIC_LAT -> new AtomicLatency(channel);
            case SEND_BW -> new SendBandwidth(channel);
            case WRITE_BW -> new WriteBandwidth(channel);
            case READ_BW -> new ReadBandwidth(channel);
            case CONNECT -> new ConnectRate(channel);
            case REGISTER, REGISTER_CACHED -> throw new CommandException(this + " has no server");
        };
    }

    @Override
    public String toString() {
        return word;
    }
}
