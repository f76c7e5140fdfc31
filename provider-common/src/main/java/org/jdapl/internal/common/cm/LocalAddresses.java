package org.jdapl.internal.common.cm;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SocketChannel;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.os.Errno;

/** Asks the kernel about the IPv4 addresses and TCP ports of this host. No method waits or sends a packet. */
public final class LocalAddresses {
    private static final int SCM_PORT_OFFSET = 1000;
    private static final int PORT_MASK = 0xffff;
    private static final int DISCARD_PORT = 9;

    private LocalAddresses() {}

    /**
     * Tells whether an address is one of this host's. A list of the interfaces takes long on a host with many
     * containers, so this method asks for a route from the address instead.
     */
    public static boolean has(InetAddress address) {
        if (address.isLoopbackAddress() || address.isAnyLocalAddress() || address.isMulticastAddress()) {
            return address.isLoopbackAddress();
        }
        String action = "tell whether " + address.getHostAddress() + " is this host";
        try (DatagramChannel probe = DatagramChannel.open(StandardProtocolFamily.INET)) {
            // The bind alone would pass for a broadcast address, and for any address with net.ipv4.ip_nonlocal_bind.
            probe.bind(new InetSocketAddress(address, 0)).connect(new InetSocketAddress(address, DISCARD_PORT));
            return true;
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

    /** Returns the TCP port that a qualifier stands for with the scm provider. */
    public static int scmPortOf(long qualifier) {
        return (int) ((qualifier + SCM_PORT_OFFSET) & PORT_MASK);
    }

    /**
     * Tells whether a TCP port is known to be taken on some address of this host. The probe does not listen, so it
     * keeps no scm listener off the port.
     */
    public static boolean isTcpPortTaken(int port) {
        try (SocketChannel probe = SocketChannel.open(StandardProtocolFamily.INET)) {
            probe.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(new InetSocketAddress(port));
            return false;
        } catch (IOException e) {
            return port != 0 && e instanceof BindException && SocketErrors.is(e, Errno.EADDRINUSE);
        }
    }
}
