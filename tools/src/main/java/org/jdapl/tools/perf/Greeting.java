package org.jdapl.tools.perf;

import java.nio.ByteBuffer;
import org.jdapl.dat.RemoteRegion;
import org.jdapl.tools.common.Failure;

/**
 * The private data of the request and of the accept.
 *
 * <pre>
 * "perf" (4) | version (1) | test (1) | size (4) | triplet of the inbox (16) | triplet of the mailbox (16)
 * </pre>
 */
record Greeting(Plan plan, RemoteRegion inbox, RemoteRegion mailbox) {
    private static final int MAGIC = 0x7065_7266;
    private static final byte VERSION = 1;
    private static final int BYTES = 10 + 2 * RemoteRegion.TRIPLET_BYTES;

    byte[] encode() {
        return ByteBuffer.allocate(BYTES)
                .putInt(MAGIC)
                .put(VERSION)
                .put(plan.test().code)
                .putInt(plan.size())
                .put(inbox.toTriplet())
                .put(mailbox.toTriplet())
                .array();
    }

    static Greeting decode(byte[] privateData) {
        ByteBuffer bytes = ByteBuffer.wrap(privateData);
        if (privateData.length < BYTES || bytes.getInt() != MAGIC || bytes.get() != VERSION) {
            throw new Failure("the peer is not this version of jdapl perf");
        }
        byte code = bytes.get();
        int size = bytes.getInt();
        for (TestKind test : TestKind.values()) {
            if (test.code == code && size >= test.leastSize()) {
                return new Greeting(new Plan(test, size), triplet(bytes), triplet(bytes));
            }
        }
        throw new Failure("the peer wants test number " + code + " with " + size + " bytes, which is unknown here");
    }

    private static RemoteRegion triplet(ByteBuffer bytes) {
        byte[] triplet = new byte[RemoteRegion.TRIPLET_BYTES];
        bytes.get(triplet);
        return RemoteRegion.fromTriplet(triplet);
    }
}
