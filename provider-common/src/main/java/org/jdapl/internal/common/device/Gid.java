package org.jdapl.internal.common.device;

import java.nio.ByteBuffer;
import java.util.HexFormat;

/** A port's 128-bit global identifier, as two big-endian halves. */
public record Gid(long high, long low) {
    public static final int BYTES = 16;
    public static final Gid UNKNOWN = new Gid(0, 0);

    public static Gid of(byte[] bytes) {
        ByteBuffer halves = ByteBuffer.wrap(bytes);
        return new Gid(halves.getLong(), halves.getLong());
    }

    public byte[] toBytes() {
        return ByteBuffer.allocate(BYTES).putLong(high).putLong(low).array();
    }

    @Override
    public String toString() {
        return String.join(":", HexFormat.of().formatHex(toBytes()).split("(?<=\\G.{4})(?=.)", -1));
    }
}
