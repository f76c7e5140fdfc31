package org.jdapl.internal.nio.move;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdapl.internal.value.BadValueException;
import org.jdapl.internal.value.IpAddresses;
import org.jdapl.internal.value.Values;

/** A range of IP addresses of one version, written as {@code 192.0.2.0/24}, {@code 2001:db8::/64} or as one address. */
record Subnet(InetAddress network, int prefixBits) {
    private static final Pattern SEPARATORS = Pattern.compile("[,;\"'\\s\\h]+");
    private static final Pattern AROUND_SLASH = Pattern.compile("\\h*/\\h*");

    /** Some programs read a leading zero as octal, so it is refused. */
    private static final String NUMBER = "(0|[1-9]\\d{0,2})";

    private static final Pattern FORM = Pattern.compile("([^/]+)(?:/N)?".replace("N", NUMBER));
    private static final Pattern IPV4 = Pattern.compile("N\\.N\\.N\\.N".replace("N", NUMBER));
    private static final int MAX_OCTET = 255;
    private static final int IPV6_BITS = 128;

    /** Reads a list with commas, semicolons, quotes or blanks between the subnets. The bits of a host in an address are ignored. */
    static List<Subnet> parseAll(String typed) {
        return SEPARATORS
                .splitAsStream(AROUND_SLASH.matcher(typed).replaceAll("/"))
                .filter(each -> !each.isEmpty())
                .map(Subnet::parse)
                .toList();
    }

    /** A link-local IPv6 address is in no subnet, since each link may have another host with that address. */
    boolean contains(InetAddress host) {
        return !IpAddresses.isLinkLocalIpv6(host) && Arrays.equals(masked(host, prefixBits), network.getAddress());
    }

    private static Subnet parse(String typed) {
        Matcher parts = FORM.matcher(typed);
        if (!parts.matches()) {
            throw malformed(typed);
        }
        Optional<InetAddress> ipv6 = IpAddresses.parseIpv6(parts.group(1));
        InetAddress address = ipv6.or(() -> parseIpv4(parts.group(1))).orElseThrow(() -> malformed(typed));
        int width = address instanceof Inet4Address ? Integer.SIZE : IPV6_BITS;
        // The length of an IPv4-mapped subnet includes the 96 bits of the mapping.
        int length = parts.group(2) == null
                ? width
                : Integer.parseInt(parts.group(2)) - (ipv6.isPresent() ? IPV6_BITS - width : 0);
        if (length < 0 || length > width) {
            throw malformed(typed);
        }
        if (IpAddresses.isLinkLocalIpv6(address)) {
            throw new BadValueException(
                    typed,
                    "a list of subnets without " + Values.quoted(typed)
                            + ", because a link-local IPv6 address does not identify a host");
        }
        return new Subnet(IpAddresses.of(masked(address, length), 0), length);
    }

    private static Optional<InetAddress> parseIpv4(String text) {
        Matcher parts = IPV4.matcher(text);
        boolean valid = parts.matches();
        byte[] bytes = new byte[Integer.BYTES];
        for (int i = 0; valid && i < bytes.length; i++) {
            int octet = Integer.parseInt(parts.group(i + 1));
            valid = octet <= MAX_OCTET;
            bytes[i] = (byte) octet;
        }
        return valid ? Optional.of(IpAddresses.of(bytes, 0)) : Optional.empty();
    }

    private static byte[] masked(InetAddress address, int prefixBits) {
        byte[] bytes = address.getAddress();
        for (int i = prefixBits / Byte.SIZE; i < bytes.length; i++) {
            int kept = Math.max(0, prefixBits - i * Byte.SIZE);
            bytes[i] = (byte) (bytes[i] & (0xff00 >> kept));
        }
        return bytes;
    }

    private static BadValueException malformed(String typed) {
        return new BadValueException(
                typed,
                "a list of subnets such as 192.0.2.0/24 or 2001:db8::/64; " + Values.quoted(typed)
                        + " is not a subnet");
    }
}
