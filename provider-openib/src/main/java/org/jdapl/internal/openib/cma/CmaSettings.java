package org.jdapl.internal.openib.cma;

import java.util.OptionalInt;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.openib.port.VerbsSettings;

/**
 * The settings of cma, under C DAPL's names and with its defaults.
 *
 * @param typeOfService 0 leaves it to the kernel
 * @param ackTimer empty leaves it to the kernel, which derives it from the path
 */
record CmaSettings(RetryPolicy address, RetryPolicy route, int typeOfService, OptionalInt ackTimer) {
    /** How long one try at a look-up may take, and how many tries there are in all. */
    record RetryPolicy(int millis, int tries) {
        private static RetryPolicy of(Settings settings, Setting timeout, Setting count) {
            return new RetryPolicy(settings.number(timeout), settings.number(count));
        }
    }

    static CmaSettings of(Settings settings) {
        return new CmaSettings(
                RetryPolicy.of(settings, Setting.DAPL_CM_ARP_TIMEOUT_MS, Setting.DAPL_CM_ARP_RETRY_COUNT),
                RetryPolicy.of(settings, Setting.DAPL_CM_ROUTE_TIMEOUT_MS, Setting.DAPL_CM_ROUTE_RETRY_COUNT),
                settings.number(Setting.DAPL_CM_TOS),
                settings.text(Setting.DAPL_ACK_TIMER).isPresent()
                        ? OptionalInt.of(VerbsSettings.of(settings).ackTimer())
                        : OptionalInt.empty());
    }
}
