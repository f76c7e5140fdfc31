package org.jdapl.internal.common.core;

import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.spi.Provider;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceDrivers;
import org.jdapl.internal.common.device.DevicePort;
import org.jdapl.internal.common.handshake.Handshake;
import org.jdapl.internal.common.handshake.HandshakeAttributes;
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

    @Override
    public final AdapterAttributes query(RegistryEntry entry) {
        NativeLibraries.requireNativeCalls();
        DeviceAttributes device = locate(entry).describe(Settings.current());
        return new Attributes(device, device.identity().gid(), describeHandshake(device));
    }

    /** Returns the port in field 7 of the entry. */
    protected DevicePort locate(RegistryEntry entry) {
        return DeviceDrivers.locate(entry);
    }

    protected abstract HandshakeAttributes describeHandshake(DeviceAttributes device);

    /** Called with the control lock. */
    protected abstract Handshake createHandshake(HandshakeContext context);
}
