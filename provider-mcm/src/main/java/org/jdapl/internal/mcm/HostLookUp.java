package org.jdapl.internal.mcm;

import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.handshake.Connection;
import org.jdapl.internal.common.handshake.ConnectionOwner;
import org.jspecify.annotations.Nullable;

/** An attempt to reach an IP address of this host, which first asks the directory who listens on the port. */
final class HostLookUp implements Connection {
    private final ConnectionOwner owner;
    private final String peerName;
    private final Function<IaAddress, Connection> connector;
    private @Nullable Connection attempt;
    private boolean abandoned;

    /**
     * Prepares an attempt.
     *
     * @param connector sends the request to the adapter that was found
     */
    HostLookUp(ConnectionOwner owner, String peerName, Function<IaAddress, Connection> connector) {
        this.owner = owner;
        this.peerName = peerName;
        this.connector = connector;
    }

    /** Tells whether an IP address is one of this host's. */
    static boolean isLocal(InetAddress host) {
        try {
            return host.isLoopbackAddress() || NetworkInterface.getByInetAddress(host) != null;
        } catch (SocketException e) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    "cannot tell whether " + host.getHostAddress() + " is this host (" + e.getMessage()
                            + "); use localhost",
                    e);
        }
    }

    /** Goes on with the directory's answer. */
    void found(Optional<IaAddress> holder) {
        if (abandoned) {
            return;
        }
        if (holder.isEmpty()) {
            owner.ended(EventType.NON_PEER_REJECTED, Message.NO_DATA, "nothing listens at " + peerName);
            return;
        }
        try {
            attempt = connector.apply(holder.get());
        } catch (DatException e) {
            owner.ended(EventType.UNREACHABLE, Message.NO_DATA, peerName + " cannot be reached: " + e.getMessage());
        }
    }

    @Override
    public void disconnect() {
        Objects.requireNonNull(attempt).disconnect();
    }

    @Override
    public void abandon() {
        abandoned = true;
        if (attempt != null) {
            attempt.abandon();
        }
    }
}
