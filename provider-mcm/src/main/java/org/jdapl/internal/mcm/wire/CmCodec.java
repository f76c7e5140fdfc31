package org.jdapl.internal.mcm.wire;

import java.util.Optional;
import org.jdapl.dat.IaAddress;

/** Encodes and decodes one provider's messages and adapter addresses. */
public interface CmCodec {
    /** Returns the name that C gives the provider. */
    String name();

    /** Returns the Q_Key of the datagrams. */
    int qKey();

    int maxMessageBytes();

    int maxPrivateData();

    /** Returns the adapter address at which applications reach a side's CM. */
    IaAddress address(CmPeer side);

    /** Tells whether an address has the form that C's mcm gives to a process on a host, or has no form at all. */
    default boolean mayBeCMcm(IaAddress adapter) {
        return false;
    }

    /** Tells whether the sender of a REQ or a REP describes itself as C's mcm does on a host. */
    default boolean looksLikeCMcm(CmPeer sender) {
        return false;
    }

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
