package org.jdapl.internal.common.cm;

import java.util.Optional;
import java.util.OptionalInt;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.address.FabricAddress;

/**
 * Derives the parameters of a connection from the peer's limits, as C's scm, ucm and mcm providers do.
 *
 * @param mtuLimit the MTU in bytes that a setting allows, if there is such a setting
 */
public record Negotiation(Device device, OptionalInt mtuLimit) {

    private static final int C_DEFAULT_MTU = 2048;

    public static Negotiation of(Settings settings, Device device) {
        return new Negotiation(
                device,
                settings.overridesDefault(Setting.DAPL_IB_MTU)
                        ? OptionalInt.of(settings.number(Setting.DAPL_IB_MTU, 0))
                        : OptionalInt.empty());
    }

    /** Returns the largest MTU that this side offers now, in bytes. */
    public int mtu() {
        return Math.min(device.pathMtu(), mtuLimit.orElse(Integer.MAX_VALUE));
    }

    /** Returns the MTU of a connection with a peer that has stated these limits. */
    public int agreedMtu(ConnParams peer) {
        return Math.min(mtu(), peer.mtu() == 0 ? mtuLimit.orElse(C_DEFAULT_MTU) : peer.mtu());
    }

    /**
     * Connects an owner's queue pair, or returns why that failed.
     *
     * @param local the address by which the peer knows this side
     * @param readsIn how many RDMA reads this side serves at a time
     */
    public Optional<String> connect(
            CmEndpoint owner, FabricAddress local, QueuePairAddress peer, ConnParams peerParams, int readsIn) {
        return connect(owner, QueuePair.Duty.BOTH, local, peer, peerParams, readsIn);
    }

    /** Connects the owner's queue pair that has the given duty, or returns why that failed. */
    public Optional<String> connect(
            CmEndpoint owner,
            QueuePair.Duty duty,
            FabricAddress local,
            QueuePairAddress peer,
            ConnParams peerParams,
            int readsIn) {
        int readsOut = Math.min(owner.rdmaReadsOut(), peerParams.rdmaReadsIn());
        try {
            owner.connectQueuePair(new QueuePair.ConnectParams(
                    local, peer.port(), peer.number(), agreedMtu(peerParams), readsIn, readsOut, duty));
            return Optional.empty();
        } catch (RuntimeException e) {
            return Optional.of("the queue pair could not be connected: " + Reasons.describe(e));
        }
    }
}
