package org.jdapl.internal.mcm;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.mcm.wire.CmPeer;
import org.jdapl.internal.mcm.wire.UdCmMessage;

/** The exchanges that an adapter has started, each on a port of its own. */
final class ActiveConnections {
    private static final int HIGHEST_PORT = 0xffff;

    private final UdCmContext station;
    private final PassiveConnections listeners;
    private final Map<Integer, ActiveUdCmConnection> exchanges = new HashMap<>();
    private int nextPort = HIGHEST_PORT;

    ActiveConnections(UdCmContext station, PassiveConnections listeners) {
        this.station = station;
        this.listeners = listeners;
    }

    /**
     * Sends a request.
     *
     * @param peerAddress the address as the application gave it
     */
    CmConnection connect(CmEndpoint owner, CmPeer listener, IaAddress peerAddress, long qualifier, byte[] privateData) {
        int port = freePort();
        ActiveUdCmConnection exchange =
                new ActiveUdCmConnection(station, port, listener, peerAddress, qualifier, exchanges::remove);
        exchange.start(owner, privateData);
        exchanges.put(port, exchange);
        return exchange;
    }

    Optional<UdCmConnection> find(UdCmMessage message) {
        return Optional.<UdCmConnection>ofNullable(
                        exchanges.get(message.destination().port()))
                .filter(exchange -> exchange.matches(message));
    }

    Collection<ActiveUdCmConnection> exchanges() {
        return exchanges.values();
    }

    /** Goes round the ports, so that each rests for as long as possible. */
    private int freePort() {
        for (int tried = 0; tried < HIGHEST_PORT; tried++) {
            int port = nextPort;
            nextPort = port == 1 ? HIGHEST_PORT : port - 1;
            if (!exchanges.containsKey(port) && !listeners.listensOn(port)) {
                return port;
            }
        }
        throw new DatException(
                ReturnType.INSUFFICIENT_RESOURCES,
                "all " + HIGHEST_PORT
                        + " ports of this adapter are in use; close some endpoints or open another adapter");
    }
}
