package org.jdapl.internal.common.core;

import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.DatException;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.spi.Provider;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.cm.CmAttributes;
import org.jdapl.internal.common.cm.CmContext;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.device.DeviceDrivers;
import org.jdapl.internal.common.device.DevicePort;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.NativeLibraries;
import org.jdapl.internal.common.os.Rollback;

/** A provider that is a handshake over whichever device its entry names, in this process or in a proxy. */
public abstract class AbstractProvider implements Provider {
    @Override
    public final InterfaceAdapter open(RegistryEntry entry) {
        // First, so that a machine where native calls fail gets the cause, whichever call a device would make first.
        NativeLibraries.requireNativeCalls();
        try {
            return new DatIa(entry, this);
        } catch (DatException e) {
            throw FileDescriptor.explainIfOutOfDescriptors(e);
        }
    }

    @Override
    public final AdapterAttributes query(RegistryEntry entry) {
        NativeLibraries.requireNativeCalls();
        Settings settings = Settings.current();
        ProxyPolicy policy = ProxyPolicy.of(entry, settings);
        ProxyConnector.Description description = policy.choose(
                hasLocalities(),
                () -> describeLocally(entry, settings),
                proxy -> proxy.describe(this, entry, policy.locality(), settings));
        return new IaAttributes(description, description.device().identity().gid(), settings);
    }

    /** Describes the ports that this process would have by itself. */
    public final ProxyConnector.Description describeLocally(RegistryEntry entry, Settings settings) {
        DeviceAttributes device = locate(entry).describe(settings);
        return new ProxyConnector.Description(device, describeCm(device), Locality.HST);
    }

    /** With the control lock: opens the ports in this process, which is a proxy unless the locality is HST. */
    public final Transport openLocally(
            RegistryEntry entry, DeviceContext context, Scheduler scheduler, Locality locality) {
        try (Rollback rollback = new Rollback()) {
            Device device = locate(entry).open(context);
            rollback.add(device::close);
            ConnectionManager cm =
                    createCm(new CmContext(entry, device, scheduler, context.settings(), context.log(), locality));
            rollback.commit();
            return new Transport(device, cm, describeCm(device.attributes()), locality);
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

    protected abstract CmAttributes describeCm(DeviceAttributes device);

    /** Called with the control lock. */
    protected abstract ConnectionManager createCm(CmContext context);

    final Transport openTransport(RegistryEntry entry, DeviceContext context, Scheduler scheduler) {
        ProxyPolicy policy = ProxyPolicy.of(entry, context.settings());
        return policy.choose(
                hasLocalities(),
                () -> openLocally(entry, context, scheduler, Locality.HST),
                proxy -> proxy.open(this, entry, policy.locality(), context, scheduler));
    }
}
