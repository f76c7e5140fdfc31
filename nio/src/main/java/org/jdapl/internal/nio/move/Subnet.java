package org.jdapl.internal.nio.move;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdapl.internal.value.BadValueException;
import org.jdapl.internal.value.Values;

/** A range of IPv4 addresses, written as {@code 192.0.2.0/24} or as one address. */
record Subnet(int address, int mask) {
    private static final Pattern SEPARATORS = Pattern.compile("[,;\"'\\s\\h]+");
    private static final Pattern AROUND_SLASH = Pattern.compile("\\h*/\\h*");

    /** Some programs read a leading zero as octal, so it is refused. */
    private static final String NUMBER = "(0|[1-9]\\d{0,2})";

    private static final Pattern FORM = Pattern.compile("N\\.N\\.N\\.N(?:/N)?".replace("N", NUMBER));
    private static final int MAX_OCTET = 255;

    /** Reads a list with commas, semicolons, quotes or blanks between the subnets. The bits of a host in an address are ignored. */
    static List<Subnet> parseAll(String typed) {
        return SEPARATORS
                .splitAsStream(AROUND_SLASH.matcher(typed).replaceAll("/"))
                .filter(each -> !each.isEmpty())
                .map(Subnet::parse)
                .toList();
    }

    boolean contains(InetAddress host) {
        return host instanceof Inet4Address
                && (ByteBuffer.wrap(host.getAddress()).getInt() & mask) == address;
    }

    private static Subnet parse(String typed) {
        Matcher parts = FORM.matcher(typed);
        boolean valid = parts.matches();
        int address = 0;
        for (int i = 1; valid && i <= Integer.BYTES; i++) {
            int octet = Integer.parseInt(parts.group(i));
            valid = octet <= MAX_OCTET;
            address = address << Byte.SIZE | octet;
        }
        int length = valid && parts.group(5) != null ? Integer.parseInt(parts.group(5)) : Integer.SIZE;
        if (!valid || length > Integer.SIZE) {
            throw new BadValueException(
                    typed, "a list of IPv4 subnets such as 192.0.2.0/24, which " + Values.quoted(typed) + " is not");
        }
        int mask = (int) (-1L << (Integer.SIZE - length));
        return new Subnet(address & mask, mask);
    }
}
