package org.jdapl.internal.common.cm;

import java.util.Optional;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.address.FabricAddress;

/**
 * How C's scm, ucm and mcm providers get from a peer's offer to the terms of a connection.
 *
 * @param mtu the largest that this side offers, in bytes
 * @param assumedMtu that of a peer which states none
 */
public record Negotiation(int mtu, int assumedMtu) {

    private static final int MAX_MTU = 4096;
    private static final int C_DEFAULT_MTU = 2048;

    public static Negotiation of(Settings settings, DeviceAttributes device) {
        int most = settings.number(Setting.DAPL_IB_MTU, MAX_MTU);
        if (Integer.bitCount(most) != 1) {
            throw settings.invalid(Setting.DAPL_IB_MTU, "256, 512, 1024, 2048 or 4096");
        }
        int mtu = Math.min(device.mtu(), most);
        return new Negotiation(mtu, settings.text(Setting.DAPL_IB_MTU).isPresent() ? mtu : C_DEFAULT_MTU);
    }

    /** Returns the MTU of a connection with a peer that made this offer. */
    public int agreedMtu(ConnParams peer) {
        return Math.min(mtu, peer.mtu() == 0 ? assumedMtu : peer.mtu());
    }

    /**
     * Connects an owner's queue pair, or returns why it could not.
     *
     * @param local the address that the peer is given for this side
     * @param readsIn how many RDMA reads this side serves at a time
     */
    public Optional<String> connect(
            CmEndpoint owner, FabricAddress local, QueuePairAddress peer, ConnParams offer, int readsIn) {
        return connect(owner, QueuePair.Duty.BOTH, local, peer, offer, readsIn);
    }

    /** Does the same for one of an owner's two queue pairs. */
    public Optional<String> connect(
            CmEndpoint owner,
            QueuePair.Duty duty,
            FabricAddress local,
            QueuePairAddress peer,
            ConnParams offer,
            int readsIn) {
        int readsOut = Math.min(owner.rdmaReadsOut(), offer.rdmaReadsIn());
        try {
            owner.connectQueuePair(new QueuePair.ConnectParams(
                    local, peer.port(), peer.number(), agreedMtu(offer), readsIn, readsOut, duty));
            return Optional.empty();
        } catch (RuntimeException e) {
            return Optional.of("the queue pair could not be connected: " + Reasons.describe(e));
        }
    }
}
