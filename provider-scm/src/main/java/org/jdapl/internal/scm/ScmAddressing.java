package org.jdapl.internal.scm;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.LocalAddresses;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.value.IpAddresses;

/**
 * Maps addresses and qualifiers to the TCP sockets on which an adapter listens and to which it connects.
 *
 * @param own the addresses on which the adapter listens. Peers are given the first
 * @param loopbackOnly whether the device reaches only this host, and no setting names a network interface
 */
record ScmAddressing(List<IaAddress> own, boolean loopbackOnly) {
    private static final Setting SETTING = Setting.DAPL_SCM_NETDEV;

    /**
     * Chooses the addresses.
     *
     * @param oneHost whether the device reaches only this host
     * @param deviceInterfaces the names of the device's own network interfaces, the best first
     */
    static ScmAddressing of(
            Settings settings, boolean oneHost, List<String> deviceInterfaces, Supplier<List<HostAddress>> host) {
        Optional<String> named = settings.text(SETTING);
        if (named.isPresent()) {
            return new ScmAddressing(OwnAddresses.named(settings, named.get(), host.get()), false);
        }
        return oneHost
                ? new ScmAddressing(List.of(LocalAddresses.loopback()), true)
                : new ScmAddressing(OwnAddresses.chosen(deviceInterfaces, host.get()), false);
    }

    /** Returns the address that peers are given. */
    IaAddress address() {
        return own.get(0);
    }

    /** Returns the addresses on which a listener listens, the adapter's own first. */
    List<InetSocketAddress> listeners(long qualifier) {
        return own.stream()
                .map(address -> new InetSocketAddress(address.host(), portOf(qualifier)))
                .toList();
    }

    boolean listensOn(IaAddress host) {
        return own.contains(host);
    }

    InetSocketAddress target(IaAddress peer, long qualifier) {
        if (peer.isFabric()) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    "the SCM provider cannot reach the fabric address " + peer
                            + "; use the listener's host name or IP address, or a ucm or mcm entry");
        }
        if (!loopbackOnly) {
            LocalAddresses.requireUsable(peer.host());
            return new InetSocketAddress(withZone(peer), portOf(qualifier));
        }
        if (!LocalAddresses.has(peer.host())) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    peer + " is not an address of this host, and this device cannot"
                            + " reach other hosts; use localhost, or the dat.conf"
                            + " entry of an RDMA adapter to reach another host, or set " + SETTING
                            + " on both sides to reach another container");
        }
        return new InetSocketAddress(address().host(), portOf(qualifier));
    }

    /** A link-local adapter is on one link, so a link-local peer with no zone can only be there too. */
    private InetAddress withZone(IaAddress peer) {
        InetAddress host = peer.host();
        if (!IpAddresses.isLinkLocalIpv6(host) || IpAddresses.scopeOf(host) != 0) {
            return host;
        }
        int zone = IpAddresses.scopeOf(address().host());
        if (zone == 0) {
            throw new DatException(
                    ReturnType.INVALID_ADDRESS,
                    peer + " is link-local, so it must name this host's interface on that link, as in " + peer
                            + "%eth0");
        }
        return IpAddresses.of(host.getAddress(), zone);
    }

    private static int portOf(long qualifier) {
        int port = LocalAddresses.scmPortOf(qualifier);
        if (port == 0) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER,
                    "the qualifier " + qualifier + " maps to TCP port 0, which cannot be used; choose another");
        }
        return port;
    }
}
