package org.jdapl.internal.mcm;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.cm.QueuePairAddress;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.mcm.wire.CmCodec;
import org.jdapl.internal.mcm.wire.CmPeer;

/**
 * Tells which peers are C's mcm, whose every connection needs a queue pair for each direction. Two jdapl adapters use one,
 * which costs less and allows memory windows.
 *
 * <p>C addresses its peers by LID, so it is met only on InfiniBand. There jdapl marks its own addresses. An address with no
 * mark is that of C or of an earlier jdapl, and only a message from it shows which.
 */
final class CMcmPeers {
    static final int CAPACITY = 8192;

    private final CmCodec codec;
    private final boolean oneHost;
    private final Set<QueuePairAddress> oldestFirst = new LinkedHashSet<>();

    CMcmPeers(CmCodec codec, DeviceAttributes device) {
        this.codec = codec;
        oneHost = device.identity().oneHost();
    }

    boolean isOnInfiniBand(QueuePairAddress cmQp) {
        return !oneHost && cmQp.port().lid() != 0;
    }

    /** Tells whether an adapter's address leaves it open that the adapter is C's. */
    boolean mayBeAt(IaAddress adapter) {
        return isOnInfiniBand(QueuePairAddress.of(adapter)) && codec.mayBeCMcm(adapter);
    }

    /** Tells whether the sender of a REQ or a REP is C's. */
    boolean includes(CmPeer sender) {
        return isOnInfiniBand(sender.cmQp()) && codec.looksLikeCMcm(sender);
    }

    /** Tells whether the last REP from a CM was C's. */
    boolean hasReplied(QueuePairAddress cmQp) {
        return oldestFirst.contains(cmQp);
    }

    /**
     * Notes who has sent a REP.
     *
     * @param cmQp the address to which the REQ went, which may lack the GID that the REP has
     */
    void noteReply(QueuePairAddress cmQp, CmPeer sender) {
        oldestFirst.remove(cmQp);
        if (includes(sender)) {
            oldestFirst.add(cmQp);
            if (oldestFirst.size() > CAPACITY) {
                oldestFirst.remove(oldestFirst.iterator().next());
            }
        }
    }
}
