package org.jdapl.internal.scm;

import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdapl.dat.DatException;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.LocalAddresses;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;

/**
 * Maps addresses and qualifiers to the TCP sockets on which an adapter listens and to which it connects.
 *
 * @param address the address that peers are given
 * @param first the address that C DAPL would choose, which peers may know, and on which the adapter listens too
 * @param loopbackOnly whether the device reaches only this host, and no setting names a network interface
 */
record ScmAddressing(IaAddress address, IaAddress first, boolean loopbackOnly) {
    private static final Setting SETTING = Setting.DAPL_SCM_NETDEV;
    private static final IaAddress LOOPBACK = IaAddress.of("127.0.0.1");
    private static final Pattern LOOPBACK_TEXT = Pattern.compile("127(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}");
    private static final Comparator<HostAddress> BY_REACH = Comparator.comparing(HostAddress::reach);

    /** C takes an IP-over-InfiniBand interface only if there is no other. */
    private static final Comparator<HostAddress> AS_IN_C = Comparator.comparing(
                    (HostAddress candidate) -> candidate.address().host().isLoopbackAddress())
            .thenComparing(HostAddress::isInfiniBand);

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
            return named(settings, named.get(), host.get());
        }
        if (oneHost) {
            return new ScmAddressing(LOOPBACK, LOOPBACK, true);
        }
        List<HostAddress> up = host.get().stream().filter(HostAddress::up).toList();
        Optional<HostAddress> best = deviceInterfaces.stream()
                .flatMap(name -> up.stream()
                        .filter(candidate -> candidate.name().equals(name))
                        .sorted(BY_REACH))
                .filter(candidate -> candidate.reach() != HostAddress.Reach.LOOPBACK)
                .findFirst()
                .or(() -> up.stream().min(BY_REACH));
        return new ScmAddressing(
                best.map(HostAddress::address).orElse(LOOPBACK),
                up.stream().min(AS_IN_C).map(HostAddress::address).orElse(LOOPBACK),
                false);
    }

    private static ScmAddressing named(Settings settings, String text, List<HostAddress> all) {
        if (LOOPBACK_TEXT.matcher(text).matches()) {
            return new ScmAddressing(IaAddress.of(text), IaAddress.of(text), false);
        }
        List<HostAddress> matching = all.stream()
                .filter(candidate -> candidate.up()
                        && List.of(
                                        candidate.name(),
                                        candidate.label(),
                                        candidate.address().toString())
                                .contains(text))
                .toList();
        if (matching.isEmpty()) {
            throw settings.invalid(
                    SETTING,
                    "the name, an alias or an IPv4 address of a network interface that is up and has such an address; this host has "
                            + (all.isEmpty()
                                    ? "none"
                                    : all.stream().map(HostAddress::toString).collect(Collectors.joining(", "))));
        }
        return new ScmAddressing(
                Collections.min(matching, BY_REACH).address(), matching.get(0).address(), false);
    }

    /** Returns the addresses on which a listener listens, the adapter's own first. */
    List<InetSocketAddress> listeners(long qualifier) {
        return Stream.of(address, first)
                .distinct()
                .map(own -> new InetSocketAddress(own.host(), portOf(qualifier)))
                .toList();
    }

    boolean listensOn(IaAddress host) {
        return host.equals(address) || host.equals(first);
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
        return new InetSocketAddress(address.host(), portOf(qualifier));
    }

    private static int portOf(long qualifier) {
        int port = LocalAddresses.scmPortOf(qualifier);
        if (port == 0) {
            throw new DatException(
                    ReturnType.INVALID_PARAMETER,
                    "the qualifier " + qualifier + " stands for TCP port 0, which cannot be used; choose another");
        }
        return port;
    }
}
