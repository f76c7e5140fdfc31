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

/** Finds out what this process could do with a device by itself, from which the proxy chooses its locality. */
final class DeviceProbe {
    /** With less, a process could not even have its queues on a card. */
    private static final long LEAST_LOCKED_BYTES = 1 << 20;

    private DeviceProbe() {}

    static Wish wish(AbstractProvider provider, RegistryEntry entry, Optional<Locality> wanted, Settings settings) {
        boolean reaches = false;
        boolean far = false;
        String fabric = "";
        if (wanted.orElse(Locality.MSS) == Locality.MSS) {
            try {
                DevicePort port = provider.locate(entry);
                reaches = port.describe(settings).identity().oneHost() || mayLockMemory(Topology.HERE);
                far = Topology.HERE.distanceTo(port.name()).orElse(Topology.LOCAL) > Topology.LOCAL;
                fabric = port.driver().fabric(settings);
            } catch (DatException outOfReach) {
                // The proxy would refuse MSS as something that this process can never have.
                if (wanted.isPresent() && outOfReach.type() == ReturnType.INSUFFICIENT_RESOURCES) {
                    throw outOfReach;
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
                .map(bytes -> Long.parseLong(bytes) >= LEAST_LOCKED_BYTES)
                .orElse(true);
    }
}
