package org.jdapl.internal.common.cm;

import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.Device;

/** What an adapter provides to its connection manager. */
public record CmContext(
        RegistryEntry entry, Device device, Scheduler scheduler, Settings settings, Log log, Locality locality) {
    public CmContext(RegistryEntry entry, Device device, Scheduler scheduler, Settings settings, Log log) {
        this(entry, device, scheduler, settings, log, Locality.HST);
    }
}
