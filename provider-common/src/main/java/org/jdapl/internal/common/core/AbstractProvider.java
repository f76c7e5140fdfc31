package org.jdapl.internal.common.core;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.DatException;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.spi.Provider;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.cm.CmAttributes;
import org.jdapl.internal.common.cm.CmContext;
import org.jdapl.internal.common.cm.ConnectionManager;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.device.DeviceDrivers;
import org.jdapl.internal.common.device.DevicePort;
import org.jdapl.internal.common.os.FileDescriptor;
import org.jdapl.internal.common.os.NativeLibraries;
import org.jdapl.internal.common.os.Rollback;
import org.jdapl.internal.jvm.Unloading;
import org.jdapl.internal.value.Values;

/** A provider that runs one kind of CM over whichever device its entry names, in this process or in a proxy. */
public abstract class AbstractProvider implements Provider {
    /** What has been logged. An application may open thousands of adapters, and one warning is enough. */
    private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();

    @Override
    public final InterfaceAdapter open(RegistryEntry entry) {
        Settings settings = Settings.current();
        try (JmxRegistration jmx = new JmxRegistration(settings)) {
            return attempt(entry, settings, () -> new DatIa(entry, this, settings, jmx));
        }
    }

    @Override
    public final AdapterAttributes query(RegistryEntry entry) {
        Settings settings = Settings.current();
        return attempt(entry, settings, () -> {
            ProxyPolicy policy = ProxyPolicy.of(PlatformParameters.parse(entry.platformParameters()), settings);
            ProxyConnector.Description description = policy.choose(
                    hasLocalities(),
                    () -> describeLocally(entry, settings),
                    proxy -> proxy.describe(this, entry, policy.locality(), settings));
            return new IaAttributes(description, description.device().identity().gid(), settings);
        });
    }

    /** Describes the device and the CM that this process would have without a proxy. */
    public final ProxyConnector.Description describeLocally(RegistryEntry entry, Settings settings) {
        DeviceAttributes device = locate(entry).describe(settings);
        return new ProxyConnector.Description(device, checkedCm(device), Locality.HST);
    }

    /** Opens the device and the CM in this process, which is a proxy unless the locality is HST. */
    public final Transport openLocally(
            RegistryEntry entry, DeviceContext context, Scheduler scheduler, Locality locality) {
        assert scheduler.holdsControlLock();
        try (Rollback rollback = new Rollback()) {
            Device device = locate(entry).open(context);
            rollback.add(device::close);
            // This throws if the CM cannot work on the device.
            CmAttributes described = checkedCm(device.attributes());
            ConnectionManager cm =
                    createCm(new CmContext(entry, device, scheduler, context.settings(), context.log(), locality));
            rollback.commit();
            return new Transport(device, cm, described, locality);
        }
    }

    /** Returns the device port that field 7 of the entry names. */
    public DevicePort locate(RegistryEntry entry) {
        return DeviceDrivers.locate(entry);
    }

    /**
     * Tells whether the CM's messages carry two addresses for each side. Only such a CM supports the locality MSS, and
     * only such a CM falls back on a proxy that the entry did not ask for.
     */
    public boolean hasLocalities() {
        return false;
    }

    /** Tells whether the CM can connect iWARP queue pairs, which only the kernel's rdma_cm can. */
    protected boolean connectsIwarp() {
        return false;
    }

    protected abstract CmAttributes describeCm(DeviceAttributes device);

    /** Creates the CM. The caller holds the control lock. */
    protected abstract ConnectionManager createCm(CmContext context);

    final Transport openTransport(RegistryEntry entry, DeviceContext context, Scheduler scheduler) {
        assert scheduler.holdsControlLock();
        ProxyPolicy policy = ProxyPolicy.of(PlatformParameters.parse(entry.platformParameters()), context.settings());
        return policy.choose(
                hasLocalities(),
                () -> openLocally(entry, context, scheduler, Locality.HST),
                proxy -> proxy.open(this, entry, policy.locality(), context, scheduler));
    }

    private CmAttributes checkedCm(DeviceAttributes device) {
        if (device.iwarp() && !connectsIwarp()) {
            throw new DatException(
                    ReturnType.MODEL_NOT_SUPPORTED,
                    "the device " + device.name() + " uses iWARP, on which only cma can connect; use a dat.conf"
                            + " entry with the library libdaplofa that names the device's"
                            + " network interface; 'jdapl info --generate' prints such entries");
        }
        return describeCm(device);
    }

    /** Opens or queries an entry. The warnings are logged after a failure too, since they may explain it. */
    private static <T> T attempt(RegistryEntry entry, Settings settings, Supplier<T> call) {
        // This check comes first, so that the error names the real cause on a machine where native calls fail.
        NativeLibraries.requireNativeCalls();
        Log log = Log.of("", settings);
        List<String> warnings = new ArrayList<>(settings.warnings());
        for (String word : PlatformParameters.parse(entry.platformParameters()).ignored()) {
            warnings.add(entry.source() + ": " + Values.quoted(word) + " in field 8 has no effect in jdapl");
        }
        try {
            return call.get();
        } catch (DatException e) {
            warnings.removeIf(String.valueOf(e.getMessage())::contains);
            throw FileDescriptor.explainIfOutOfDescriptors(e);
        } finally {
            warnings.stream().filter(WARNED::add).forEach(log::warn);
            Log.flush();
            Unloading.evictRecords();
        }
    }
}
