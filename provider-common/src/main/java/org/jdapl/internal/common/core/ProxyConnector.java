package org.jdapl.internal.common.core;

import java.util.Optional;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.cm.CmAttributes;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceContext;

/** The way to a proxy, which is found by {@link java.util.ServiceLoader} when an entry needs one. */
public interface ProxyConnector {
    /** With the control lock: opens the ports that the proxy serves. */
    Transport open(
            AbstractProvider provider,
            RegistryEntry entry,
            Optional<Locality> wanted,
            DeviceContext context,
            Scheduler scheduler);

    /** Returns what {@link #open} would give, or fails as it would. It starts no thread. */
    Description describe(AbstractProvider provider, RegistryEntry entry, Optional<Locality> wanted, Settings settings);

    /** What ports can do. */
    record Description(DeviceAttributes device, CmAttributes cm, Locality locality) {}
}
