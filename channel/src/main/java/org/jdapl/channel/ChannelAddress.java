package org.jdapl.channel;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jdapl.dat.Capability;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.internal.value.BadValueException;
import org.jdapl.internal.value.HostPort;
import org.jdapl.internal.value.Values;

/** A listener's address as text: a host's name, an IP address or a fabric address, which has not been looked up, and a port. */
record ChannelAddress(String host, int port) {
    static final int MAX_PORT = 0xffff;

    /** A fabric address has four colons of its own, so a port behind it is clear even without brackets. */
    private static final Pattern FABRIC_AND_PORT = Pattern.compile("(?i)(ib(?::[^:\\[\\]]*){4})(:[^:]*)");

    static ChannelAddress parse(String typed) {
        Matcher fabric = FABRIC_AND_PORT.matcher(Values.text(typed));
        HostPort parsed;
        try {
            parsed = HostPort.parse(fabric.matches() ? "[" + fabric.group(1) + "]" + fabric.group(2) : typed);
        } catch (BadValueException e) {
            throw invalid(typed);
        }
        if (parsed.port().orElse(0) == 0) {
            throw invalid(typed);
        }
        return new ChannelAddress(parsed.host(), parsed.port().getAsInt());
    }

    /** Where a host's name will do, it is better than a fabric address, which changes when the server restarts. */
    static ChannelAddress of(InterfaceAdapter adapter, int port) {
        IaAddress own = adapter.address();
        boolean local = own.isFabric() && adapter.attributes().supports(Capability.HOST_ADDRESSING);
        return new ChannelAddress(local ? "localhost" : own.toString(), port);
    }

    @Override
    public String toString() {
        return HostPort.text(host, port);
    }

    private static IllegalArgumentException invalid(String typed) {
        return new IllegalArgumentException("the address " + Values.quoted(typed)
                + " is not a host and a port from 1 to " + MAX_PORT + ", such as node1:7000 or [2001:db8::1]:7000");
    }
}
