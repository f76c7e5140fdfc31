package org.jdapl.internal.mcm;

import java.util.Optional;
import org.jdapl.dat.IaAddress;

/** How a kind of provider lays out messages and adapter addresses. */
interface Format {
    /** Returns the name that C gives the provider. */
    String name();

    /** Returns the Q_Key of the datagrams. */
    int queueKey();

    int maxMessageBytes();

    int maxPrivateData();

    /** Returns the adapter address at which applications reach a handshake. */
    IaAddress address(QueuePairAddress manager);

    byte[] encode(Message message);

    /** Reads any bytes without throwing. It returns nothing unless they are a valid message. */
    Optional<Message> decode(byte[] datagram);
}
