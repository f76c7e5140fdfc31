package org.jdapl.internal.mcm;

import org.jdapl.internal.common.handshake.QueuePairAddress;

/** What a request has in common with its duplicates, and with all that its sender says later about that connection. */
record RequestKey(QueuePairAddress manager, int port, int id, int listenerPort) {
    static RequestKey of(Message message) {
        Party source = message.source();
        return new RequestKey(
                source.manager(),
                source.port(),
                source.id(),
                message.destination().port());
    }
}
