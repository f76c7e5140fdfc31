package org.jdapl.tools.dtest.common;

import java.nio.ByteBuffer;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.pair.DataPattern;

/** The private data of C's dtest and dtestcm: 48 bytes that count upwards. */
public enum PrivateDataPattern {
    REQUEST(1),
    ACCEPT(2);

    private static final int BYTES = 48;

    private final int first;

    PrivateDataPattern(int first) {
        this.first = first;
    }

    public byte[] bytes() {
        byte[] pattern = new byte[BYTES];
        for (int i = 0; i < BYTES; i++) {
            pattern[i] = (byte) (first + i);
        }
        return pattern;
    }

    /** Fails unless the data starts with this pattern. Some providers pad private data. */
    public void check(byte[] privateData) {
        if (privateData.length < BYTES) {
            throw new CommandException(
                    "the peer sent " + privateData.length + " bytes of private data, but this test needs " + BYTES);
        }
        DataPattern.requireEqual(
                "the peer's private data", ByteBuffer.wrap(bytes()), ByteBuffer.wrap(privateData, 0, BYTES), 0);
    }
}
