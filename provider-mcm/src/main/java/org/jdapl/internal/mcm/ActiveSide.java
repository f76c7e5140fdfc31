package org.jdapl.internal.mcm;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.handshake.Connection;
import org.jdapl.internal.common.handshake.ConnectionOwner;

/** The exchanges that an adapter has started, each on a port of its own. */
final class ActiveSide {
    private static final int HIGHEST_PORT = 0xffff;

    private final Station station;
    private final PassiveSide listeners;
    private final Map<Integer, ActiveExchange> exchanges = new HashMap<>();
    private int nextPort = HIGHEST_PORT;

    ActiveSide(Station station, PassiveSide listeners) {
        this.station = station;
        this.listeners = listeners;
    }

    /**
     * Sends a request.
     *
     * @param peerAddress the address as the application gave it
     */
    Connection connect(
            ConnectionOwner owner, Party listener, IaAddress peerAddress, long qualifier, byte[] privateData) {
        int port = freePort();
        ActiveExchange exchange =
                new ActiveExchange(station, port, listener, peerAddress, qualifier, exchanges::remove);
        exchange.start(owner, privateData);
        exchanges.put(port, exchange);
        return exchange;
    }

    Optional<Exchange> find(Message message) {
        return Optional.<Exchange>ofNullable(exchanges.get(message.destination().port()))
                .filter(exchange -> exchange.matches(message));
    }

    Collection<ActiveExchange> exchanges() {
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
