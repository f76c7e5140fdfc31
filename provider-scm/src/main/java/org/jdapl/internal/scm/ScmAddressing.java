package org.jdapl.internal.scm;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.LocalAddresses;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;

/**
 * Maps addresses and qualifiers to the TCP sockets on which an adapter listens and to which it connects.
 *
 * @param loopbackOnly whether the device reaches only this host, and no setting names a network interface
 */
record ScmAddressing(IaAddress address, boolean loopbackOnly) {
    private static final Setting SETTING = Setting.DAPL_SCM_NETDEV;
    private static final IaAddress LOOPBACK = IaAddress.of("127.0.0.1");
    private static final int PORT_OFFSET = 1000;
    private static final int PORT_MASK = 0xffff;

    /** A network interface that has an IPv4 address. */
    record Interface(String name, IaAddress address) {
        /**
         * Returns the preference, lowest first. C uses an IP-over-InfiniBand interface only if there is no other, and
         * never uses loopback.
         */
        int rank() {
            if (address.host().isLoopbackAddress()) {
                return 2;
            }
            return name.startsWith("ib") ? 1 : 0;
        }
    }

    static ScmAddressing of(Settings settings, boolean oneHost, Supplier<List<Interface>> interfaces) {
        Optional<String> named = settings.text(SETTING);
        if (named.isEmpty() && oneHost) {
            return new ScmAddressing(LOOPBACK, true);
        }
        List<Interface> all = interfaces.get();
        if (named.isEmpty()) {
            return new ScmAddressing(
                    all.stream()
                            .min(Comparator.comparingInt(Interface::rank))
                            .map(Interface::address)
                            .orElse(LOOPBACK),
                    false);
        }
        return all.stream()
                .filter(candidate -> candidate.name().equals(named.get()))
                .findFirst()
                .map(chosen -> new ScmAddressing(chosen.address(), false))
                .orElseThrow(() -> settings.invalid(
                        SETTING,
                        "a network interface that is up and has an IPv4 address: one of "
                                + all.stream().map(Interface::name).distinct().toList()));
    }

    /** Returns this host's interfaces in the kernel's order. */
    static List<Interface> interfaces() {
        List<Interface> found = new ArrayList<>();
        try {
            for (NetworkInterface device : NetworkInterface.networkInterfaces()
                    .sorted(Comparator.comparingInt(NetworkInterface::getIndex))
                    .toList()) {
                if (device.isUp()) {
                    // The JDK lists an interface's addresses last first.
                    List<InetAddress> hosts = Collections.list(device.getInetAddresses());
                    Collections.reverse(hosts);
                    hosts.stream()
                            .filter(Inet4Address.class::isInstance)
                            .forEach(host -> found.add(new Interface(device.getName(), IaAddress.of(host))));
                }
            }
        } catch (SocketException e) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    "the scm provider needs a network interface with an IPv4 address, if only lo: " + e.getMessage(),
                    e);
        }
        return found;
    }

    InetSocketAddress listener(long qualifier) {
        return new InetSocketAddress(address.host(), portOf(qualifier));
    }

    InetSocketAddress target(IaAddress peer, long qualifier) {
        if (peer.isFabric()) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    "the SCM provider cannot reach the fabric address " + peer
                            + "; use the listener's host name or IP address, or a ucm or mcm entry");
        }
        if (!loopbackOnly) {
            return new InetSocketAddress(peer.host(), portOf(qualifier));
        }
        if (!LocalAddresses.has(peer.host())) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    peer + " is not an address of this host, and this device reaches no other; use localhost, or the"
                            + " entry of an RDMA adapter to reach another host, or set " + SETTING
                            + " on both sides to reach another container");
        }
        return listener(qualifier);
    }

    private static int portOf(long qualifier) {
        int port = (int) ((qualifier + PORT_OFFSET) & PORT_MASK);
        if (port == 0) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER,
                    "the qualifier " + qualifier + " stands for TCP port 0, which cannot be used; choose another");
        }
        return port;
    }
}
