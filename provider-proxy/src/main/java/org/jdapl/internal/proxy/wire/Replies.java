package org.jdapl.internal.proxy.wire;

import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.core.ProxyConnector;
import org.jdapl.internal.common.device.address.FabricAddress;

/** What a proxy answers. */
public final class Replies {
    private Replies() {}

    public record Done() {}

    public record Refused(ReturnType type, String reason) {}

    /** Says what an adapter can do, and into how many bytes its client should cut staged RDMA. */
    public record Welcome(ProxyConnector.Description ports, int segmentBytes) {}

    public record Addresses(FabricAddress port, IaAddress adapter) {}

    /** How many messages the handshake has sent again, and got again. */
    public record Repeats(long retries, long duplicates) {}

    /**
     * Names a new object.
     *
     * @param number the key of a region or a window, or the number of a queue pair
     * @param address where peers find a region
     */
    public record Created(int id, int number, long address) {
        public Created(int id) {
            this(id, 0, 0);
        }
    }
}
