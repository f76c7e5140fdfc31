package org.jdapl.internal.common.cm;

import java.io.IOException;
import java.net.BindException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SocketChannel;
import java.util.Optional;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.value.IpAddresses;

/** Asks the kernel about the IP addresses and TCP ports of this host. No method waits or sends a packet. */
public final class LocalAddresses {
    public static final IaAddress IPV4_LOOPBACK = IaAddress.of("127.0.0.1");

    private static final int SCM_PORT_OFFSET = 1000;
    private static final int PORT_MASK = 0xffff;
    private static final int DISCARD_PORT = 9;

    private LocalAddresses() {}

    /**
     * Tells whether an address is one of this host's. A list of the interfaces takes long on a host with many
     * containers, so this method asks for a route from the address instead.
     *
     * @throws DatException as {@link #requireUsable} does
     */
    public static boolean has(InetAddress address) {
        requireUsable(address);
        if (address.isLoopbackAddress() || address.isAnyLocalAddress() || address.isMulticastAddress()) {
            return address.isLoopbackAddress();
        }
        return routesToItself(address);
    }

    /** Returns 127.0.0.1, or ::1 on a host that has only that one. */
    public static IaAddress loopback() {
        if (routesToItself(IPV4_LOOPBACK.host()) || IpAddresses.whyNoIpv6().isPresent()) {
            return IPV4_LOOPBACK;
        }
        IaAddress ipv6 = IaAddress.of("::1");
        return routesToItself(ipv6.host()) ? ipv6 : IPV4_LOOPBACK;
    }

    /** Throws {@code INVALID_ADDRESS} for an IPv6 address if the JVM or the kernel has IPv6 switched off. */
    public static void requireUsable(InetAddress address) {
        Optional<String> why = IpAddresses.whyUnusable(address);
        if (why.isPresent()) {
            throw new DatException(ReturnType.INVALID_ADDRESS, why.get());
        }
    }

    /** Returns the family of a socket for an address. */
    public static ProtocolFamily familyOf(InetAddress address) {
        return address instanceof Inet6Address ? StandardProtocolFamily.INET6 : StandardProtocolFamily.INET;
    }

    /** Returns the TCP port that a qualifier stands for with the scm provider. */
    public static int scmPortOf(long qualifier) {
        return (int) ((qualifier + SCM_PORT_OFFSET) & PORT_MASK);
    }

    /**
     * Tells whether a TCP port is known to be taken on some address of this host. The probe does not listen, so it
     * keeps no scm listener off the port.
     */
    public static boolean isTcpPortTaken(int port) {
        try (SocketChannel probe = SocketChannel.open()) {
            probe.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(new InetSocketAddress(port));
            return false;
        } catch (IOException e) {
            return port != 0 && e instanceof BindException && SocketErrors.is(e, Errno.EADDRINUSE);
        }
    }

    private static boolean routesToItself(InetAddress address) {
        String action = "tell whether " + IpAddresses.text(address) + " is an address of this host";
        InetSocketAddress target = new InetSocketAddress(address, DISCARD_PORT);
        try (DatagramChannel probe = DatagramChannel.open(familyOf(address))) {
            if (address instanceof Inet4Address) {
                // The bind alone would pass for a broadcast address, and for any address with
                // net.ipv4.ip_nonlocal_bind.
                probe.bind(new InetSocketAddress(address, 0)).connect(target);
                return true;
            }
            if (address.isLinkLocalAddress() && IpAddresses.scopeOf(address) == 0) {
                // There is no route without an interface.
                return NetworkInterface.getByInetAddress(address) != null;
            }
            // With net.ipv6.ip_nonlocal_bind both calls would pass. But the kernel's first choice of a source is the
            // destination itself.
            return probe.connect(target).socket().getLocalAddress().equals(address);
        } catch (IOException e) {
            if (SocketErrors.is(e, Errno.EADDRINUSE)) {
                throw new DatException(
                        ReturnType.INSUFFICIENT_RESOURCES, "cannot " + action + ": no local UDP port is free", e);
            }
            if (SocketErrors.isShortage(e)) {
                throw SocketErrors.failure(e, action);
            }
            return false;
        }
    }

    public static boolean isIpv6(IaAddress address) {
        return !address.isFabric() && address.host() instanceof Inet6Address;
    }
}
