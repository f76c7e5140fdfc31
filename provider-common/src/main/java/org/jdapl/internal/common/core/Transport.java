package org.jdapl.internal.common.core;

import org.jdapl.internal.common.cm.CmAttributes;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.os.Rollback;

/** The device and the connection manager of one open adapter, in an application or in the proxy. */
public record Transport(Device device, ConnectionManager cm, CmAttributes cmAttributes, Locality locality) {
    /**
     * Frees the connection manager and then the device, even if the first of those throws. The caller has closed the
     * connection manager, and does not hold the control lock.
     */
    public void free() {
        try (Rollback steps = new Rollback()) {
            steps.add(device::close);
            steps.add(cm::free);
        }
    }
}
