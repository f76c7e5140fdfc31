package org.jdapl.internal.openib.port;

import org.jdapl.internal.common.config.Setting;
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
        int trafficClass,
        boolean criticalCalls) {

    public static VerbsSettings of(Settings settings) {
        return new VerbsSettings(
                settings.number(Setting.DAPL_MAX_INLINE),
                settings.number(Setting.DAPL_WR_MAX),
                settings.number(Setting.DAPL_IB_PKEY),
                settings.number(Setting.DAPL_IB_SL),
                settings.number(Setting.DAPL_ACK_TIMER),
                settings.number(Setting.DAPL_ACK_RETRY),
                settings.number(Setting.DAPL_RNR_TIMER),
                settings.number(Setting.DAPL_RNR_RETRY),
                settings.isOn(Setting.DAPL_GLOBAL_ROUTING),
                settings.number(Setting.DAPL_HOP_LIMIT),
                settings.number(Setting.DAPL_TCLASS),
                settings.isOn(Setting.JDAPL_CRITICAL_CALLS));
    }
}
