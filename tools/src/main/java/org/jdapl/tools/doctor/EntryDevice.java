package org.jdapl.tools.doctor;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jdapl.dat.DatException;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.common.core.PlatformParameters;
import org.jdapl.internal.value.BadValueException;
import org.jdapl.internal.value.DeviceAndPort;
import org.jdapl.internal.value.IpAddresses;
import org.jdapl.internal.value.Values;
import org.jdapl.tools.doctor.RdmaDevice.Port;
import org.jspecify.annotations.Nullable;

/**
 * The device that an entry names on this host. The device is found without opening the entry or resolving a host name.
 *
 * @param device the RDMA device, with only the port that the entry names, or null if it names none that is here
 */
record EntryDevice(
        RegistryEntry entry, State state, @Nullable RdmaDevice device) {
    private static final Pattern OVER_RDMA_CM = Pattern.compile("(^|/)libdaplofa\\b[^/]*$");
    private static final Pattern OVER_DEVICE = Pattern.compile("(^|/)libdaplo[sum]cm\\b[^/]*$");

    private static final String SCIF = "scif0";

    /** Whether an entry is worth trying, or why not. */
    enum State {
        PRESENT,
        ABSENT,
        PORT_DOWN,
        NO_ADDRESS,
        NO_IPV6,
        HOST_NAME,
        OTHER_VERSION
    }

    static EntryDevice of(RegistryEntry entry, HostInfo host, List<RdmaDevice> devices) {
        if (!isDat20(entry)) {
            return new EntryDevice(entry, State.OTHER_VERSION, null);
        }
        Optional<DeviceAndPort> named = deviceAndPort(entry);
        if (needsNoDeviceHere(entry)) {
            return new EntryDevice(entry, State.PRESENT, null);
        }
        if (isCma(entry)) {
            return ofInterface(entry, host, devices);
        }
        if (named.isEmpty() || named.get().device().equals(SCIF)) {
            // Only the entry's provider can tell whether the device exists.
            return new EntryDevice(entry, State.PRESENT, null);
        }
        return find(
                entry,
                devices.stream()
                        .filter(device -> device.name().equals(named.get().device()))
                        .toList(),
                port -> port.number() == named.get().port());
    }

    static boolean isDat20(RegistryEntry entry) {
        return entry.majorVersion() == 2 && entry.minorVersion() == 0;
    }

    boolean isCma() {
        return isCma(entry);
    }

    boolean isScm() {
        return entry.library().toLowerCase(Locale.ROOT).contains("libdaploscm");
    }

    boolean isOnScif() {
        return deviceName().equals(SCIF);
    }

    /** Returns what field 7 names: a device, or for cma an interface, an address or a host. */
    String deviceName() {
        return deviceNameOf(entry);
    }

    private static boolean isCma(RegistryEntry entry) {
        return OVER_RDMA_CM.matcher(entry.library()).find();
    }

    private static String deviceNameOf(RegistryEntry entry) {
        return deviceAndPort(entry)
                .map(DeviceAndPort::device)
                .orElseGet(() -> Values.text(entry.adapterParameters()).split("\\s+", -1)[0]);
    }

    private static Optional<DeviceAndPort> deviceAndPort(RegistryEntry entry) {
        try {
            return OVER_DEVICE.matcher(entry.library()).find()
                    ? Optional.of(DeviceAndPort.parse(entry.adapterParameters()))
                    : Optional.empty();
        } catch (BadValueException reportedByTheOpen) {
            return Optional.empty();
        }
    }

    /** The device is where the proxy runs, or the open refuses field 8 before it looks for one. */
    private static boolean needsNoDeviceHere(RegistryEntry entry) {
        try {
            return PlatformParameters.parse(entry.platformParameters()).proxied();
        } catch (DatException reportedByTheOpen) {
            return true;
        }
    }

    private static EntryDevice ofInterface(RegistryEntry entry, HostInfo host, List<RdmaDevice> devices) {
        String deviceName = deviceNameOf(entry);
        Optional<InetAddress> ipv6 = IpAddresses.parseIpv6(deviceName);
        if (ipv6.isPresent()) {
            return ipv6.get() instanceof Inet6Address && host.whyNoIpv6().isPresent()
                    ? new EntryDevice(entry, State.NO_IPV6, null)
                    : ofAddress(entry, IpAddresses.text(ipv6.get()), host, devices);
        }
        // An alias such as ib0:1 belongs to the same port as ib0.
        EntryDevice named =
                find(entry, devices, port -> port.interfaces().contains(deviceName.replaceFirst(":.*", "")));
        // Every interface that is up has a link-local IPv6 address, and cma does not take that alone.
        if (named.state == State.PRESENT
                && host.addressesOf(deviceName).stream().allMatch(address -> address.contains("%"))) {
            return new EntryDevice(entry, State.NO_ADDRESS, named.device);
        }
        if (named.state != State.ABSENT) {
            return named;
        }
        if (deviceName.equalsIgnoreCase(host.hostName())) {
            return new EntryDevice(entry, State.HOST_NAME, null);
        }
        return ofAddress(entry, deviceName, host, devices);
    }

    /** A link-local address may lack its zone. */
    private static EntryDevice ofAddress(RegistryEntry entry, String address, HostInfo host, List<RdmaDevice> devices) {
        return find(
                entry,
                devices,
                port -> port.interfaces().stream()
                        .flatMap(name -> host.addressesOf(name).stream())
                        .anyMatch(own -> own.equals(address) || own.startsWith(address + "%")));
    }

    private static EntryDevice find(RegistryEntry entry, List<RdmaDevice> devices, Predicate<Port> wanted) {
        for (RdmaDevice device : devices) {
            for (Port port : device.ports()) {
                if (wanted.test(port)) {
                    return new EntryDevice(
                            entry,
                            port.isActive() ? State.PRESENT : State.PORT_DOWN,
                            new RdmaDevice(device.name(), device.kind(), device.node(), List.of(port)));
                }
            }
        }
        return new EntryDevice(entry, State.ABSENT, null);
    }
}
