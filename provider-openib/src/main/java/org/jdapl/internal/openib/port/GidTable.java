package org.jdapl.internal.openib.port;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdapl.internal.common.device.address.Gid;

/** A snapshot of a port's GID table, and the rules for choosing a source GID from it. */
record GidTable(List<Entry> entries, boolean roce) {
    private static final Comparator<Entry> PREFERENCE = Comparator.comparing((Entry entry) -> !entry.roceV2())
            .thenComparing(entry -> !entry.gid().isIpv4())
            .thenComparing(entry -> entry.gid().isLinkLocal())
            .thenComparingInt(Entry::index);

    /** A slot of the table that is in use. */
    record Entry(int index, Gid gid, boolean roceV2) {}

    Optional<Entry> at(int index) {
        return entries.stream().filter(entry -> entry.index() == index).findFirst();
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
     * Returns the entry to give a peer as routable, preferring the wanted GID. RoCE v1 and v2 cannot talk to each
     * other, and a CM message does not carry the version, so a port without RoCE v2 gives only GID 0.
     */
    Optional<Entry> routable(Gid wanted) {
        return best(wanted::equals)
                .or(() -> best(gid -> true))
                .filter(Entry::roceV2)
                .or(() -> at(0));
    }

    /**
     * Returns the entry for a GID that a peer was given. The table can list a GID for both versions of RoCE. Index 0
     * is then preferred, because the peer may be C DAPL, which uses no other index.
     */
    Optional<Entry> find(Gid gid) {
        return at(0).filter(first -> first.gid().equals(gid)).or(() -> best(gid::equals));
    }

    @Override
    public String toString() {
        return entries.isEmpty()
                ? "empty"
                : entries.stream()
                        .map(entry -> entry.index() + " = " + entry.gid()
                                + (roce ? (entry.roceV2() ? " (RoCE v2)" : " (RoCE v1)") : ""))
                        .collect(Collectors.joining(", "));
    }
}
