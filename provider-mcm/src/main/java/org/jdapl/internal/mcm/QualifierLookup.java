package org.jdapl.internal.mcm;

import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.mcm.wire.CmCodec;
import org.jdapl.internal.mcm.wire.UdCmMessage;
import org.jspecify.annotations.Nullable;

/** An attempt to reach an IP address of this host, which first asks the directory who listens on the port. */
final class QualifierLookup implements CmConnection {
    private final CmEndpoint owner;
    private final CmCodec format;
    private final String peerName;
    private final Function<IaAddress, CmConnection> connector;
    private @Nullable CmConnection attempt;
    private boolean abandoned;

    /**
     * Prepares an attempt.
     *
     * @param connector sends the request to the adapter that was found
     */
    QualifierLookup(CmEndpoint owner, CmCodec format, String peerName, Function<IaAddress, CmConnection> connector) {
        this.owner = owner;
        this.format = format;
        this.peerName = peerName;
        this.connector = connector;
    }

    /** Goes on with the directory's answer. */
    void found(Optional<IaAddress> holder) {
        if (abandoned) {
            return;
        }
        if (holder.isEmpty()) {
            owner.ended(EventType.NON_PEER_REJECTED, UdCmMessage.NO_DATA, "nothing listens at " + peerName);
            return;
        }
        if (!format.owns(holder.get())) {
            owner.ended(
                    EventType.NON_PEER_REJECTED,
                    UdCmMessage.NO_DATA,
                    "the listener at " + peerName + " does not use the " + format.name()
                            + " provider; open the same entry on both sides");
            return;
        }
        try {
            attempt = connector.apply(holder.get());
        } catch (DatException e) {
            owner.ended(EventType.UNREACHABLE, UdCmMessage.NO_DATA, peerName + " cannot be reached: " + e.getMessage());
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
