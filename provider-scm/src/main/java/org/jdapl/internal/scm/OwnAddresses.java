package org.jdapl.internal.scm;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdapl.dat.IaAddress;
import org.jdapl.internal.common.cm.LocalAddresses;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.scm.HostAddress.Reach;
import org.jdapl.internal.value.IpAddresses;

/**
 * Chooses the addresses on which an adapter listens. The first is the one that peers are given, and is IPv4 where that
 * is of use, since C DAPL knows no IPv6.
 */
final class OwnAddresses {
    private static final Pattern LOOPBACK_TEXT = Pattern.compile("127(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}");
    private static final Comparator<HostAddress> BY_REACH = Comparator.comparing(HostAddress::reach);

    /** C takes an IP-over-InfiniBand interface only if there is no other. */
    private static final Comparator<HostAddress> AS_IN_C =
            Comparator.comparing(HostAddress::isLoopback).thenComparing(HostAddress::isInfiniBand);

    private static final Comparator<HostAddress> WITHIN_INTERFACE = Comparator.comparing(HostAddress::isLoopback)
            .thenComparing(HostAddress::isIpv6)
            .thenComparing(BY_REACH);

    private OwnAddresses() {}

    /**
     * Chooses without a setting. The result also has the address that C DAPL would choose, which peers may know.
     *
     * @param deviceInterfaces the names of the device's own network interfaces, the best first
     */
    static List<IaAddress> chosen(List<String> deviceInterfaces, List<HostAddress> all) {
        List<HostAddress> up = only(all, HostAddress::up);
        List<HostAddress> ipv4 = only(up, candidate -> !candidate.isIpv6());
        List<HostAddress> routableIpv6 = only(up, candidate -> candidate.isIpv6() && candidate.isRoutable());
        Optional<HostAddress> bestIpv4 = best(deviceInterfaces, ipv4);
        Optional<HostAddress> bestIpv6 = best(deviceInterfaces, routableIpv6);
        // A host that has only IPv6 on its network still has 127.0.0.1, and often a bridge for containers.
        Optional<HostAddress> own = onDevice(deviceInterfaces, ipv4)
                .or(() -> bestIpv4.filter(HostAddress::isRoutable))
                .or(() -> bestIpv6)
                .or(() -> bestIpv4.filter(candidate -> !candidate.isLoopback()))
                .or(() -> onDevice(deviceInterfaces, up))
                .or(() -> bestIpv4)
                .or(() -> up.stream().filter(HostAddress::isLoopback).findFirst());
        if (own.isEmpty()) {
            return List.of(LocalAddresses.IPV4_LOOPBACK);
        }
        List<HostAddress> picked = Stream.of(
                        own,
                        ipv4.stream().min(AS_IN_C),
                        bestIpv6,
                        routableIpv6.stream().min(AS_IN_C))
                .flatMap(Optional::stream)
                .toList();
        // An interface often has several IPv6 addresses, and the host's name may stand for any of them.
        return addressesOf(
                picked.stream(), up.stream().filter(candidate -> picked.stream().anyMatch(candidate::isIpv6Beside)));
    }

    /** Chooses among the addresses that the text of {@code DAPL_SCM_NETDEV} names. */
    static List<IaAddress> named(Settings settings, String text, List<HostAddress> all) {
        if (LOOPBACK_TEXT.matcher(text).matches()) {
            return List.of(IaAddress.of(text));
        }
        // Every interface that is up has a link-local IPv6 address, even before it is configured.
        boolean byIpv6 = IpAddresses.parseIpv6(text).isPresent();
        List<HostAddress> matching = only(
                all,
                candidate -> candidate.up() && candidate.isNamedBy(text) && (byIpv6 || !candidate.isLinkLocalIpv6()));
        if (matching.isEmpty()) {
            throw settings.invalid(
                    Setting.DAPL_SCM_NETDEV,
                    "the name, an alias or an IP address of a network interface"
                            + " that is up and has an IP address (to use a link-local"
                            + " IPv6 address, give the address itself); this host has "
                            + (all.isEmpty()
                                    ? "none"
                                    : all.stream().map(HostAddress::toString).collect(Collectors.joining(", ")))
                            + IpAddresses.whyNoIpv6().map(why -> "; " + why).orElse(""));
        }
        return addressesOf(
                Stream.concat(
                        Stream.of(Collections.min(matching, WITHIN_INTERFACE)),
                        matching.stream()
                                .filter(candidate -> !candidate.isIpv6())
                                .limit(1)),
                matching.stream().filter(candidate -> candidate.isIpv6() && !candidate.isLinkLocalIpv6()));
    }

    private static Optional<HostAddress> best(List<String> deviceInterfaces, List<HostAddress> candidates) {
        return onDevice(deviceInterfaces, candidates)
                .or(() -> candidates.stream().min(BY_REACH));
    }

    private static Optional<HostAddress> onDevice(List<String> deviceInterfaces, List<HostAddress> candidates) {
        return deviceInterfaces.stream()
                .flatMap(name -> candidates.stream()
                        .filter(candidate -> candidate.name().equals(name))
                        .sorted(BY_REACH))
                .filter(candidate -> candidate.reach() != Reach.LOOPBACK)
                .findFirst();
    }

    private static List<HostAddress> only(List<HostAddress> candidates, Predicate<HostAddress> test) {
        return candidates.stream().filter(test).toList();
    }

    private static List<IaAddress> addressesOf(Stream<HostAddress> first, Stream<HostAddress> further) {
        return Stream.concat(first, further)
                .map(HostAddress::address)
                .distinct()
                .toList();
    }
}
