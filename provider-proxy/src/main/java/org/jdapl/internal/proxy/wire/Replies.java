package org.jdapl.internal.proxy.wire;

import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.core.ProxyConnector;
import org.jdapl.internal.common.device.address.FabricAddress;

/**
 * The proxy's replies to {@link Requests}.
 *
 * <p>{@link Codec} sends each record's simple name and its components in order, and those bytes are released. So do not
 * rename a record or reorder its components.
 */
public final class Replies {
    private Replies() {}

    /** The request succeeded, and has no result. */
    public record Done() {}

    /** The request failed, and the client throws an exception with this type and message. */
    public record Refused(ReturnType type, String reason) {}

    /**
     * The attributes of an adapter.
     *
     * @param segmentBytes the size of the pieces into which the client splits RDMA through a bounce buffer
     */
    public record Welcome(ProxyConnector.Description transport, int segmentBytes) {}

    /** The current addresses of the device's port and of the adapter. */
    public record Addresses(FabricAddress port, IaAddress adapter) {}

    /** How many messages the CM has retransmitted, and how many duplicates it has received. */
    public record Repeats(long retransmissions, long duplicates) {}

    /**
     * The id of a new object.
     *
     * @param number the remote key of a region or a window, or the number of a QP
     * @param address the address by which peers access a region
     */
    public record Created(int id, int number, long address) {
        public Created(int id) {
            this(id, 0, 0);
        }
    }
}
