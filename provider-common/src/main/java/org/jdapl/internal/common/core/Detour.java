package org.jdapl.internal.common.core;

import java.util.Optional;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.DeviceContext;
import org.jdapl.internal.common.handshake.HandshakeAttributes;
import org.jdapl.internal.common.handshake.Locality;
import org.jdapl.internal.common.handshake.Scheduler;

/** The way to a proxy, which is found by {@link java.util.ServiceLoader} when an entry needs one. */
public interface Detour {
    /** With the control lock: opens the ports that the proxy serves. */
    Ports open(
            HandshakeProvider provider,
            RegistryEntry entry,
            Optional<Locality> wanted,
            DeviceContext context,
            Scheduler scheduler);

    /** Returns what {@link #open} would give, or fails as it would. It starts no thread. */
    Description describe(HandshakeProvider provider, RegistryEntry entry, Optional<Locality> wanted, Settings settings);

    /** What ports can do. */
    record Description(DeviceAttributes device, HandshakeAttributes handshake, Locality locality) {}
}
