package org.jdapl.internal.mcm;

import org.jdapl.dat.Capability;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.DeviceAttributes;

/**
 * The settings of a handshake, under C's names. The first waits are shorter than C's, so that a lost datagram costs
 * little, and there are more of them, so that a silent peer has the same 410 s to answer a request or a reply.
 *
 * @param rememberMillis how long the answer to a request is kept for its duplicates
 * @param mtu the largest that this side offers, in bytes
 * @param assumedMtu that of a peer which states none
 */
record Tuning(
        Backoff request,
        Backoff reply,
        Backoff disconnect,
        int rememberMillis,
        int queueDepth,
        int mtu,
        int assumedMtu) {
    private static final int FIRST_WAIT_MILLIS = 100;
    private static final int TRANSMISSIONS = 12;
    private static final int DISCONNECT_RESENDS = 4;
    private static final int MAX_RETRIES = 1000;
    private static final int REMEMBER_MILLIS = 60_000;
    private static final int QUEUE_DEPTH = 500;
    private static final int MAX_QUEUE_DEPTH = 65_536;
    private static final int MIN_MTU = 256;
    private static final int MAX_MTU = 4096;
    private static final int C_DEFAULT_MTU = 2048;
    private static final String MTU_SETTING = "DAPL_IB_MTU";

    static Tuning of(Settings settings, DeviceAttributes device) {
        int transmissions = settings.number("DAPL_UCM_RETRY", TRANSMISSIONS, 1, MAX_RETRIES);
        Backoff request = backoff(settings, "DAPL_UCM_REP_TIME", transmissions);
        Backoff reply = backoff(settings, "DAPL_UCM_RTU_TIME", transmissions);
        int disconnectResends = settings.number("DAPL_UCM_DREQ_RETRY", DISCONNECT_RESENDS, 0, MAX_RETRIES);
        // Where the device reports a peer's death, a silent peer is only slow.
        boolean patient = device.capabilities().contains(Capability.PEER_DEATH_DETECTION);
        int mtu =
                Integer.highestOneBit(Math.min(device.mtu(), settings.number(MTU_SETTING, MAX_MTU, MIN_MTU, MAX_MTU)));
        return new Tuning(
                patient ? request.endless() : request,
                patient ? reply.endless() : reply,
                backoff(settings, "DAPL_UCM_DREP_TIME", 1 + disconnectResends),
                settings.number("DAPL_UCM_WAIT_TIME", REMEMBER_MILLIS, 0, Integer.MAX_VALUE),
                settings.number("DAPL_UCM_QP_SIZE", QUEUE_DEPTH, 1, MAX_QUEUE_DEPTH),
                mtu,
                settings.text(MTU_SETTING).isPresent() ? mtu : C_DEFAULT_MTU);
    }

    /** Returns the MTU of a connection with a peer that made this offer. */
    int agreedMtu(Message.Offer peer) {
        return Math.min(mtu, peer.mtu() == 0 ? assumedMtu : peer.mtu());
    }

    private static Backoff backoff(Settings settings, String firstWait, int transmissions) {
        return Backoff.doubling(settings.number(firstWait, FIRST_WAIT_MILLIS, 1, Integer.MAX_VALUE), transmissions);
    }
}
