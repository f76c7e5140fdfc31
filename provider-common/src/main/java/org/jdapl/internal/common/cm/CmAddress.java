package org.jdapl.internal.common.cm;

import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;

/**
 * The 28 bytes that name a queue pair in the messages of C's scm, ucm and mcm providers ({@code dcm_addr}).
 *
 * @param family the family of the socket address that these bytes overlay, or 0 for an endpoint
 * @param scope the last four bytes, big-endian: a three-byte tag whose meaning is up to the provider, and then the type
 *     of the queue pair
 */
public record CmAddress(int family, QueuePairAddress queuePair, int scope) {
    public static final CmAddress NONE =
            new CmAddress(0, new QueuePairAddress(new FabricAddress(0, Gid.UNKNOWN), 0), 0);

    private static final int LID = 2;
    private static final int QUEUE_PAIR = 4;
    private static final int GID = 8;
    private static final int SCOPE = 24;

    private static final int AF_INET = 2;
    private static final int AF_INET6 = 10;
    private static final int TYPE_MASK = 0xff;
    private static final int RELIABLE = 2;
    private static final int DATAGRAM = 4;

    /** Returns the address of an endpoint. */
    public static CmAddress of(QueuePairAddress queuePair, ServiceType type) {
        return new CmAddress(0, queuePair, type == ServiceType.DATAGRAM ? DATAGRAM : RELIABLE);
    }

    /**
     * Returns a socket's {@code sockaddr_in} or {@code sockaddr_in6}. The port overlays the LID, an IPv4 address the QP
     * number, and an IPv6 address the GID. The scope stays 0, since it means nothing on another host.
     */
    public static CmAddress of(InetSocketAddress socket) {
        if (socket.getAddress() instanceof Inet6Address host) {
            return new CmAddress(
                    AF_INET6, new QueuePairAddress(new FabricAddress(socket.getPort(), Gid.of(host)), 0), 0);
        }
        int host = ByteBuffer.wrap(socket.getAddress().getAddress()).getInt();
        return new CmAddress(AF_INET, new QueuePairAddress(new FabricAddress(socket.getPort(), Gid.UNKNOWN), host), 0);
    }

    public static CmAddress read(ByteBuffer bytes, int at) {
        FabricAddress port = new FabricAddress(
                Short.toUnsignedInt(bytes.getShort(at + LID)),
                new Gid(bytes.getLong(at + GID), bytes.getLong(at + GID + Long.BYTES)));
        return new CmAddress(
                Short.toUnsignedInt(Short.reverseBytes(bytes.getShort(at))),
                new QueuePairAddress(port, bytes.getInt(at + QUEUE_PAIR)),
                bytes.getInt(at + SCOPE));
    }

    /** Returns the provider's tag in the scope of an adapter's address. */
    public static int providerTagOf(IaAddress adapter) {
        return adapter.scope() >>> Byte.SIZE;
    }

    public void write(ByteBuffer bytes, int at) {
        bytes.putShort(at, Short.reverseBytes((short) family))
                .putShort(at + LID, (short) port().lid())
                .putInt(at + QUEUE_PAIR, queuePair.number())
                .put(at + GID, port().gid().toBytes())
                .putInt(at + SCOPE, scope);
    }

    public FabricAddress port() {
        return queuePair.port();
    }

    public ServiceType type() {
        return (scope & TYPE_MASK) == DATAGRAM ? ServiceType.DATAGRAM : ServiceType.RELIABLE;
    }

    /** Returns the provider's tag, which is the first three bytes of the scope. */
    public int providerTag() {
        return scope >>> Byte.SIZE;
    }

    public CmAddress withProviderTag(int tag) {
        return new CmAddress(family, queuePair, (tag << Byte.SIZE) | (scope & TYPE_MASK));
    }

    /** Returns a copy with the family that C gives to the address of an adapter. */
    public CmAddress withAdapterFamily() {
        return new CmAddress(AF_INET6, queuePair, scope);
    }

    public IaAddress toAdapterAddress() {
        return IaAddress.ofFabric(port().lid(), queuePair.number(), port().gid().toBytes(), scope);
    }
}
