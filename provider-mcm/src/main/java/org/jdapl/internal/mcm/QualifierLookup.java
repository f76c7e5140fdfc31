package org.jdapl.internal.mcm;

import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmEndpoint;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.mcm.wire.CmCodec;
import org.jdapl.internal.mcm.wire.UdCmMessage;
import org.jspecify.annotations.Nullable;

/**
 * A connection attempt to an IP address of this host, which first asks the qualifier directory for the adapter that
 * listens.
 */
final class QualifierLookup implements CmConnection {
    private final Scheduler scheduler;
    private final CmEndpoint owner;
    private final CmCodec codec;
    private final String peerName;
    private final Function<IaAddress, CmConnection> connector;
    private @Nullable CmConnection attempt;
    private boolean abandoned;

    /**
     * Prepares an attempt.
     *
     * @param connector sends the REQ to the adapter that was found
     */
    QualifierLookup(
            Scheduler scheduler,
            CmEndpoint owner,
            CmCodec codec,
            String peerName,
            Function<IaAddress, CmConnection> connector) {
        this.scheduler = scheduler;
        this.owner = owner;
        this.codec = codec;
        this.peerName = peerName;
        this.connector = connector;
    }

    /** Continues with the directory's answer. */
    void found(Optional<IaAddress> holder) {
        assert scheduler.holdsControlLock();
        if (abandoned) {
            return;
        }
        if (holder.isEmpty()) {
            owner.ended(EventType.NON_PEER_REJECTED, UdCmMessage.NO_DATA, "nothing listens at " + peerName);
            return;
        }
        if (!codec.owns(holder.get())) {
            owner.ended(
                    EventType.NON_PEER_REJECTED,
                    UdCmMessage.NO_DATA,
                    "the listener at " + peerName + " does not use the " + codec.name()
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
        assert scheduler.holdsControlLock();
        Objects.requireNonNull(attempt).disconnect();
    }

    @Override
    public void abandon() {
        assert scheduler.holdsControlLock();
        abandoned = true;
        if (attempt != null) {
            attempt.abandon();
        }
    }
}
