package org.jdapl.internal.channel.endpoint;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A message between the libraries at the two ends of a connection, in version 1 of the format. It travels as a send, so
 * unread records do not hold it up. A send of no bytes is a doorbell. Numbers are little-endian.
 *
 * <pre>
 * 0 type (4) | 4 value (4) | 8 the number of an exposure (8) | 16 an offset in it (8)
 * </pre>
 */
public record ChannelControl(int type, int value, long exposure, long offset) {
    static final int BYTES = 24;

    /** The value is 1 if the sender has mapped the receiver's region. */
    public static final int READY = 1;

    /** The owner is about to revoke an exposure. */
    public static final int WITHDRAW = 2;

    /** The sender has finished its transfers on that exposure, and starts no more. */
    public static final int WITHDRAWN = 3;

    /** Asks the owner to copy as many bytes as the value says from an exposure to its bounce buffer. */
    public static final int FETCH = 4;

    /** Asks the owner to copy the other way. */
    public static final int STORE = 5;

    /** Answers one of those two. The value is one of the next three. */
    public static final int ANSWER = 6;

    public static final int DONE = 0;
    public static final int NOT_EXPOSED = 1;
    public static final int COPY_FAILED = 2;

    public static ChannelControl of(int type, int value) {
        return new ChannelControl(type, value, 0, 0);
    }

    static ChannelControl readFrom(ByteBuffer bytes) {
        bytes.order(ByteOrder.LITTLE_ENDIAN);
        return new ChannelControl(bytes.getInt(), bytes.getInt(), bytes.getLong(), bytes.getLong());
    }

    void writeTo(ByteBuffer bytes) {
        bytes.order(ByteOrder.LITTLE_ENDIAN)
                .putInt(type)
                .putInt(value)
                .putLong(exposure)
                .putLong(offset);
    }
}
