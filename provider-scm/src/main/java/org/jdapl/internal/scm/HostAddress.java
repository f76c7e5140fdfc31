package org.jdapl.internal.scm;

import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.regex.Pattern;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.Ipv6Preference;
import org.jdapl.internal.common.cm.SocketErrors;
import org.jdapl.internal.common.os.Errno;
import org.jdapl.internal.value.IpAddresses;

/**
 * An IP address of this host.
 *
 * @param name the name of its network interface
 * @param label its alias, such as {@code eth0:1}, or else the interface's name
 * @param up whether the interface is up and has a carrier
 */
record HostAddress(String name, String label, IaAddress address, boolean up) {
    /**
     * The interfaces that container runtimes and hypervisors create, whose addresses other hosts usually cannot reach.
     */
    private static final Pattern HOST_INTERNAL = Pattern.compile(
            "(docker|podman|virbr|lxcbr|lxdbr|incusbr|vboxnet|vmnet|cni|flannel|cali|cilium_|kube-|nodelocaldns).*|br-\\p{XDigit}{12}");

    /** How likely other hosts are to reach an address, the best first. */
    enum Reach {
        ETHERNET,
        INFINIBAND,
        /** A routed host keeps its own address on the loopback interface. */
        ROUTED,
        LINK_LOCAL,
        HOST_INTERNAL,
        LOOPBACK
    }

    /** Returns this host's addresses: those of each interface together, with IPv4 first and in the kernel's order. */
    static List<HostAddress> all() {
        List<HostAddress> found = new ArrayList<>();
        Comparator<InetAddress> ipv6Order = Ipv6Preference.read();
        try {
            for (NetworkInterface device : NetworkInterface.networkInterfaces()
                    .sorted(Comparator.comparingInt(NetworkInterface::getIndex))
                    .toList()) {
                // The JDK lists an interface's addresses last first.
                List<InetAddress> hosts = new ArrayList<>(device.inetAddresses()
                        .filter(Inet4Address.class::isInstance)
                        .toList());
                Collections.reverse(hosts);
                device.inetAddresses()
                        .filter(Inet6Address.class::isInstance)
                        .sorted(ipv6Order)
                        .forEach(hosts::add);
                boolean up = !hosts.isEmpty() && isUp(device);
                hosts.forEach(host ->
                        found.add(new HostAddress(device.getName(), labelOf(host, device), IaAddress.of(host), up)));
            }
        } catch (SocketException e) {
            throw Errno.failure(
                    e, "list the network interfaces, which the scm provider needs", ReturnType.INVALID_ADDRESS);
        }
        return found;
    }

    Reach reach() {
        if (isLoopback()) {
            return Reach.LOOPBACK;
        }
        if (HOST_INTERNAL.matcher(name).matches()) {
            return Reach.HOST_INTERNAL;
        }
        if (address.host().isLinkLocalAddress()) {
            return Reach.LINK_LOCAL;
        }
        if (name.equals("lo")) {
            return Reach.ROUTED;
        }
        return isInfiniBand() ? Reach.INFINIBAND : Reach.ETHERNET;
    }

    /** Tells whether hosts on other links may reach this address. */
    boolean isRoutable() {
        return EnumSet.of(Reach.ETHERNET, Reach.INFINIBAND, Reach.ROUTED).contains(reach());
    }

    boolean isLoopback() {
        return address.host().isLoopbackAddress();
    }

    boolean isIpv6() {
        return address.host() instanceof Inet6Address;
    }

    /** Nearly every interface has such an address, whether or not its network uses IPv6. */
    boolean isLinkLocalIpv6() {
        return IpAddresses.isLinkLocalIpv6(address.host());
    }

    /** Tells whether this is an IPv6 address that has been given to another's interface for the same use. */
    boolean isIpv6Beside(HostAddress other) {
        return isIpv6() && !isLinkLocalIpv6() && name.equals(other.name) && isLoopback() == other.isLoopback();
    }

    /** Tells whether a text is this address, its interface or its alias. A link-local address may lack its zone. */
    boolean isNamedBy(String text) {
        return List.of(name, label, address.toString()).contains(text)
                || IpAddresses.parseIpv6(text)
                        .filter(host -> IpAddresses.scopeOf(host) == 0
                                ? host.equals(address.host())
                                : IaAddress.of(host).equals(address))
                        .isPresent();
    }

    boolean isInfiniBand() {
        return name.startsWith("ib");
    }

    @Override
    public String toString() {
        return label + " (" + address + (up ? ")" : ", down)");
    }

    private static boolean isUp(NetworkInterface device) throws SocketException {
        try {
            return device.isUp();
        } catch (SocketException e) {
            // An interface can be removed at any time, as when a container ends.
            if (SocketErrors.is(e, Errno.ENODEV)) {
                return false;
            }
            throw e;
        }
    }

    private static String labelOf(InetAddress host, NetworkInterface device) {
        return device.subInterfaces()
                .filter(alias -> alias.inetAddresses().anyMatch(host::equals))
                .findAny()
                .orElse(device)
                .getName();
    }
}
