package org.jdapl.internal.openib.port;

import java.util.OptionalInt;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;

/**
 * The settings of a verbs device, under C DAPL's names.
 *
 * @param ackTimer empty if it is not set, since its default depends on the port
 */
public record VerbsSettings(
        int maxInline,
        boolean maxInlineIsSet,
        int maxQueueDepth,
        int partitionKey,
        int serviceLevel,
        OptionalInt ackTimer,
        int ackRetries,
        int rnrTimer,
        int rnrRetries,
        boolean globalRouting,
        int hopLimit,
        int trafficClass,
        boolean criticalCalls,
        boolean scatterToCqe) {

    public static VerbsSettings of(Settings settings) {
        return new VerbsSettings(
                settings.number(Setting.DAPL_MAX_INLINE),
                settings.overridesDefault(Setting.DAPL_MAX_INLINE),
                settings.number(Setting.DAPL_WR_MAX),
                settings.number(Setting.DAPL_IB_PKEY),
                settings.number(Setting.DAPL_IB_SL),
                settings.overridesDefault(Setting.DAPL_ACK_TIMER)
                        ? OptionalInt.of(settings.number(Setting.DAPL_ACK_TIMER, 0))
                        : OptionalInt.empty(),
                settings.number(Setting.DAPL_ACK_RETRY),
                settings.number(Setting.DAPL_RNR_TIMER),
                settings.number(Setting.DAPL_RNR_RETRY),
                settings.isOn(Setting.DAPL_GLOBAL_ROUTING),
                settings.number(Setting.DAPL_HOP_LIMIT),
                settings.number(Setting.DAPL_TCLASS),
                settings.isOn(Setting.JDAPL_CRITICAL_CALLS),
                settings.isOn(Setting.JDAPL_SCATTER_TO_CQE));
    }
}
