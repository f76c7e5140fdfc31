package org.jdapl.internal.common.device.address;

import java.nio.ByteBuffer;
import org.jdapl.dat.Endpoint;
import org.jdapl.internal.common.buffer.RawMemory;

/**
 * The 40 bytes in front of a received datagram, in native memory of their own. They are InfiniBand's global route
 * header (GRH), which has the layout of an IPv6 header. On RoCE v2 over IPv4, their second half is an IPv4 header
 * instead. This class is not thread-safe.
 */
public final class GlobalRouteHeader {
    private static final int VERSION_SHIFT = 4;
    private static final int IPV6 = 6;
    private static final int SOURCE = 8;
    private static final int TARGET = 24;
    private static final int IPV4_HEADER = 20;
    private static final int IPV4_SOURCE = IPV4_HEADER + 12;
    private static final byte IPV4_WITHOUT_OPTIONS = 0x45;
    private static final int WORD = 0xffff;

    private final ByteBuffer bytes = RawMemory.allocateDirect(Endpoint.DATAGRAM_HEADER_BYTES);
    private final long address = RawMemory.addressOf(bytes);

    public long address() {
        return address;
    }

    /** Writes a header with the version and the two GIDs to an address. */
    public static void write(long address, Gid source, Gid target) {
        byte[] header = ByteBuffer.allocate(Endpoint.DATAGRAM_HEADER_BYTES)
                .put(0, (byte) (IPV6 << VERSION_SHIFT))
                .put(SOURCE, source.toBytes())
                .put(TARGET, target.toBytes())
                .array();
        RawMemory.copy(header, 0, address, header.length);
    }

    /** Fills in a datagram's source, whose GID is in this header. */
    public void readSource(DatagramSource source, int queuePair, int lid) {
        if (isIpv4()) {
            source.set(queuePair, lid, 0, Gid.lowHalfOfIpv4(bytes.getInt(IPV4_SOURCE)));
        } else {
            source.set(queuePair, lid, bytes.getLong(SOURCE), bytes.getLong(SOURCE + Long.BYTES));
        }
    }

    /** Before an IPv4 header the first half is undefined, and may look like IPv6 by chance, so the checksum decides. */
    private boolean isIpv4() {
        if (bytes.get(IPV4_HEADER) != IPV4_WITHOUT_OPTIONS) {
            return false;
        }
        int sum = 0;
        for (int at = IPV4_HEADER; at < Endpoint.DATAGRAM_HEADER_BYTES; at += Short.BYTES) {
            sum += Short.toUnsignedInt(bytes.getShort(at));
        }
        return bytes.get(0) >> VERSION_SHIFT != IPV6 || sum % WORD == 0;
    }
}
