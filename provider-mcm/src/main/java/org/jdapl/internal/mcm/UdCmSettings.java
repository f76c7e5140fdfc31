package org.jdapl.internal.mcm;

import java.util.Map;
import org.jdapl.dat.Capability;
import org.jdapl.internal.common.cm.Negotiation;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.Device;

/**
 * The settings of the CM, under C's names. The first waits are shorter than C's, so that a lost datagram costs little.
 * There are more waits, so that a silent peer still has C's 410 s to answer a REQ or a REP. A job of very many
 * processes gets C's values for that case, which keep retransmissions from swamping a busy listener.
 *
 * @param timeWaitMillis how long the answer to a REQ is kept for its duplicates
 */
record UdCmSettings(
        RetransmitPolicy request,
        RetransmitPolicy reply,
        RetransmitPolicy disconnect,
        int timeWaitMillis,
        int queueDepth,
        Negotiation negotiation) {
    /** C DAPL's defaults for a job of very many processes. */
    private static final Map<String, String> LARGE_JOB = Map.of(
            Setting.DAPL_UCM_REP_TIME.name(), "16000",
            Setting.DAPL_UCM_RTU_TIME.name(), "16000",
            Setting.DAPL_UCM_DREP_TIME.name(), "400",
            Setting.DAPL_UCM_RETRY.name(), "10",
            Setting.DAPL_UCM_QP_SIZE.name(), "5000");

    static UdCmSettings of(Settings given, Device device) {
        Settings settings = isLargeJob(given) ? given.withDefaults(LARGE_JOB) : given;
        int transmissions = Math.max(1, settings.number(Setting.DAPL_UCM_RETRY));
        RetransmitPolicy request = RetransmitPolicy.doubling(settings.number(Setting.DAPL_UCM_REP_TIME), transmissions);
        RetransmitPolicy reply = RetransmitPolicy.doubling(settings.number(Setting.DAPL_UCM_RTU_TIME), transmissions);
        int disconnectRetransmissions = settings.number(Setting.DAPL_UCM_DREQ_RETRY);
        // Where the device reports a peer's death, a silent peer is only slow.
        boolean retriesForever = device.attributes().capabilities().contains(Capability.PEER_DEATH_DETECTION);
        return new UdCmSettings(
                retriesForever ? request.endless() : request,
                retriesForever ? reply.endless() : reply,
                RetransmitPolicy.doubling(settings.number(Setting.DAPL_UCM_DREP_TIME), 1 + disconnectRetransmissions),
                settings.number(Setting.DAPL_UCM_WAIT_TIME),
                settings.number(Setting.DAPL_UCM_QP_SIZE),
                Negotiation.of(settings, device));
    }

    private static boolean isLargeJob(Settings settings) {
        long product = (long) settings.number(Setting.DAPL_NETWORK_NODES) * settings.number(Setting.DAPL_NETWORK_PPN);
        int processes = settings.number(Setting.DAPL_NETWORK_PROCESS_NUM, (int) Math.min(product, Integer.MAX_VALUE));
        return processes > settings.number(Setting.DAPL_NETWORK_TRESHOLD);
    }
}
