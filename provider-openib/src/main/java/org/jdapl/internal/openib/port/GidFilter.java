package org.jdapl.internal.openib.port;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jdapl.dat.DatException;
import org.jdapl.internal.common.config.Setting;
import org.jdapl.internal.common.config.Settings;

/**
 * The entries of a GID table that the settings allow.
 *
 * @param index the only entry to use, or {@link #ANY}
 * @param interfaces the network interfaces whose entries to use, or none for all
 */
record GidFilter(int index, List<String> interfaces) implements Predicate<GidTable.Entry> {
    private static final int ANY = -1;

    /** Reads the settings, and throws if they leave a port with no entry. */
    static GidFilter of(Settings settings, String port, Supplier<GidTable> reader) {
        if (settings.text(Setting.JDAPL_GID_INDEX).isPresent()) {
            GidTable table = reader.get();
            return indexIn(settings)
                    .filter(filter -> filter.allowsSomeOf(table))
                    .orElseThrow(() -> settings.invalid(
                            Setting.JDAPL_GID_INDEX,
                            "an index in the GID table of " + port + ", whose entries are: " + table));
        }
        List<String> names = settings.text(Setting.JDAPL_GID_INTERFACE).stream()
                .flatMap(text -> Stream.of(text.split("[,\\s'\"]+")))
                .filter(name -> !name.isEmpty())
                .toList();
        GidFilter any = new GidFilter(ANY, List.of());
        if (names.isEmpty()) {
            return any;
        }
        GidTable table = reader.get();
        GidFilter named = new GidFilter(ANY, names);
        if (table.roce() && !named.allowsSomeOf(table)) {
            throw settings.invalid(
                    Setting.JDAPL_GID_INTERFACE,
                    "one of the interfaces of " + port + ", which are: "
                            + table.entries().stream()
                                    .flatMap(entry -> entry.networkInterface().stream())
                                    .distinct()
                                    .collect(Collectors.joining(", ")));
        }
        // The GIDs of InfiniBand belong to no interface.
        return table.roce() ? named : any;
    }

    /** Tells whether one entry is to be used, whatever address a peer was given. */
    boolean isOneIndex() {
        return index != ANY;
    }

    @Override
    public boolean test(GidTable.Entry entry) {
        return isOneIndex()
                ? entry.index() == index
                : interfaces.isEmpty()
                        || entry.networkInterface().filter(interfaces::contains).isPresent();
    }

    private boolean allowsSomeOf(GidTable table) {
        return table.entries().stream().anyMatch(this);
    }

    private static Optional<GidFilter> indexIn(Settings settings) {
        try {
            return Optional.of(new GidFilter(settings.number(Setting.JDAPL_GID_INDEX, ANY), List.of()));
        } catch (DatException notAnIndex) {
            return Optional.empty();
        }
    }
}
