package org.jdapl.internal.openib.cma;

import java.util.OptionalInt;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.openib.port.VerbsSettings;

/**
 * The settings of cma, under C DAPL's names and with its defaults.
 *
 * @param typeOfService 0 for the kernel's default
 * @param ackTimer empty for the value that the kernel derives from the path
 */
record CmaSettings(RetryPolicy address, RetryPolicy route, int typeOfService, OptionalInt ackTimer) {
    /** The timeout of one attempt to resolve an address or a route, and the total number of attempts. */
    record RetryPolicy(int timeoutMillis, int tries) {
        private static RetryPolicy of(Settings settings, Setting timeout, Setting count) {
            return new RetryPolicy(settings.number(timeout), settings.number(count));
        }
    }

    static CmaSettings of(Settings settings) {
        return new CmaSettings(
                RetryPolicy.of(settings, Setting.DAPL_CM_ARP_TIMEOUT_MS, Setting.DAPL_CM_ARP_RETRY_COUNT),
                RetryPolicy.of(settings, Setting.DAPL_CM_ROUTE_TIMEOUT_MS, Setting.DAPL_CM_ROUTE_RETRY_COUNT),
                settings.number(Setting.DAPL_CM_TOS),
                VerbsSettings.of(settings).ackTimer());
    }
}
