package org.jdapl.internal.value;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Predicate;

/** Converts between IP addresses of either version and their texts, and tells which of them this JVM can use. */
public final class IpAddresses {
    private static final int IPV6_GROUPS = 8;
    private static final int DISCARD_PORT = 9;

    private IpAddresses() {}

    /**
     * Reads an address, or looks up a name. Of a name with both versions it takes the first IPv4 address, unless this
     * host has a route only to IPv6 ones.
     *
     * @param host has no brackets, and may end in the zone of an IPv6 address, as {@code %eth0} or {@code %2}
     */
    public static InetAddress resolve(String host) throws UnknownHostException {
        try {
            return host.contains(":")
                    ? requireIpv6(host)
                    : choose(Arrays.asList(InetAddress.getAllByName(host)), IpAddresses::hasRoute);
        } catch (UnknownHostException e) {
            // Without IPv6 the JDK sees no AAAA record, and no interface that lacks an IPv4 address.
            throw whyNoIpv6()
                    .map(why -> unknown(e.getMessage() + "; " + why, e))
                    .orElse(e);
        }
    }

    /** Reads an IPv6 address, with or without brackets, and looks up no name. Any other text gives nothing. */
    public static Optional<InetAddress> parseIpv6(String text) {
        String bare = text.startsWith("[") && text.endsWith("]") ? text.substring(1, text.length() - 1) : text;
        try {
            return bare.contains(":") ? Optional.of(requireIpv6(bare)) : Optional.empty();
        } catch (UnknownHostException malformed) {
            return Optional.empty();
        }
    }

    /** Says why this JVM can use no IPv6 address, or returns nothing if it can. */
    public static Optional<String> whyNoIpv6() {
        try {
            DatagramChannel.open(StandardProtocolFamily.INET6).close();
            return Optional.empty();
        } catch (IOException shortage) {
            // The JDK checks the family before it asks for a descriptor.
            return Optional.empty();
        } catch (UnsupportedOperationException e) {
            return Optional.of(
                    Boolean.getBoolean("java.net.preferIPv4Stack")
                            ? "IPv6 is switched off in this JVM, by java.net.preferIPv4Stack"
                            : "IPv6 was switched off in the kernel when this JVM started; see net.ipv6.conf.all.disable_ipv6"
                                    + " and the boot parameter ipv6.disable");
        }
    }

    /** Says why this JVM cannot use the version of an address, or returns nothing if it can. */
    public static Optional<String> whyUnusable(InetAddress host) {
        return host instanceof Inet6Address
                ? whyNoIpv6().map(why -> text(host) + " is an IPv6 address, but " + why)
                : Optional.empty();
    }

    public static boolean isLinkLocalIpv6(InetAddress host) {
        return host instanceof Inet6Address && host.isLinkLocalAddress();
    }

    /** Tells whether this host has a route to an address, and a source address for it. Nothing is sent. */
    public static boolean hasRoute(InetAddress host) {
        try (DatagramChannel probe = DatagramChannel.open()) {
            probe.connect(new InetSocketAddress(host, DISCARD_PORT));
            return true;
        } catch (IOException | UnsupportedAddressTypeException e) {
            return false;
        }
    }

    /** Returns the index of the interface of a link-local IPv6 address, or 0 if it has none or needs none. */
    public static int scopeOf(InetAddress host) {
        // The JDK gives a scope to every address that it lists for an interface, and the kernel ignores the others.
        return host instanceof Inet6Address ipv6 && host.isLinkLocalAddress() ? ipv6.getScopeId() : 0;
    }

    /** Builds an address from 4 or 16 bytes. An IPv4-mapped one becomes IPv4, and only a link-local one has a scope. */
    public static InetAddress of(byte[] bytes, int scope) {
        try {
            InetAddress host = InetAddress.getByAddress(bytes);
            return host instanceof Inet6Address && host.isLinkLocalAddress() && scope > 0
                    ? Inet6Address.getByAddress(null, bytes, scope)
                    : host;
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException("an IP address has 4 or 16 bytes, not " + bytes.length, e);
        }
    }

    /** Returns the text of an address, for IPv6 in the short form of RFC 5952, with any scope as a number. */
    public static String text(InetAddress host) {
        if (host instanceof Inet4Address) {
            return host.getHostAddress();
        }
        ByteBuffer bytes = ByteBuffer.wrap(host.getAddress());
        int zerosFrom = 0;
        int zeros = 0;
        for (int group = 0, run = 0; group < IPV6_GROUPS; group++) {
            run = bytes.getShort(group * Short.BYTES) == 0 ? run + 1 : 0;
            if (run > zeros) {
                zeros = run;
                zerosFrom = group + 1 - run;
            }
        }
        String text = zeros < 2
                ? groups(bytes, 0, IPV6_GROUPS)
                : groups(bytes, 0, zerosFrom) + "::" + groups(bytes, zerosFrom + zeros, IPV6_GROUPS);
        return scopeOf(host) == 0 ? text : text + "%" + scopeOf(host);
    }

    static InetAddress choose(List<InetAddress> candidates, Predicate<InetAddress> routed) {
        List<InetAddress> ipv4First = candidates.stream()
                .sorted(Comparator.comparing(candidate -> candidate instanceof Inet6Address))
                .toList();
        InetAddress first = ipv4First.get(0);
        if (ipv4First.stream().noneMatch(Inet6Address.class::isInstance) || ipv4First.size() == 1) {
            return first;
        }
        return ipv4First.stream()
                .filter(candidate -> candidate.equals(first) || candidate instanceof Inet6Address)
                .filter(routed)
                .findFirst()
                .orElse(first);
    }

    private static InetAddress requireIpv6(String text) throws UnknownHostException {
        int zone = text.indexOf('%');
        InetAddress host;
        try {
            // The brackets keep a malformed address from the name service.
            host = InetAddress.getByName("[" + (zone < 0 ? text : text.substring(0, zone)) + "]");
        } catch (UnknownHostException e) {
            throw unknown(
                    "the text has colons, but is no IPv6 address; write an IPv6 address with a port as [2001:db8::1]:7000",
                    e);
        }
        return zone < 0 ? host : of(host.getAddress(), interfaceIndex(text.substring(zone + 1)));
    }

    private static int interfaceIndex(String zone) throws UnknownHostException {
        if (zone.matches("\\d{1,10}") && Long.parseLong(zone) <= Integer.MAX_VALUE) {
            return Integer.parseInt(zone);
        }
        try {
            NetworkInterface device = NetworkInterface.getByName(zone);
            if (device == null) {
                throw new UnknownHostException(
                        "this host has no network interface " + Values.quoted(zone) + " with an IPv6 address");
            }
            return device.getIndex();
        } catch (SocketException e) {
            throw unknown("cannot list the network interfaces: " + e.getMessage(), e);
        }
    }

    private static String groups(ByteBuffer bytes, int from, int to) {
        StringJoiner text = new StringJoiner(":");
        for (int group = from; group < to; group++) {
            text.add(Integer.toHexString(Short.toUnsignedInt(bytes.getShort(group * Short.BYTES))));
        }
        return text.toString();
    }

    private static UnknownHostException unknown(String message, Exception cause) {
        UnknownHostException failure = new UnknownHostException(message);
        failure.initCause(cause);
        return failure;
    }
}
