package org.jdapl.internal.mcm;

import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.mcm.wire.CmPeer;
import org.jdapl.internal.mcm.wire.UdCmMessage;

/** What a request has in common with its duplicates, and with all that its sender says later about that connection. */
record RequestKey(QueuePairAddress manager, int port, int id, int listenerPort) {
    static RequestKey of(UdCmMessage message) {
        CmPeer source = message.source();
        return new RequestKey(
                source.manager(),
                source.port(),
                source.id(),
                message.destination().port());
    }
}
