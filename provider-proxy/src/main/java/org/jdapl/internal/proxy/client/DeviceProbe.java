package org.jdapl.internal.proxy.client;

import java.util.Collections;
import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.cm.Locality;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.core.AbstractProvider;
import org.jdapl.internal.common.device.DevicePort;
import org.jdapl.internal.common.os.Topology;
import org.jdapl.internal.proxy.wire.Requests.Wish;

/** Finds out what this process could do with a device by itself. The proxy chooses the locality from that. */
final class DeviceProbe {
    /** With a lower limit on locked memory, a process could not even create its queues on an HCA. */
    private static final long MIN_LOCKED_BYTES = 1 << 20;

    private DeviceProbe() {}

    static Wish probe(AbstractProvider provider, RegistryEntry entry, Optional<Locality> wanted, Settings settings) {
        boolean reaches = false;
        boolean far = false;
        String fabric = "";
        if (wanted.orElse(Locality.MSS) == Locality.MSS) {
            try {
                DevicePort port = provider.locate(entry);
                reaches = port.describe(settings).identity().oneHost() || mayLockMemory(Topology.HERE);
                far = Topology.HERE.distanceTo(port.name()).orElse(Topology.LOCAL) > Topology.LOCAL;
                fabric = port.driver().fabric(settings);
            } catch (DatException e) {
                // A shortage may pass, but the proxy would reject MSS as unsupported.
                if (wanted.isPresent() && e.type() == ReturnType.INSUFFICIENT_RESOURCES) {
                    throw e;
                }
                reaches = false;
            }
        }
        return new Wish(
                entry.name(),
                Collections.min(provider.libraries()),
                entry.adapterParameters(),
                wanted.orElse(Locality.HST),
                reaches,
                far,
                fabric);
    }

    static boolean mayLockMemory(Topology machine) {
        return machine.find("proc/self/limits", "Max locked memory +(\\d{1,18}) ")
                .map(bytes -> Long.parseLong(bytes) >= MIN_LOCKED_BYTES)
                .orElse(true);
    }
}
