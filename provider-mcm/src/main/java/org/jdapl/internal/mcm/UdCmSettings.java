package org.jdapl.internal.mcm;

import org.jdapl.dat.Capability;
import org.jdapl.internal.common.cm.Negotiation;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.DeviceAttributes;

/**
 * The settings of a handshake, under C's names. The first waits are shorter than C's, so that a lost datagram costs
 * little, and there are more of them, so that a silent peer has the same 410 s to answer a request or a reply. A job
 * of very many processes gets C's values for that case, which keep repeats from swamping a busy listener.
 *
 * @param rememberMillis how long the answer to a request is kept for its duplicates
 */
record UdCmSettings(
        RetransmitPolicy request,
        RetransmitPolicy reply,
        RetransmitPolicy disconnect,
        int rememberMillis,
        int queueDepth,
        Negotiation negotiation) {
    private static final Defaults USUAL = new Defaults(100, 100, 12, 500);
    private static final Defaults LARGE_JOB = new Defaults(16_000, 400, 10, 5000);
    private static final int DISCONNECT_RESENDS = 4;
    private static final int MAX_RETRIES = 1000;
    private static final int REMEMBER_MILLIS = 60_000;
    private static final int MAX_QUEUE_DEPTH = 65_536;
    private static final int NODES = 32;
    private static final int PROCESSES_PER_NODE = 32;
    private static final int LARGEST_USUAL_JOB = 1024;

    private record Defaults(int setUpMillis, int disconnectMillis, int transmissions, int queueDepth) {}

    static UdCmSettings of(Settings settings, DeviceAttributes device) {
        Defaults defaults = isLargeJob(settings) ? LARGE_JOB : USUAL;
        int transmissions = settings.number("DAPL_UCM_RETRY", defaults.transmissions(), 1, MAX_RETRIES);
        RetransmitPolicy request = backoff(settings, "DAPL_UCM_REP_TIME", defaults.setUpMillis(), transmissions);
        RetransmitPolicy reply = backoff(settings, "DAPL_UCM_RTU_TIME", defaults.setUpMillis(), transmissions);
        int disconnectResends = settings.number("DAPL_UCM_DREQ_RETRY", DISCONNECT_RESENDS, 0, MAX_RETRIES);
        // Where the device reports a peer's death, a silent peer is only slow.
        boolean patient = device.capabilities().contains(Capability.PEER_DEATH_DETECTION);
        return new UdCmSettings(
                patient ? request.endless() : request,
                patient ? reply.endless() : reply,
                backoff(settings, "DAPL_UCM_DREP_TIME", defaults.disconnectMillis(), 1 + disconnectResends),
                settings.number("DAPL_UCM_WAIT_TIME", REMEMBER_MILLIS, 0, Integer.MAX_VALUE),
                settings.number("DAPL_UCM_QP_SIZE", defaults.queueDepth(), 1, MAX_QUEUE_DEPTH),
                Negotiation.of(settings, device));
    }

    private static boolean isLargeJob(Settings settings) {
        long grid = (long) count(settings, "DAPL_NETWORK_NODES", NODES)
                * count(settings, "DAPL_NETWORK_PPN", PROCESSES_PER_NODE);
        int processes = count(settings, "DAPL_NETWORK_PROCESS_NUM", (int) Math.min(grid, Integer.MAX_VALUE));
        // The spelling is C's.
        return processes > count(settings, "DAPL_NETWORK_TRESHOLD", LARGEST_USUAL_JOB);
    }

    private static int count(Settings settings, String name, int fallback) {
        return settings.number(name, fallback, 0, Integer.MAX_VALUE);
    }

    private static RetransmitPolicy backoff(Settings settings, String firstWait, int usualMillis, int transmissions) {
        return RetransmitPolicy.doubling(settings.number(firstWait, usualMillis, 1, Integer.MAX_VALUE), transmissions);
    }
}
