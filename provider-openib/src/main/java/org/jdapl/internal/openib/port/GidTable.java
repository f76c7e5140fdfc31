package org.jdapl.internal.openib.port;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jdapl.internal.common.device.address.Gid;

/** The GIDs of a port at one moment, and the choice among them. */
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

    /** Returns the entry that is most likely to route, among those that pass a test. InfiniBand uses its first. */
    Optional<Entry> best(Predicate<Gid> test) {
        return entries.stream()
                .filter(entry -> test.test(entry.gid()))
                .min(roce ? PREFERENCE : Comparator.comparingInt(Entry::index));
    }

    /**
     * Returns the entry to offer as routable: the wanted one if it is there. The two versions of RoCE cannot talk, and an
     * offer does not say which it is, so a port without version 2 offers only its first.
     */
    Optional<Entry> routable(Gid wanted) {
        return best(wanted::equals)
                .or(() -> best(gid -> true))
                .filter(Entry::roceV2)
                .or(() -> at(0));
    }

    /**
     * Returns the entry for a GID that a peer was given. One GID can be listed for two versions of RoCE; if it is GID 0,
     * the peer may be C DAPL, which knows no other.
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
