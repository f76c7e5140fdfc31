package org.jdapl.internal.mcm.wire;

import java.util.Optional;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.QueuePairAddress;

/** Encodes and decodes one provider's messages and adapter addresses. */
public interface CmCodec {
    /** Returns the name that C gives the provider. */
    String name();

    /** Returns the Q_Key of the datagrams. */
    int qKey();

    int maxMessageBytes();

    int maxPrivateData();

    /** Returns the adapter address at which applications reach a CM. */
    IaAddress address(QueuePairAddress cmQp, Locality locality);

    /**
     * Tells whether an address has the form of the other codec's. An address that was written without a scope has
     * neither form.
     */
    boolean isForeign(IaAddress adapter);

    /** Tells whether a qualifier may stand for port 0. */
    default boolean hasPortZero() {
        return true;
    }

    /** Tells whether a REQ is certainly new, even if a REQ with the same key has been answered before. */
    default boolean isSurelyNew(UdCmMessage request) {
        return false;
    }

    /** Returns how many RDMA reads the sender of a REQ may have outstanding, whatever the REP allows. */
    default int readsAssumedByPeer(UdCmMessage request) {
        return 0;
    }

    byte[] encode(UdCmMessage message);

    /** Decodes a datagram, or returns nothing if it is not a valid message. No input makes this method throw. */
    Optional<UdCmMessage> decode(byte[] datagram);
}
