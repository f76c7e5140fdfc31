package org.jdapl.internal.proxy.client;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Collections;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdapl.dat.DatException;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.core.HandshakeProvider;
import org.jdapl.internal.common.device.DevicePort;
import org.jdapl.internal.common.handshake.Locality;
import org.jdapl.internal.proxy.wire.Requests.Wish;

/** Finds out what this process could do with a device by itself, from which the proxy chooses its locality. */
final class Reach {
    /** With less, a process could not even have its queues on a card. */
    private static final long LEAST_LOCKED_BYTES = 1 << 20;

    private static final Path ROOT = Path.of("/");

    private Reach() {}

    static Wish wish(HandshakeProvider provider, RegistryEntry entry, Optional<Locality> wanted, Settings settings) {
        boolean reaches = false;
        boolean far = false;
        String fabric = "";
        if (wanted.orElse(Locality.MSS) == Locality.MSS) {
            try {
                DevicePort port = provider.locate(entry);
                reaches = port.describe(settings).identity().oneHost() || mayLockMemory(ROOT);
                far = isFarFrom(port.name(), ROOT);
                fabric = port.driver().fabric(settings);
            } catch (DatException outOfReach) {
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

    static boolean mayLockMemory(Path root) {
        return find(root.resolve("proc/self/limits"), "Max locked memory +(\\d{1,18}) ")
                .map(bytes -> Long.parseLong(bytes) >= LEAST_LOCKED_BYTES)
                .orElse(true);
    }

    /** Tells whether a device is on a NUMA node whose CPUs this process may not use. */
    static boolean isFarFrom(String device, Path root) {
        Optional<BitSet> near = find(root.resolve("sys/class/infiniband/" + device + "/device/numa_node"), "^(\\d+)")
                .flatMap(node -> cpus(root.resolve("sys/devices/system/node/node" + node + "/cpulist"), "^"));
        Optional<BitSet> allowed = cpus(root.resolve("proc/self/status"), "Cpus_allowed_list:\\s*");
        return near.isPresent() && allowed.isPresent() && !near.get().intersects(allowed.get());
    }

    private static Optional<BitSet> cpus(Path file, String label) {
        return find(file, label + "(\\d[\\d,-]*)").map(list -> {
            BitSet cpus = new BitSet();
            for (String range : list.split(",", -1)) {
                String[] ends = range.split("-", -1);
                cpus.set(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]) + 1);
            }
            return cpus;
        });
    }

    private static Optional<String> find(Path file, String pattern) {
        try {
            Matcher matcher = Pattern.compile(pattern).matcher(Files.readString(file, StandardCharsets.ISO_8859_1));
            return matcher.find() ? Optional.of(matcher.group(1)) : Optional.empty();
        } catch (IOException absent) {
            return Optional.empty();
        }
    }
}
