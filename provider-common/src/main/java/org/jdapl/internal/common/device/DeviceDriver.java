package org.jdapl.internal.common.device;

import java.util.List;
import java.util.ServiceLoader;
import org.jdapl.internal.common.config.Settings;

/** Opens one kind of device. Drivers are found by {@link ServiceLoader}. */
public interface DeviceDriver {
    /** Drivers are asked in descending order of priority. */
    int priority();

    /** Tells whether a device name belongs to this driver. No other driver is then asked, even if the open fails. */
    boolean claims(String name);

    /** Returns the devices that exist, for messages. It never fails. */
    List<String> deviceNames();

    /** Opens a port. A missing device or port is {@code PROVIDER_NOT_FOUND}. */
    Device open(String name, int port, DeviceContext context);

    /** Returns the attributes that {@link #open} would give, or fails as it would. It starts no thread. */
    DeviceAttributes describe(String name, int port, Settings settings);

    /**
     * Names the fabric that a port of this process would join, where processes of one host can be on different fabrics.
     */
    default String fabric(Settings settings) {
        return "";
    }
}
