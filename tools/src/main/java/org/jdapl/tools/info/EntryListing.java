package org.jdapl.tools.info;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.registry.Problem;
import org.jdapl.registry.Registry;
import org.jdapl.tools.cli.Json;
import org.jspecify.annotations.Nullable;

/**
 * Lists every entry of a registry, with the outcome of opening it. Usable RDMA cards come first, the nearest at the
 * top. The other entries keep their order.
 */
final class EntryListing {
    private final Registry registry;
    private final List<Row> rows = new ArrayList<>();

    /** The names of the entries that can reach other hosts. */
    private final Set<String> networkEntries = new HashSet<>();

    EntryListing(Registry registry) {
        this.registry = registry;
        for (RegistryEntry entry : registry.entries()) {
            rows.add(new Row(entry, whyUnusable(entry)));
        }
        List<String> ranked = registry.ranked();
        rows.sort(Comparator.comparingInt(row ->
                row.reason() == null && networkEntries.contains(row.entry().name())
                        ? ranked.indexOf(row.entry().name())
                        : Integer.MAX_VALUE));
    }

    List<String> lines() {
        List<String> lines = new ArrayList<>();
        registry.sources().forEach(source -> lines.add("From " + source));
        int width =
                rows.stream().mapToInt(row -> row.entry().name().length()).max().orElse(0);
        for (Row row : rows) {
            RegistryEntry entry = row.entry();
            String status = row.reason() == null
                    ? "usable      " + entry.library() + " \"" + entry.adapterParameters() + "\""
                    : "not usable  " + row.reason();
            lines.add(entry.name() + " ".repeat(width + 2 - entry.name().length()) + status);
        }
        lines.add(rows.stream().filter(row -> row.reason() == null).count() + " of " + rows.size() + " usable");
        return lines;
    }

    Json json() {
        return new Json()
                .put("sources", registry.sources())
                .put("entries", rows.stream().map(EntryListing::json).toList())
                .put(
                        "problems",
                        registry.problems().stream().map(EntryListing::json).toList());
    }

    private @Nullable String whyUnusable(RegistryEntry entry) {
        try (InterfaceAdapter adapter = registry.open(entry.name())) {
            if (adapter.attributes().supports(Capability.OTHER_HOSTS)) {
                networkEntries.add(entry.name());
            }
        } catch (DatException e) {
            return String.valueOf(e.getMessage());
        }
        // A name may have lines for several versions, of which only one is ever opened.
        return entry.majorVersion() == 2 && entry.minorVersion() == 0
                ? null
                : "this line is for DAT " + version(entry) + "; the name opens its DAT 2.0 line";
    }

    private static Json json(Row row) {
        RegistryEntry entry = row.entry();
        return new Json()
                .put("name", entry.name())
                .put("usable", row.reason() == null)
                .put("reason", row.reason())
                .put("version", version(entry))
                .put("library", entry.library())
                .put("adapter_parameters", entry.adapterParameters())
                .put("platform_parameters", entry.platformParameters())
                .put("source", entry.source());
    }

    private static Json json(Problem problem) {
        return new Json()
                .put("file", problem.file())
                .put("line", problem.line())
                .put("field", problem.field())
                .put("message", problem.message());
    }

    private static String version(RegistryEntry entry) {
        return entry.majorVersion() + "." + entry.minorVersion();
    }

    private record Row(RegistryEntry entry, @Nullable String reason) {}
}
