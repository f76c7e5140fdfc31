package org.jdapl.internal.openib.cma;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;

/**
 * The IP addresses of a cma adapter, which are all on one network interface. It listens on each.
 *
 * @param all not empty, and with the address that the adapter reports first
 */
record CmaAddresses(List<IaAddress> all) {
    static CmaAddresses of(IaAddress... addresses) {
        return new CmaAddresses(List.of(addresses));
    }

    IaAddress primary() {
        return all.get(0);
    }

    /** Tells whether an address is an IPv6 one, and the adapter reports an IPv4 one. */
    boolean isIpv6BesideIpv4(IaAddress own) {
        return isIpv4(primary().host()) && !isIpv4(own.host());
    }

    /** Returns the address to connect from: of the peer's version and scope, and with the longest prefix in common. Of those in one subnet, the first is the most lasting. */
    IaAddress sourceFor(IaAddress peer) {
        InetAddress target = peer.host();
        return all.stream()
                .filter(own -> isIpv4(target) ? isIpv4(own.host()) : mayReachByIpv6(own.host(), target))
                .max(Comparator.comparingInt(own -> commonBits(own.host(), target)))
                .orElseThrow(() -> new DatException(
                        ReturnType.INVALID_ADDRESS,
                        "cma cannot reach " + peer + ", since this adapter has no " + kindOf(target)
                                + " address, but only "
                                + all.stream().map(IaAddress::toString).collect(Collectors.joining(", "))
                                + "; give the adapter's network interface such an address,"
                                + " and name that interface in field 7 of the dat.conf entry"));
    }

    private static boolean isIpv4(InetAddress host) {
        return host instanceof Inet4Address;
    }

    private static boolean mayReachByIpv6(InetAddress own, InetAddress target) {
        return !isIpv4(own) && own.isLinkLocalAddress() == target.isLinkLocalAddress();
    }

    /** Counts within the first 64 bits, since the rest of an IPv6 address says nothing of its route. */
    private static int commonBits(InetAddress own, InetAddress target) {
        return own.equals(target) ? Integer.MAX_VALUE : Long.numberOfLeadingZeros(prefixOf(own) ^ prefixOf(target));
    }

    private static long prefixOf(InetAddress host) {
        return ByteBuffer.wrap(Arrays.copyOf(host.getAddress(), Long.BYTES)).getLong();
    }

    private static String kindOf(InetAddress host) {
        if (isIpv4(host)) {
            return "IPv4";
        }
        return host.isLinkLocalAddress() ? "link-local IPv6" : "routable IPv6";
    }
}
