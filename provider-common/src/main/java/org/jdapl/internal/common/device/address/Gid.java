package org.jdapl.internal.common.device.address;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A port's 128-bit global identifier, as two big-endian halves. */
public record Gid(long high, long low) {
    public static final int BYTES = 16;
    public static final Gid UNKNOWN = new Gid(0, 0);
    public static final long LINK_LOCAL_PREFIX = 0xfe80L << 48;

    private static final long IPV4_MAPPED = 0xffff;

    public static Gid of(byte[] bytes) {
        ByteBuffer halves = ByteBuffer.wrap(bytes);
        return new Gid(halves.getLong(), halves.getLong());
    }

    /** Returns the GID that RoCE gives an IP address. */
    public static Gid of(InetAddress address) {
        byte[] bytes = address.getAddress();
        return bytes.length == BYTES
                ? of(bytes)
                : new Gid(0, lowHalfOfIpv4(ByteBuffer.wrap(bytes).getInt()));
    }

    public static long lowHalfOfIpv4(int address) {
        return (IPV4_MAPPED << Integer.SIZE) | Integer.toUnsignedLong(address);
    }

    /** Tells whether this stands for an IPv4 address. RoCE cannot join such a GID to one that does not. */
    public boolean isIpv4() {
        return high == 0 && low >>> Integer.SIZE == IPV4_MAPPED;
    }

    public boolean isLinkLocal() {
        return high == LINK_LOCAL_PREFIX;
    }

    public byte[] toBytes() {
        return ByteBuffer.allocate(BYTES).putLong(high).putLong(low).array();
    }

    @Override
    public String toString() {
        return inGroups(toBytes());
    }

    /** Writes a GID or a GUID in hexadecimal, with a colon after each two bytes. */
    public static String inGroups(byte[] bytes) {
        return String.join(":", HexFormat.of().formatHex(bytes).split("(?<=\\G.{4})(?=.)", -1));
    }

    // Linking the generated forms of these two would slow down the first connection by tens of milliseconds.

    @Override
    public boolean equals(@Nullable Object object) {
        return object instanceof Gid other && high == other.high && low == other.low;
    }

    @Override
    public int hashCode() {
        return 31 * Long.hashCode(high) + Long.hashCode(low);
    }
}
