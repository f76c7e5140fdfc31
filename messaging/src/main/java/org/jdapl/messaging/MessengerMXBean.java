package org.jdapl.messaging;

import java.util.List;
import java.util.Map;

/**
 * The state of a {@link Messenger}, which JMX shows under {@code org.jdapl:type=Messenger}. No call waits for the messenger,
 * so a value may lag a little behind. Only jdapl implements this interface.
 */
public interface MessengerMXBean {
    /** One entry of the peer table. */
    interface PeerStatus {
        /** Returns the peer's name in the table. */
        String getName();

        /** Returns the peer's contact, as text. */
        String getContact();

        /** Returns {@code IDLE}, {@code CONNECTING}, {@code CONNECTED} or {@code LOST}. */
        String getState();

        /**
         * Returns the peer's latest known {@link Messenger#incarnation}, or 0 if the two messengers have not been in
         * contact.
         */
        long getIncarnation();

        /** Returns how many sends to the peer are pending. */
        int getPendingSends();

        /**
         * Tells whether the peer's messages are waiting because this messenger has no matching receive and no room for
         * more unexpected messages.
         */
        boolean isHeldBack();

        /**
         * Tells whether this messenger's messages are waiting because the peer has no matching receive and no room for
         * more unexpected messages.
         */
        boolean isHoldingBack();
    }

    /** Returns {@link Messenger#name}. */
    String getName();

    /** Returns {@link Messenger#contact}, as text. */
    String getContact();

    /** Returns {@link Messenger#incarnation}. */
    long getIncarnation();

    /** Returns the ports on which the messenger listens. */
    int[] getPorts();

    /** Returns the value of each {@link MessengerCounter}, by its name. */
    Map<String, Long> getCounters();

    /** Returns the size of the peer table. */
    int getPeerCount();

    /** Returns the peer table, in the order of the names. */
    List<PeerStatus> getPeers();
}
