package org.jdapl.internal.scif;

import java.util.List;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.device.DeviceDriver;
import org.jdapl.internal.common.device.DeviceDrivers;
import org.jdapl.internal.scif.control.SocketNamespace;

/** Opens {@code scif0}. */
public final class ScifDriver implements DeviceDriver {
    static final String NAME = "scif0";

    @Override
    public int priority() {
        return 100;
    }

    @Override
    public boolean claims(String name) {
        return name.startsWith("scif");
    }

    @Override
    public List<String> deviceNames() {
        return List.of(NAME);
    }

    @Override
    public Device open(String name, int port, DeviceContext context) {
        requireExists(name, port);
        return new ScifDevice(context);
    }

    @Override
    public DeviceAttributes describe(String name, int port, Settings settings) {
        requireExists(name, port);
        return ScifDevice.ATTRIBUTES;
    }

    @Override
    public String fabric(Settings settings) {
        return SocketNamespace.identify(settings);
    }

    private static void requireExists(String name, int port) {
        if (!NAME.equals(name)) {
            throw DeviceDrivers.noSuchDevice(name);
        }
        if (port != 1) {
            throw DeviceDrivers.noSuchPort(name, port, 1);
        }
    }
}
