package org.jdapl.internal.common.device;

import java.util.function.BooleanSupplier;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Settings;

/**
 * The services that an adapter gives its device.
 *
 * @param controlLockCheck tells whether the current thread holds the adapter's control lock
 */
public record DeviceContext(Settings settings, Log log, Device.Listener listener, BooleanSupplier controlLockCheck) {
    /** Tells whether the current thread holds the control lock. This is for {@code assert} statements. */
    public boolean holdsControlLock() {
        return controlLockCheck.getAsBoolean();
    }
}
