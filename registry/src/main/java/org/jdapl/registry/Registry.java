package org.jdapl.registry;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.commons.configuration2.CompositeConfiguration;
import org.apache.commons.configuration2.Configuration;
import org.jdapl.dat.AdapterAttributes;
import org.jdapl.dat.DatException;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.spi.Provider;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.text.ConfText;
import org.jdapl.internal.text.NameSuggestions;
import org.jdapl.internal.value.Values;

/**
 * The entries of {@code dat.conf} as they were when it was loaded. It is immutable and thread-safe. Loading and listing
 * touch no provider and no native code, and print nothing.
 */
public final class Registry {
    private final ConfFiles conf;
    private final Configuration layers;
    private final List<RegistryEntry> entries;

    Registry(ConfFiles conf) {
        this.conf = conf;
        layers = new CompositeConfiguration(conf.files());
        Map<String, RegistryEntry> byKey = new LinkedHashMap<>();
        Set<String> earlierNames = new HashSet<>();
        for (DatConf file : conf.files()) {
            for (ConfEntry entry : file.entries()) {
                if (!earlierNames.contains(entry.name())) {
                    byKey.putIfAbsent(entry.key(), entry);
                }
            }
            file.getKeys().forEachRemaining(earlierNames::add);
        }
        entries = List.copyOf(byKey.values());
    }

    /**
     * Reads this machine's registry afresh. If the system property {@code jdapl.conf}, or else the environment variable
     * {@code DAT_OVERRIDE}, names a file, that is the only one. Otherwise the first of {@code /etc/dat.conf},
     * {@code /etc/rdma/dat.conf} and {@code /etc/dat/dat.conf} that exists is followed by the shipped file, for the
     * names that it does not list.
     *
     * @throws DatException {@code PROVIDER_NOT_FOUND} if a file was named and cannot be read, or
     *     {@code INSUFFICIENT_RESOURCES} if the process has no file descriptor left
     */
    public static Registry load() {
        return readingFiles(() -> new Registry(ConfFiles.find()));
    }

    /**
     * Reads this file and no other.
     *
     * @throws DatException {@code PROVIDER_NOT_FOUND} if it cannot be read
     */
    public static Registry load(Path file) {
        return readingFiles(() -> new Registry(ConfFiles.only(file, null)));
    }

    /**
     * Returns what {@code dat_registry_list_providers} lists, in file order: the first line for each name, API version
     * and thread safety, without kernel and nondefault lines. An entry that is listed may still fail to open.
     */
    public List<RegistryEntry> entries() {
        return entries;
    }

    /** Returns the malformed lines, in file order. A malformed line does not affect the other lines. */
    public List<Problem> problems() {
        List<Problem> problems = new ArrayList<>(conf.unreadable());
        conf.files().forEach(file -> problems.addAll(file.problems()));
        return List.copyOf(problems);
    }

    /** Returns the files that were read, in order. The shipped file is {@code classpath:org/jdapl/conf/dat.conf}. */
    public List<String> sources() {
        return conf.files().stream().map(DatConf::source).toList();
    }

    /**
     * Opens a new adapter ({@code dat_ia_open}), from the first {@code u2.0} line of this name whose library has a
     * provider. Lines marked {@code threadsafe} and {@code nonthreadsafe} are treated alike.
     *
     * @throws DatException {@code PROVIDER_NOT_FOUND}, with the cause, if the name is unknown, its line is malformed,
     *     turned off or for another version of DAT, or its library, device or port is missing
     */
    public InterfaceAdapter open(String name) {
        return callProvider(name, Provider::open);
    }

    /**
     * Returns an entry's attributes without opening an adapter: it starts no thread and leaves nothing to close
     * ({@code dat_ib_open_query}). Named attributes that differ for each open adapter, such as the GID on
     * {@code scif0}, are absent.
     *
     * @throws DatException as {@link #open} does
     */
    public AdapterAttributes query(String name) {
        return callProvider(name, Provider::query);
    }

    /**
     * Returns the names that {@link #query} finds usable, the best first. Entries that reach other hosts come before
     * entries that do not. Within each group, the device nearest to this process by NUMA distance comes first, and file
     * order breaks ties.
     */
    public List<String> ranked() {
        return new EntryRanking(this).names();
    }

    /**
     * Opens the first of {@link #ranked} that opens. Peers must use the same connection manager, so this suits hosts
     * that share a dat.conf.
     *
     * @throws DatException {@code PROVIDER_NOT_FOUND} if none does, or {@code INSUFFICIENT_RESOURCES} if a shortage
     *     stopped one
     */
    public InterfaceAdapter openBest() {
        return new EntryRanking(this).openBest();
    }

    private <T> T callProvider(String name, BiFunction<Provider, RegistryEntry, T> call) {
        String cleaned = ConfText.clean(Objects.requireNonNull(name, "name"));
        // A name from a file or a variable may still have its quotes or its line end.
        String wanted = linesOf(cleaned).isEmpty() ? Values.text(cleaned) : cleaned;
        List<ConfEntry> lines = linesOf(wanted);
        List<ConfEntry> chain = lines.stream().filter(ConfEntry::isDat20).toList();
        if (!chain.isEmpty()) {
            return readingFiles(() -> new ProviderLoader().callFirst(chain, call));
        }
        throw new DatException(
                ReturnType.PROVIDER_NOT_FOUND, lines.isEmpty() ? whyUnlisted(wanted) : wrongVersion(lines.get(0)));
    }

    /**
     * Java 17 reads a file through a direct buffer, and throws an error if the application has left no room for one.
     */
    private static <T> T readingFiles(Supplier<T> call) {
        try {
            return call.get();
        } catch (OutOfMemoryError e) {
            if (String.valueOf(e.getMessage()).contains("direct buffer memory")) {
                throw new DatException(ReturnType.INSUFFICIENT_RESOURCES, "cannot read a file: " + e.getMessage(), e);
            }
            throw e;
        }
    }

    /** Returns the name's lines in the first file that lists it. */
    private List<ConfEntry> linesOf(String name) {
        Object value = layers.getProperty(name);
        if (value instanceof Collection<?> several) {
            return several.stream().map(ConfEntry.class::cast).toList();
        }
        return value == null ? List.of() : List.of((ConfEntry) value);
    }

    private String wrongVersion(ConfEntry entry) {
        return "cannot open " + entry + ": it is a DAT " + entry.version()
                + " entry, and jdapl implements DAT 2.0 (u2.0 in field 2). " + suggestions(entry.name());
    }

    private String whyUnlisted(String name) {
        for (DatConf file : conf.files()) {
            Optional<String> reason = file.whyUnlisted(name);
            if (reason.isPresent()) {
                return "cannot open " + name + ": " + reason.get();
            }
        }
        String only = conf.namedBy() == null ? "" : " (the only file read, since " + conf.namedBy() + " names it)";
        String message = "no entry named " + ConfText.quoted(name) + " in " + String.join(" or ", sources()) + only
                + ". " + suggestions(name);
        List<Problem> problems = problems();
        return problems.isEmpty()
                ? message
                : message + ". Problems while reading: " + problems.size() + ", first " + problems.get(0);
    }

    private String suggestions(String name) {
        List<String> names = entries.stream()
                .map(ConfEntry.class::cast)
                .filter(ConfEntry::isDat20)
                .map(ConfEntry::name)
                .toList();
        return names.isEmpty()
                ? "There is no DAT 2.0 entry"
                : "Nearest DAT 2.0 names: " + String.join(", ", NameSuggestions.to(name, names));
    }
}
