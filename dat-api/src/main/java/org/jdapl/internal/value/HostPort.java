package org.jdapl.internal.value;

import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A typed address: a host, which has not been looked up, and perhaps a port. */
public record HostPort(String host, OptionalInt port) {
    private static final Pattern BRACKETS = Pattern.compile("\\[([^\\[\\]\\s/]+)](?::([^:]*))?");
    private static final Pattern PLAIN = Pattern.compile("([^\\[\\]\\s/:]+)(?::([^:]*))?");
    private static final Pattern COLONS = Pattern.compile("[^\\[\\]\\s/:]*:[^\\[\\]\\s/:]*:[^\\[\\]\\s/]*");
    private static final int MAX_PORT = 0xffff;

    /**
     * Reads {@code host}, {@code host:port}, {@code [v6]} or {@code [v6]:port}. A text with several colons and no
     * brackets, such as an IPv6 or a fabric address, is all host.
     *
     * @throws BadValueException if it has none of these forms
     */
    public static HostPort parse(String typed) {
        String text = Values.text(typed);
        if (COLONS.matcher(text).matches()) {
            return new HostPort(text, OptionalInt.empty());
        }
        Matcher parts = (text.startsWith("[") ? BRACKETS : PLAIN).matcher(text);
        if (!parts.matches()) {
            throw new BadValueException(typed, "a host's name or address, such as node1, 192.0.2.1 or [2001:db8::1]");
        }
        if (parts.group(2) == null) {
            return new HostPort(parts.group(1), OptionalInt.empty());
        }
        try {
            return new HostPort(parts.group(1), OptionalInt.of((int) Values.number(parts.group(2), 0, MAX_PORT)));
        } catch (BadValueException e) {
            throw new BadValueException(typed, "a host, with a port from 0 to " + MAX_PORT + " after any colon");
        }
    }

    /** Returns {@code host:port} as {@link #parse} reads it, so with brackets around a host that has colons. */
    public static String text(String host, long port) {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    @Override
    public String toString() {
        return port.isPresent() ? text(host, port.getAsInt()) : host;
    }
}
