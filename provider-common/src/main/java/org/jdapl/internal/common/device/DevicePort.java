package org.jdapl.internal.common.device;

import org.jdapl.internal.common.config.Settings;

/** The device port that an entry names, and the driver that opens it. The port may turn out not to exist. */
public record DevicePort(DeviceDriver driver, String name, int number) {
    public Device open(DeviceContext context) {
        return driver.open(name, number, context);
    }

    public DeviceAttributes describe(Settings settings) {
        return driver.describe(name, number, settings);
    }
}
