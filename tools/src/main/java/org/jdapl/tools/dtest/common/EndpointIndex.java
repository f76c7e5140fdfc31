package org.jdapl.tools.dtest.common;

import java.nio.ByteBuffer;
import org.jdapl.tools.cli.CommandException;

/** The private data of C's dtestx and dtestsrq: the number of the endpoint that is to accept, big-endian. */
public final class EndpointIndex {
    private EndpointIndex() {}

    public static byte[] toPrivateData(int index) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(index).array();
    }

    /** Returns the index at the start of the peer's private data, and fails unless the index is below {@code count}. */
    public static int in(byte[] privateData, int count) {
        if (privateData.length < Integer.BYTES) {
            throw new CommandException("the peer sent " + privateData.length
                    + " bytes of private data, but this test needs at least " + Integer.BYTES);
        }
        int index = ByteBuffer.wrap(privateData).getInt();
        if (index < 0 || index >= count) {
            throw new CommandException("the peer names connection " + index + ", but this side's last connection is "
                    + (count - 1) + "; both sides need the same program and flags");
        }
        return index;
    }
}
