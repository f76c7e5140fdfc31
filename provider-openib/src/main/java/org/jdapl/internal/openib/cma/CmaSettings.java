package org.jdapl.internal.openib.cma;

import java.util.OptionalInt;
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
        private static RetryPolicy of(Settings settings, String timeout, String count) {
            return new RetryPolicy(
                    settings.number(timeout, 4000, 1, Integer.MAX_VALUE),
                    settings.number(count, 15, 0, Integer.MAX_VALUE));
        }
    }

    static CmaSettings of(Settings settings) {
        return new CmaSettings(
                RetryPolicy.of(settings, "DAPL_CM_ARP_TIMEOUT_MS", "DAPL_CM_ARP_RETRY_COUNT"),
                RetryPolicy.of(settings, "DAPL_CM_ROUTE_TIMEOUT_MS", "DAPL_CM_ROUTE_RETRY_COUNT"),
                settings.number("DAPL_CM_TOS", 0, 0, 255),
                settings.text("DAPL_ACK_TIMER").isPresent()
                        ? OptionalInt.of(VerbsSettings.of(settings).ackTimer())
                        : OptionalInt.empty());
    }
}
