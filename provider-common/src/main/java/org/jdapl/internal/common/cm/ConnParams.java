package org.jdapl.internal.common.cm;

import java.util.List;
import java.util.Optional;

/**
 * The limits that a REQ or a REP states for its sender. Each limit takes one byte on the wire.
 *
 * @param mtu the MTU in bytes, or 0 if the sender states none
 * @param rdmaReadsIn how many RDMA reads the sender serves at a time
 */
public record ConnParams(int mtu, int rdmaReadsIn) {
    public static final ConnParams NONE = new ConnParams(0, 0);

    public static final int MAX_READS = 0xff;

    private static final List<Integer> MTU_BY_CODE = List.of(0, 256, 512, 1024, 2048, 4096);

    /** Decodes the two bytes, or returns nothing if the MTU code is invalid. */
    public static Optional<ConnParams> decode(byte mtuCode, byte reads) {
        return mtuCode < 0 || mtuCode >= MTU_BY_CODE.size()
                ? Optional.empty()
                : Optional.of(new ConnParams(MTU_BY_CODE.get(mtuCode), Byte.toUnsignedInt(reads)));
    }

    public byte mtuCode() {
        return (byte) MTU_BY_CODE.indexOf(mtu);
    }

    public byte readsCode() {
        return (byte) Math.min(rdmaReadsIn, MAX_READS);
    }
}
