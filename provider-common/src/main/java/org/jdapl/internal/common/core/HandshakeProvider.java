package org.jdapl.internal.common.core;

import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.DatException;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.spi.Provider;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.device.DeviceDrivers;
import org.jdapl.internal.common.device.DevicePort;
import org.jdapl.internal.common.handshake.Handshake;
import org.jdapl.internal.common.handshake.HandshakeAttributes;
import org.jdapl.internal.common.handshake.HandshakeContext;
import org.jdapl.internal.common.handshake.Locality;
import org.jdapl.internal.common.handshake.Scheduler;
import org.jdapl.internal.common.os.Descriptor;
import org.jdapl.internal.common.os.NativeLibraries;
import org.jdapl.internal.common.os.Undo;

/** A provider that is a handshake over whichever device its entry names, in this process or in a proxy. */
public abstract class HandshakeProvider implements Provider {
    @Override
    public final InterfaceAdapter open(RegistryEntry entry) {
        // First, so that a machine where native calls fail gets the cause, whichever call a device would make first.
        NativeLibraries.requireNativeCalls();
        try {
            return new Adapter(entry, this);
        } catch (DatException e) {
            throw Descriptor.blameShortage(e);
        }
    }

    @Override
    public final AdapterAttributes query(RegistryEntry entry) {
        NativeLibraries.requireNativeCalls();
        Settings settings = Settings.current();
        Routing routing = Routing.of(entry, settings);
        Detour.Description ports = routing.choose(
                hasLocalities(),
                () -> describeHere(entry, settings),
                proxy -> proxy.describe(this, entry, routing.locality(), settings));
        return new Attributes(ports, ports.device().identity().gid(), settings);
    }

    /** Describes the ports that this process would have by itself. */
    public final Detour.Description describeHere(RegistryEntry entry, Settings settings) {
        DeviceAttributes device = locate(entry).describe(settings);
        return new Detour.Description(device, describeHandshake(device), Locality.HST);
    }

    /** With the control lock: opens the ports in this process, which is a proxy unless the locality is HST. */
    public final Ports openHere(RegistryEntry entry, DeviceContext context, Scheduler scheduler, Locality locality) {
        try (Undo undo = new Undo()) {
            Device device = locate(entry).open(context);
            undo.add(device::close);
            Handshake handshake = createHandshake(
                    new HandshakeContext(entry, device, scheduler, context.settings(), context.log(), locality));
            undo.commit();
            return new Ports(device, handshake, describeHandshake(device.attributes()), locality);
        }
    }

    /** Returns the port in field 7 of the entry. */
    public DevicePort locate(RegistryEntry entry) {
        return DeviceDrivers.locate(entry);
    }

    /** Tells whether its messages have two addresses a side. Only then is MSS possible, and a proxy used unasked. */
    public boolean hasLocalities() {
        return false;
    }

    protected abstract HandshakeAttributes describeHandshake(DeviceAttributes device);

    /** Called with the control lock. */
    protected abstract Handshake createHandshake(HandshakeContext context);

    final Ports openPorts(RegistryEntry entry, DeviceContext context, Scheduler scheduler) {
        Routing routing = Routing.of(entry, context.settings());
        return routing.choose(
                hasLocalities(),
                () -> openHere(entry, context, scheduler, Locality.HST),
                proxy -> proxy.open(this, entry, routing.locality(), context, scheduler));
    }
}
