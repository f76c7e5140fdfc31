package org.jdapl.frameworks.netty;

import java.nio.channels.spi.SelectorProvider;

/**
 * A reading of the counters of jdapl's provider. It uses reflection, so that this module builds without jdapl.
 *
 * @param moved the ends of connections that have moved
 * @param notMoved the ends that have not
 * @param movedBytes the bytes sent and received over jdapl
 * @param tcpBytes the bytes sent and received over TCP
 */
public record Counters(long moved, long notMoved, long movedBytes, long tcpBytes) {
    public static final String PROVIDER = "org.jdapl.nio.JdaplSelectorProvider";
    public static final Counters ZERO = new Counters(0, 0, 0, 0);

    /** Reads those of this JVM, and throws if it has another provider. */
    public static Counters read() {
        return new Counters(
                (long) get("Moved"),
                (long) get("NotMoved"),
                (long) get("MovedBytesSent") + (long) get("MovedBytesReceived"),
                (long) get("TcpBytesSent") + (long) get("TcpBytesReceived"));
    }

    /** Says why connections of this JVM have not moved. */
    public static String reasons() {
        return (get("Reasons") + " " + get("Problem")).strip();
    }

    private static Object get(String attribute) {
        SelectorProvider provider = SelectorProvider.provider();
        try {
            Object counters = provider.getClass().getMethod("counters").invoke(provider);
            return Class.forName("org.jdapl.nio.NioMXBean")
                    .getMethod("get" + attribute)
                    .invoke(counters);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("cannot read jdapl's counters from " + provider, e);
        }
    }

    public Counters plus(Counters other) {
        return new Counters(
                moved + other.moved,
                notMoved + other.notMoved,
                movedBytes + other.movedBytes,
                tcpBytes + other.tcpBytes);
    }

    public Counters since(Counters earlier) {
        return new Counters(
                moved - earlier.moved,
                notMoved - earlier.notMoved,
                movedBytes - earlier.movedBytes,
                tcpBytes - earlier.tcpBytes);
    }

    /** Returns the share of the bytes that went over jdapl, in percent. */
    public double movedPercent() {
        return movedBytes == 0 ? 0 : 100.0 * movedBytes / (movedBytes + tcpBytes);
    }
}
