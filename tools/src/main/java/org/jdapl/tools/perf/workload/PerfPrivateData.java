package org.jdapl.tools.perf.workload;

import java.nio.ByteBuffer;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tools.cli.CommandException;

/**
 * The private data of the request and of the accept.
 *
 * <pre>
 * "perf" (4) | version (1) | test (1) | flags (1) | largest size (4) | idle connections (4)
 *     | the server's qualifier for more connections, or for channels (4)
 *     | triplet of the target (16) | triplet of the control buffer (16)
 * </pre>
 */
record PerfPrivateData(PerfConfig config, int qualifier, RemoteRegion target, RemoteRegion control) {
    private static final int MAGIC = 0x7065_7266;
    private static final byte VERSION = 1;
    private static final int BYTES = 19 + 2 * RemoteRegion.TRIPLET_BYTES;
    private static final int BLOCKING = 1;
    private static final int VERIFY = 2;

    byte[] encode() {
        return ByteBuffer.allocate(BYTES)
                .putInt(MAGIC)
                .put(VERSION)
                .put(config.test().code())
                .put((byte) ((config.blocking() ? BLOCKING : 0) | (config.verify() ? VERIFY : 0)))
                .putInt(config.largestSize())
                .putInt(config.idle())
                .putInt(qualifier)
                .put(target.toTriplet())
                .put(control.toTriplet())
                .array();
    }

    static PerfPrivateData decode(byte[] privateData) {
        ByteBuffer bytes = ByteBuffer.wrap(privateData);
        if (privateData.length < BYTES || bytes.getInt() != MAGIC || bytes.get() != VERSION) {
            throw new CommandException("the peer is not this version of jdapl perf");
        }
        byte code = bytes.get();
        byte flags = bytes.get();
        int size = bytes.getInt();
        int idle = bytes.getInt();
        for (TestKind test : TestKind.values()) {
            if (test.code() == code
                    && size >= test.minSize()
                    && size <= test.largestSize()
                    && idle >= 0
                    && idle <= PerfConfig.MAX_IDLE) {
                PerfConfig config = new PerfConfig(test, size, idle, (flags & BLOCKING) != 0, (flags & VERIFY) != 0);
                return new PerfPrivateData(config, bytes.getInt(), triplet(bytes), triplet(bytes));
            }
        }
        throw new CommandException("the peer wants test number " + code + " with " + size + " bytes and " + idle
                + " idle connections, which this version of jdapl perf does not support");
    }

    private static RemoteRegion triplet(ByteBuffer bytes) {
        byte[] triplet = new byte[RemoteRegion.TRIPLET_BYTES];
        bytes.get(triplet);
        return RemoteRegion.fromTriplet(triplet);
    }
}
