package org.jdapl.internal.mcm.wire;

import java.util.Optional;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.QueuePairAddress;

/** How a kind of provider lays out messages and adapter addresses. */
public interface CmCodec {
    /** Returns the name that C gives the provider. */
    String name();

    /** Returns the Q_Key of the datagrams. */
    int queueKey();

    int maxMessageBytes();

    int maxPrivateData();

    /** Returns the adapter address at which applications reach a handshake. */
    IaAddress address(QueuePairAddress manager, Locality locality);

    /** Tells whether an address that {@code address} of some format gave is of this format. */
    boolean owns(IaAddress adapter);

    /** Tells whether a qualifier may stand for port 0. */
    default boolean hasPortZero() {
        return true;
    }

    /** Tells whether a request is new, although one with the same numbers may have been answered before. */
    default boolean isSurelyNew(UdCmMessage request) {
        return false;
    }

    /** Returns how many RDMA reads the sender of a request may start at a time, whatever the reply allows. */
    default int readsTakenForGranted(UdCmMessage request) {
        return 0;
    }

    byte[] encode(UdCmMessage message);

    /** Reads any bytes without throwing. It returns nothing unless they are a valid message. */
    Optional<UdCmMessage> decode(byte[] datagram);
}
