package org.jdapl.internal.openib.port;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdapl.internal.common.device.address.Gid;
import org.jspecify.annotations.Nullable;

/** A snapshot of a port's GID table, and the rules for choosing a source GID from it. */
record GidTable(List<Entry> entries, boolean roce) {
    private static final Comparator<Entry> PREFERENCE = Comparator.comparing((Entry entry) -> !entry.roceV2())
            .thenComparing(entry -> entry.subnet() == null)
            .thenComparing(entry -> !entry.gid().isIpv4())
            .thenComparing(entry -> entry.gid().isLinkLocal())
            .thenComparingInt(Entry::index);

    /**
     * A slot of the table that is in use.
     *
     * @param subnet null unless the GID is an address of this process's network namespace. A container that shares its
     *     host's device sees the GIDs of the host and of other containers too
     */
    record Entry(
            int index, Gid gid, boolean roceV2, @Nullable Subnet subnet) {
        Optional<String> networkInterface() {
            return Optional.ofNullable(subnet).map(Subnet::networkInterface);
        }

        /** Tells whether a peer is in this GID's own subnet. Every interface has the link-local one. */
        boolean isBeside(Gid peer) {
            if (subnet == null || gid.isLinkLocal() || gid.isIpv4() != peer.isIpv4()) {
                return false;
            }
            int commonBits = gid.high() != peer.high()
                    ? Long.numberOfLeadingZeros(gid.high() ^ peer.high())
                    : Long.SIZE + Long.numberOfLeadingZeros(gid.low() ^ peer.low());
            return commonBits >= subnet.prefixBits() + (gid.isIpv4() ? 2 * Long.SIZE - Integer.SIZE : 0);
        }
    }

    /** The interface that has an address, and the length of that address's prefix. */
    record Subnet(String networkInterface, int prefixBits) {}

    /** Returns the table without the entries that fail a test. */
    GidTable only(Predicate<Entry> test) {
        return new GidTable(entries.stream().filter(test).toList(), roce);
    }

    /** Returns GID 0, which C DAPL uses, or the best entry if a setting has ruled that one out. */
    Optional<Entry> first() {
        return at(0).or(() -> best(gid -> true));
    }

    /**
     * Returns the entries, with those first that are most likely to route. On InfiniBand that is the order of the
     * table.
     */
    Stream<Entry> bestFirst() {
        return entries.stream().sorted(roce ? PREFERENCE : Comparator.comparingInt(Entry::index));
    }

    Optional<Entry> best(Predicate<Gid> test) {
        return bestFirst().filter(entry -> test.test(entry.gid())).findFirst();
    }

    /**
     * Returns the entries of the interface that has a peer's subnet, or all entries if there is no such interface. The
     * kernel looks for a peer on the source GID's interface alone. Entries of the other IP version cannot reach the peer,
     * and are left out if there are any of its own.
     */
    GidTable beside(Gid peer) {
        Optional<String> name =
                bestFirst().filter(entry -> entry.isBeside(peer)).findFirst().flatMap(Entry::networkInterface);
        GidTable near = only(entry -> name.isEmpty() || entry.networkInterface().equals(name));
        GidTable sameVersion = near.only(entry -> entry.gid().isIpv4() == peer.isIpv4());
        return sameVersion.entries.isEmpty() ? near : sameVersion;
    }

    /** Returns the best entry of a peer's IP version, or else the best of any. */
    Optional<Entry> sourceFor(Gid peer) {
        return best(gid -> gid.isIpv4() == peer.isIpv4())
                .flatMap(entry -> find(entry.gid()))
                .or(() -> best(gid -> true));
    }

    /**
     * Returns the entry to give a peer as routable, preferring the wanted GID, and for IPv6 then another of that
     * version, which may be all that the peer has. RoCE v1 and v2 cannot talk to each other, and a CM message does not
     * carry the version, so a port without RoCE v2 gives only GID 0.
     */
    Optional<Entry> routable(Gid wanted) {
        return best(wanted::equals)
                .or(() -> best(gid -> !wanted.isIpv4() && !gid.isIpv4() && !gid.isLinkLocal()))
                .or(() -> best(gid -> true))
                .filter(Entry::roceV2)
                .or(this::first);
    }

    /**
     * Returns the entry for a GID that a peer was given. The table can list a GID for both versions of RoCE. Index 0
     * is then preferred, because the peer may be C DAPL, which uses no other index.
     */
    Optional<Entry> find(Gid gid) {
        return at(0).filter(first -> first.gid().equals(gid)).or(() -> best(gid::equals));
    }

    private Optional<Entry> at(int index) {
        return entries.stream().filter(entry -> entry.index() == index).findFirst();
    }

    @Override
    public String toString() {
        return entries.isEmpty()
                ? "empty"
                : entries.stream()
                        .map(entry -> entry.index() + " = " + entry.gid()
                                + (roce ? (entry.roceV2() ? " (RoCE v2)" : " (RoCE v1)") : "")
                                + entry.networkInterface()
                                        .map(name -> " on " + name)
                                        .orElse(""))
                        .collect(Collectors.joining(", "));
    }
}
