package org.jdapl.tools.info;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.Capability;
import org.jdapl.dat.DatException;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.registry.Problem;
import org.jdapl.registry.Registry;
import org.jdapl.tools.cli.Json;
import org.jdapl.tools.cli.Text;
import org.jspecify.annotations.Nullable;

/**
 * Lists every entry of a registry, with the outcome of opening it. Usable RDMA cards come first, the nearest at the
 * top. In JSON the other entries keep their order, and in text the usable ones go before the rest.
 */
final class EntryListing {
    private static final long NO_CARD = Long.MAX_VALUE;

    private final Registry registry;
    private final List<Row> rows = new ArrayList<>();

    EntryListing(Registry registry, TimedOpen opener) throws InterruptedException {
        this.registry = registry;
        for (RegistryEntry entry : registry.entries()) {
            rows.add(open(entry, opener));
        }
        rows.sort(Comparator.comparingLong(Row::distance));
    }

    /** Returns the listing, in which the last line stands for the unusable entries unless all are wanted. */
    List<String> lines(boolean all) {
        List<String> lines = new ArrayList<>();
        registry.sources().forEach(source -> lines.add("From " + source));
        List<Row> shown = rows.stream()
                .filter(row -> all || row.isUsable())
                .sorted(Comparator.comparing(row -> !row.isUsable()))
                .toList();
        int width = shown.stream()
                .mapToInt(row -> row.entry().name().length())
                .max()
                .orElse(0);
        for (Row row : shown) {
            RegistryEntry entry = row.entry();
            String status = row.failure() == null
                    ? "usable      " + entry.library() + " \"" + entry.adapterParameters() + "\""
                    : "not usable  " + Text.explain(row.failure());
            lines.add(entry.name() + " ".repeat(width + 2 - entry.name().length()) + status);
        }
        long usable = rows.stream().filter(Row::isUsable).count();
        String summary = usable + " of " + rows.size() + " usable";
        if (shown.size() < rows.size()) {
            summary += "; 'jdapl info --all' lists the other " + (rows.size() - usable) + " with the reasons"
                    + (usable == 0 ? ", such as: " + mostTellingReason() : "");
        }
        lines.add(summary);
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

    private static Row open(RegistryEntry entry, TimedOpen opener) throws InterruptedException {
        try {
            AdapterAttributes attributes = opener.read(entry.name(), InterfaceAdapter::attributes);
            // A name may have lines for several versions, of which only one is ever opened.
            if (entry.majorVersion() != 2 || entry.minorVersion() != 0) {
                throw new DatException(
                        ReturnType.PROVIDER_NOT_FOUND,
                        "this line is for DAT " + version(entry) + "; opening this name uses its DAT 2.0 line instead");
            }
            boolean card = attributes.supports(Capability.OTHER_HOSTS);
            return new Row(entry, null, card ? attributes.numaDistance().orElse(Integer.MAX_VALUE) : NO_CARD);
        } catch (DatException e) {
            return new Row(entry, e, NO_CARD);
        }
    }

    /** A missing device is the most common failure, and tells the least. */
    private String mostTellingReason() {
        return rows.stream()
                .flatMap(row -> Stream.ofNullable(row.failure()))
                .min(Comparator.comparing(failure -> failure.type() == ReturnType.PROVIDER_NOT_FOUND))
                .map(Text::explain)
                .orElseThrow();
    }

    private static Json json(Row row) {
        RegistryEntry entry = row.entry();
        return new Json()
                .put("name", entry.name())
                .put("usable", row.isUsable())
                .put(
                        "reason",
                        row.failure() == null
                                ? null
                                : String.valueOf(row.failure().getMessage()))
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

    private record Row(RegistryEntry entry, @Nullable DatException failure, long distance) {
        boolean isUsable() {
            return failure == null;
        }
    }
}
