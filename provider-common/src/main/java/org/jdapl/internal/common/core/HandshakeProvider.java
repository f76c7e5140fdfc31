package org.jdapl.internal.common.core;

import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.spi.Provider;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.device.DeviceDrivers;
import org.jdapl.internal.common.handshake.Handshake;
import org.jdapl.internal.common.handshake.HandshakeContext;
import org.jdapl.internal.common.os.NativeLibraries;

/** A provider that is a handshake over whichever device its entry names. */
public abstract class HandshakeProvider implements Provider {
    @Override
    public final InterfaceAdapter open(RegistryEntry entry) {
        // First, so that a machine where native calls fail gets the cause, whichever call a device would make first.
        NativeLibraries.requireNativeCalls();
        return new Adapter(entry, this);
    }

    /** Opens the device in field 7 of the entry. */
    protected Device openDevice(RegistryEntry entry, DeviceContext context) {
        return DeviceDrivers.open(entry, context);
    }

    /** Called with the control lock. */
    protected abstract Handshake createHandshake(HandshakeContext context);
}
