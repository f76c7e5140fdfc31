package org.jdapl.tools.perf;

import java.nio.ByteBuffer;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tools.cli.CommandException;

/**
 * The private data of the request and of the accept.
 *
 * <pre>
 * "perf" (4) | version (1) | test (1) | flags (1) | largest size (4) | idle connections (4)
 *     | the server's qualifier for more connections (4) | triplet of the target (16) | triplet of the mailbox (16)
 * </pre>
 */
public record PerfPrivateData(PerfConfig plan, int qualifier, RemoteRegion target, RemoteRegion mailbox) {
    private static final int MAGIC = 0x7065_7266;
    private static final byte VERSION = 1;
    private static final int BYTES = 19 + 2 * RemoteRegion.TRIPLET_BYTES;
    private static final int BLOCKING = 1;
    private static final int VERIFY = 2;

    public byte[] encode() {
        return ByteBuffer.allocate(BYTES)
                .putInt(MAGIC)
                .put(VERSION)
                .put(plan.test().code)
                .put((byte) ((plan.blocking() ? BLOCKING : 0) | (plan.verify() ? VERIFY : 0)))
                .putInt(plan.largestSize())
                .putInt(plan.idle())
                .putInt(qualifier)
                .put(target.toTriplet())
                .put(mailbox.toTriplet())
                .array();
    }

    public static PerfPrivateData decode(byte[] privateData) {
        ByteBuffer bytes = ByteBuffer.wrap(privateData);
        if (privateData.length < BYTES || bytes.getInt() != MAGIC || bytes.get() != VERSION) {
            throw new CommandException("the peer is not this version of jdapl perf");
        }
        byte code = bytes.get();
        byte flags = bytes.get();
        int size = bytes.getInt();
        int idle = bytes.getInt();
        for (TestKind test : TestKind.values()) {
            if (test.code == code && size >= test.leastSize() && idle >= 0 && idle <= PerfConfig.MAX_IDLE) {
                PerfConfig plan = new PerfConfig(test, size, idle, (flags & BLOCKING) != 0, (flags & VERIFY) != 0);
                return new PerfPrivateData(plan, bytes.getInt(), triplet(bytes), triplet(bytes));
            }
        }
        throw new CommandException("the peer wants test number " + code + " with " + size + " bytes and " + idle
                + " idle connections, which is unknown here");
    }

    private static RemoteRegion triplet(ByteBuffer bytes) {
        byte[] triplet = new byte[RemoteRegion.TRIPLET_BYTES];
        bytes.get(triplet);
        return RemoteRegion.fromTriplet(triplet);
    }
}
