package org.jdapl.internal.openib.ffi;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.buffer.RawMemory;
import org.jdapl.internal.openib.ffi.RdmacmAbi.SockaddrIn;
import org.jdapl.internal.openib.ffi.RdmacmAbi.SockaddrIn6;
import org.jdapl.internal.value.IpAddresses;

/**
 * Writes and reads the {@code sockaddr_in} and {@code sockaddr_in6} of an rdma_cm id. An id is on one interface, so a
 * link-local address with no scope gets that of the id's local address.
 */
public final class SocketAddresses {
    private static final int IPV6_BYTES = 16;

    private SocketAddresses() {}

    public static byte[] of(IaAddress address, int port, IaAddress local) {
        InetAddress host = address.host();
        if (host instanceof Inet4Address) {
            return VerbsLibrary.struct(SockaddrIn.SIZE)
                    .putShort(SockaddrIn.SIN_FAMILY, (short) RdmacmAbi.AF_INET)
                    .put(SockaddrIn.SIN_ADDR, host.getAddress())
                    .order(ByteOrder.BIG_ENDIAN)
                    .putShort(SockaddrIn.SIN_PORT, (short) port)
                    .array();
        }
        return VerbsLibrary.struct(SockaddrIn6.SIZE)
                .putShort(SockaddrIn6.SIN6_FAMILY, (short) RdmacmAbi.AF_INET6)
                .put(SockaddrIn6.SIN6_ADDR, host.getAddress())
                .putInt(SockaddrIn6.SIN6_SCOPE_ID, scopeOr(IpAddresses.scopeOf(host), local))
                .order(ByteOrder.BIG_ENDIAN)
                .putShort(SockaddrIn6.SIN6_PORT, (short) port)
                .array();
    }

    /** Returns the host in the {@code sockaddr_storage} at a native address. */
    public static IaAddress hostAt(long at, IaAddress local) {
        ByteBuffer struct = VerbsLibrary.struct(SockaddrIn6.SIZE);
        RawMemory.copy(at, struct.array(), 0, SockaddrIn6.SIZE);
        if (struct.getShort(SockaddrIn6.SIN6_FAMILY) != RdmacmAbi.AF_INET6) {
            return IaAddress.fromBytes(struct.array());
        }
        byte[] host = Arrays.copyOfRange(struct.array(), SockaddrIn6.SIN6_ADDR, SockaddrIn6.SIN6_ADDR + IPV6_BYTES);
        return IaAddress.of(IpAddresses.of(host, scopeOr(struct.getInt(SockaddrIn6.SIN6_SCOPE_ID), local)));
    }

    private static int scopeOr(int scope, IaAddress local) {
        return scope != 0 ? scope : IpAddresses.scopeOf(local.host());
    }
}
