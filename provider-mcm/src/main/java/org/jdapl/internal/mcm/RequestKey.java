package org.jdapl.internal.mcm;

import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.mcm.wire.CmPeer;
import org.jdapl.internal.mcm.wire.UdCmMessage;
import org.jspecify.annotations.Nullable;

/**
 * Identifies a connection on the passive side. A REQ shares its key with its duplicates and with its sender's later
 * messages.
 */
record RequestKey(QueuePairAddress cmQp, int port, int id, int listenerPort) {
    static RequestKey of(UdCmMessage message) {
        CmPeer source = message.source();
        return new RequestKey(
                source.cmQp(), source.port(), source.id(), message.destination().port());
    }

    // Linking the generated forms of these two would slow down the first connection by tens of milliseconds.

    @Override
    public boolean equals(@Nullable Object object) {
        return object instanceof RequestKey other
                && cmQp.equals(other.cmQp)
                && port == other.port
                && id == other.id
                && listenerPort == other.listenerPort;
    }

    @Override
    public int hashCode() {
        return 31 * (31 * (31 * cmQp.hashCode() + port) + id) + listenerPort;
    }
}
