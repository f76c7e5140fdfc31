package org.jdapl.internal.mcm;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.ServiceType;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.mcm.wire.CmPeer;
import org.jdapl.internal.mcm.wire.UdCmMessage;

/** The connections that an adapter has started, each on a port of its own. */
final class ActiveConnections {
    private static final int HIGHEST_PORT = 0xffff;

    private final UdCmContext context;
    private final IntPredicate hasListener;
    private final Map<Integer, ActiveUdCmConnection> connections = new HashMap<>();
    private int nextPort = HIGHEST_PORT;

    ActiveConnections(UdCmContext context, IntPredicate hasListener) {
        this.context = context;
        this.hasListener = hasListener;
    }

    /**
     * Starts a connection to a port of an adapter.
     *
     * @param peerAddress the address as the application gave it
     */
    CmConnection connect(
            CmEndpoint owner,
            IaAddress adapter,
            int listenerPort,
            IaAddress peerAddress,
            long qualifier,
            byte[] privateData) {
        CmPeer listener = CmPeer.of(QueuePairAddress.of(adapter), listenerPort, CmPeer.NO_ID);
        int port = freePort();
        // The peer of a datagram endpoint must get the address from which that endpoint's datagrams leave.
        QueuePairAddress own =
                owner.serviceType() == ServiceType.RELIABLE ? context.addressToward(listener) : context.address();
        ActiveUdCmConnection connection = new ActiveUdCmConnection(
                context, context.newLocalPeer(own, port), listener, peerAddress, qualifier, connections::remove);
        connection.start(owner, privateData, context.cPeers().mayBeAt(adapter));
        connections.put(port, connection);
        return connection;
    }

    Optional<UdCmConnection> find(UdCmMessage message) {
        return Optional.<UdCmConnection>ofNullable(
                        connections.get(message.destination().port()))
                .filter(connection -> connection.matches(message));
    }

    Collection<ActiveUdCmConnection> connections() {
        return connections.values();
    }

    /** Allocates ports round-robin, so that a port is reused as late as possible. */
    private int freePort() {
        for (int tried = 0; tried < HIGHEST_PORT; tried++) {
            int port = nextPort;
            nextPort = port == 1 ? HIGHEST_PORT : port - 1;
            if (!connections.containsKey(port) && !hasListener.test(port)) {
                return port;
            }
        }
        throw new DatException(
                ReturnType.INSUFFICIENT_RESOURCES,
                "all " + HIGHEST_PORT
                        + " ports of this adapter are in use; close some endpoints or open another adapter");
    }
}
