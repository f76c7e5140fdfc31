package org.jdapl.internal.common.core;

import java.util.Optional;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.cm.CmAttributes;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.cm.Scheduler;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceContext;

/** Opens adapters through a proxy. {@link java.util.ServiceLoader} finds the implementation when an entry needs it. */
public interface ProxyConnector {
    /** Opens the device and the CM that the proxy serves. The caller holds the control lock. */
    Transport open(
            AbstractProvider provider,
            RegistryEntry entry,
            Optional<Locality> wanted,
            DeviceContext context,
            Scheduler scheduler);

    /** Describes what {@link #open} would return, or fails as that method would. It starts no thread. */
    Description describe(AbstractProvider provider, RegistryEntry entry, Optional<Locality> wanted, Settings settings);

    /** What a device and a CM can do. The order of the components is part of the proxy's wire format. */
    record Description(DeviceAttributes device, CmAttributes cm, Locality locality) {}
}
