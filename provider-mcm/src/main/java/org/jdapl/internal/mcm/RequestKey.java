package org.jdapl.internal.mcm;

import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.mcm.wire.CmPeer;
import org.jdapl.internal.mcm.wire.UdCmMessage;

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
}
