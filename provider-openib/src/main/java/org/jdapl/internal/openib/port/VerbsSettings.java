package org.jdapl.internal.openib.port;

import org.jdapl.internal.common.config.Settings;

/** The settings of a verbs device, under C DAPL's names. */
public record VerbsSettings(
        int maxInline,
        int maxQueueDepth,
        int partitionKey,
        int serviceLevel,
        int ackTimer,
        int ackRetries,
        int rnrTimer,
        int rnrRetries,
        boolean globalRouting,
        int hopLimit,
        int trafficClass) {

    public static VerbsSettings of(Settings settings) {
        return new VerbsSettings(
                settings.number("DAPL_MAX_INLINE", 64, 0, 4096),
                settings.number("DAPL_WR_MAX", 1 << 16, 1, Integer.MAX_VALUE),
                settings.number("DAPL_IB_PKEY", 0, 0, 0xffff),
                settings.number("DAPL_IB_SL", 0, 0, 15),
                settings.number("DAPL_ACK_TIMER", 20, 0, 31),
                // C has 7, which Soft-RoCE takes to mean for ever.
                settings.number("DAPL_ACK_RETRY", 6, 0, 7),
                settings.number("DAPL_RNR_TIMER", 12, 0, 31),
                settings.number("DAPL_RNR_RETRY", 7, 0, 7),
                settings.number("DAPL_GLOBAL_ROUTING", 0, 0, Integer.MAX_VALUE) != 0,
                settings.number("DAPL_HOP_LIMIT", 255, 0, 255),
                settings.number("DAPL_TCLASS", 0, 0, 255));
    }
}
