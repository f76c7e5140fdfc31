package org.jdapl.registry;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.spi.RegistryEntry;

/** The usable entries of a registry, the best first. */
final class EntryRanking {
    private static final Comparator<Candidate> BEST_FIRST =
            Comparator.comparing(Candidate::thisHostOnly).thenComparingInt(Candidate::distance);

    private final Registry registry;
    private final List<Candidate> candidates = new ArrayList<>();
    private final List<DatException> failures = new ArrayList<>();

    private record Candidate(String name, boolean thisHostOnly, int distance) {}

    EntryRanking(Registry registry) {
        this.registry = registry;
        registry.entries().stream().map(RegistryEntry::name).distinct().forEach(this::consider);
        candidates.sort(BEST_FIRST);
    }

    List<String> names() {
        return candidates.stream().map(Candidate::name).toList();
    }

    InterfaceAdapter openBest() {
        for (String name : names()) {
            try {
                return registry.open(name);
            } catch (DatException e) {
                failures.add(0, e);
            }
        }
        Optional<DatException> shortage = failures.stream()
                .filter(failure -> failure.type() == ReturnType.INSUFFICIENT_RESOURCES)
                .findFirst();
        Optional<DatException> cause = shortage.or(() -> failures.stream().findFirst());
        throw new DatException(
                shortage.isPresent() ? ReturnType.INSUFFICIENT_RESOURCES : ReturnType.PROVIDER_NOT_FOUND,
                "no entry of " + String.join(" or ", registry.sources()) + " is usable"
                        + cause.map(e -> "; 'jdapl info --all' gives the reason for each entry. One reason is: "
                                        + e.getMessage())
                                .orElse(""),
                cause.orElse(null));
    }

    private void consider(String name) {
        try {
            AdapterAttributes attributes = registry.query(name);
            // A device with no NUMA node comes last: if other devices have a node, this one is a software device.
            candidates.add(new Candidate(
                    name,
                    !attributes.supports(Capability.OTHER_HOSTS),
                    attributes.numaDistance().orElse(Integer.MAX_VALUE)));
        } catch (DatException e) {
            // A missing device is the most common failure and the least informative, so it goes last.
            failures.add(e.type() == ReturnType.PROVIDER_NOT_FOUND ? failures.size() : 0, e);
        }
    }
}
