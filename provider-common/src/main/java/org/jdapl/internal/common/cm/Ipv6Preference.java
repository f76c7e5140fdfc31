package org.jdapl.internal.common.cm;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Orders the IPv6 addresses of an interface by how long they will serve a listener, which the JDK does not tell. */
public final class Ipv6Preference {
    /** Address, interface index, prefix length, scope and flags. */
    private static final Pattern LINE = Pattern.compile("(\\p{XDigit}{32})(?: +\\p{XDigit}+){3} +(\\p{XDigit}{1,8}) ");

    private static final int IFA_F_TEMPORARY = 0x01;
    private static final int IFA_F_DADFAILED = 0x08;
    private static final int IFA_F_DEPRECATED = 0x20;
    private static final int IFA_F_TENTATIVE = 0x40;

    private Ipv6Preference() {}

    /** Returns the order for this host. */
    public static Comparator<InetAddress> read() {
        try {
            return of(Files.readAllLines(Path.of("/proc/net/if_inet6"), StandardCharsets.ISO_8859_1));
        } catch (IOException noIpv6) {
            return of(List.of());
        }
    }

    /** Equally good addresses come in numerical order, since the order of the file is that of a hash table. */
    static Comparator<InetAddress> of(List<String> lines) {
        Map<String, Integer> ranks = new HashMap<>();
        for (String line : lines) {
            Matcher fields = LINE.matcher(line);
            if (fields.lookingAt()) {
                ranks.put(fields.group(1), rankOf(HexFormat.fromHexDigits(fields.group(2))));
            }
        }
        return Comparator.comparing(
                address -> HexFormat.of().formatHex(address.getAddress()),
                Comparator.comparing((String digits) -> ranks.getOrDefault(digits, 0))
                        .thenComparing(Comparator.naturalOrder()));
    }

    private static int rankOf(int flags) {
        if ((flags & (IFA_F_TENTATIVE | IFA_F_DADFAILED)) != 0) {
            return 2;
        }
        return (flags & (IFA_F_TEMPORARY | IFA_F_DEPRECATED)) != 0 ? 1 : 0;
    }
}
