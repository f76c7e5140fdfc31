package org.jdapl.internal.openib;

import java.util.List;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.device.DeviceDriver;
import org.jdapl.internal.openib.port.DeviceList;
import org.jdapl.internal.openib.port.VerbsContext;

/** Opens the devices that libibverbs lists. This driver is asked last, and so claims every name. */
public final class VerbsDriver implements DeviceDriver {
    @Override
    public int priority() {
        return 0;
    }

    @Override
    public boolean claims(String name) {
        return true;
    }

    @Override
    public List<String> deviceNames() {
        return DeviceList.names();
    }

    @Override
    public Device open(String name, int port, DeviceContext context) {
        return new VerbsDevice(name, port, context);
    }

    @Override
    public DeviceAttributes describe(String name, int port, Settings settings) {
        try (VerbsContext context = new VerbsContext(name, port, settings)) {
            return context.attributes();
        }
    }
}
