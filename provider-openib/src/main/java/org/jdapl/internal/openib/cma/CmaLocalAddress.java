package org.jdapl.internal.openib.cma;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.Ipv6Preference;
import org.jdapl.internal.common.cm.LocalAddresses;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.value.IpAddresses;

/** Finds the IP addresses that field 7 of a cma entry names. The only name that it resolves is this host's own. */
final class CmaLocalAddress {
    private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
    private static final Pattern NUMERIC = Pattern.compile(OCTET + "(\\." + OCTET + "){3}");

    private CmaLocalAddress() {}

    /**
     * Reads the first word: an interface, a numeric address or this host's name. As in C, the port word has no effect.
     */
    static CmaAddresses addressesOf(String field) {
        String word = field.strip().split("\\s+", -1)[0];
        try {
            NetworkInterface named = NetworkInterface.getByName(word);
            // The JDK does not list an interface that has no address.
            if (named != null || interfaceNames().anyMatch(word::equals)) {
                return Optional.ofNullable(named)
                        .flatMap(CmaLocalAddress::addressesOf)
                        .orElseThrow(() -> notFound("the network interface " + word
                                + " has no IPv4 address, and no routable IPv6 address; add an address with"
                                + " 'ip address add ADDRESS/BITS dev " + word
                                + "'"
                                + IpAddresses.whyNoIpv6().map(why -> "; " + why).orElse("")));
            }
            if (NUMERIC.matcher(word).matches()) {
                return CmaAddresses.of(IaAddress.of(word));
            }
            if (word.indexOf(':') != word.lastIndexOf(':')) {
                return CmaAddresses.of(ipv6Address(word));
            }
            if (word.equalsIgnoreCase(
                    Files.readString(Path.of("/proc/sys/kernel/hostname")).strip())) {
                return CmaAddresses.of(ownAddress(word));
            }
        } catch (IOException e) {
            throw Errno.failure(e, "find the address of '" + word + "'", ReturnType.PROVIDER_NOT_FOUND);
        }
        throw notFound("there is no network interface '" + word
                + "'; field 7 of a cma entry in dat.conf must name an interface, as in \"ib0 0\","
                + " an IP address of this host, or this host's name");
    }

    /** Tells whether an interface of this host has an address, and may use it. */
    static boolean isAssigned(IaAddress address) {
        if (address.host() instanceof Inet6Address) {
            // An interface also lists an address that is still being checked for duplicates.
            return LocalAddresses.has(address.host());
        }
        try {
            return NetworkInterface.getByInetAddress(address.host()) != null;
        } catch (SocketException e) {
            throw Errno.failure(e, "list the network interfaces", ReturnType.INTERNAL_ERROR);
        }
    }

    /** Describes an entry that cannot be used here, with the interfaces that exist. */
    static DatException notFound(String problem) {
        String existing;
        try {
            existing = NetworkInterface.networkInterfaces()
                    .flatMap(each -> addressesOf(each).map(own -> each.getName() + " (" + own.primary() + ")").stream())
                    .sorted()
                    .collect(Collectors.joining(", "));
        } catch (SocketException noneIsConfigured) {
            existing = "";
        }
        return new DatException(
                ReturnType.PROVIDER_NOT_FOUND,
                problem + "; the interfaces with an IP address are " + (existing.isEmpty() ? "none" : existing));
    }

    /**
     * Returns an interface's first IPv4 address and all its IPv6 addresses. Every interface that is up has a link-local
     * one, so that alone does not make it usable.
     */
    private static Optional<CmaAddresses> addressesOf(NetworkInterface device) {
        // The JDK lists an interface's addresses newest first.
        Optional<InetAddress> ipv4 =
                device.inetAddresses().filter(Inet4Address.class::isInstance).reduce((newer, older) -> older);
        List<InetAddress> ipv6 = device.inetAddresses()
                .filter(Inet6Address.class::isInstance)
                .sorted(Comparator.comparing(InetAddress::isLinkLocalAddress).thenComparing(Ipv6Preference.read()))
                .toList();
        if (ipv4.isEmpty() && ipv6.stream().allMatch(InetAddress::isLinkLocalAddress)) {
            return Optional.empty();
        }
        return Optional.of(new CmaAddresses(
                Stream.concat(ipv4.stream(), ipv6.stream()).map(IaAddress::of).toList()));
    }

    private static IaAddress ipv6Address(String word) {
        IaAddress address;
        try {
            address = IaAddress.of(word);
        } catch (DatException e) {
            throw notFound("field 7 of a cma entry in dat.conf cannot be parsed: " + e.getMessage());
        }
        if (address.isFabric()) {
            throw notFound("field 7 of a cma entry in dat.conf must name an"
                    + " interface or an IP address, not the fabric address " + word);
        }
        Optional<String> unusable = IpAddresses.whyUnusable(address.host());
        if (unusable.isPresent()) {
            throw notFound(unusable.get());
        }
        if (address.host() instanceof Inet6Address host && host.isLinkLocalAddress() && host.getScopeId() == 0) {
            throw notFound("the link-local address " + address + " needs its interface, as in " + address + "%eth0");
        }
        return address;
    }

    private static IaAddress ownAddress(String hostName) throws UnknownHostException {
        return Arrays.stream(InetAddress.getAllByName(hostName))
                .filter(host -> host instanceof Inet4Address || !host.isLinkLocalAddress())
                .min(Comparator.comparing(InetAddress::isLoopbackAddress).thenComparing(Inet6Address.class::isInstance))
                .map(IaAddress::of)
                .orElseThrow(
                        () -> notFound("this host's name, " + hostName + ", has no routable address; name a network"
                                + " interface in field 7 of the dat.conf entry instead"));
    }

    /** Unlike /sys/class/net, this file always shows the process's own network namespace. */
    private static Stream<String> interfaceNames() throws IOException {
        return Files.readAllLines(Path.of("/proc/net/dev"), StandardCharsets.ISO_8859_1).stream()
                .filter(line -> line.indexOf(':') >= 0)
                .map(line -> line.substring(0, line.indexOf(':')).strip());
    }
}
