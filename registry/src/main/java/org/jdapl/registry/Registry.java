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
 * A snapshot of the entries of {@code dat.conf}, the file that lists the adapters which an application can open by
 * name. A registry is immutable and thread-safe. Loading a registry and listing its entries do not load any provider or
 * native code, and print nothing.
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
     * Reads this machine's registry. Each call reads the files again.
     *
     * <p>If the system property {@code jdapl.conf} names a file, only that file is read. The environment variable
     * {@code DAT_OVERRIDE} has the same effect if the property is not set. Otherwise up to two files are read:
     *
     * <ol>
     *   <li>The first of {@code /etc/dat.conf}, {@code /etc/rdma/dat.conf} and {@code /etc/dat/dat.conf} that exists.
     *   <li>The {@code dat.conf} that is shipped with jdapl, which supplies the names that the first file does not
     *       list.
     * </ol>
     *
     * @throws DatException {@code PROVIDER_NOT_FOUND} if the property or the variable names a file that cannot be read,
     *     or {@code INSUFFICIENT_RESOURCES} if the process has no file descriptor left
     */
    public static Registry load() {
        return readingFiles(() -> new Registry(ConfFiles.find()));
    }

    /**
     * Reads a registry from the given file only.
     *
     * @throws DatException {@code PROVIDER_NOT_FOUND} if the file cannot be read
     */
    public static Registry load(Path file) {
        return readingFiles(() -> new Registry(ConfFiles.only(file, null)));
    }

    /**
     * Returns the entries in file order ({@code dat_registry_list_providers}). If several lines have the same name, API
     * version and thread safety, only the first is listed. Lines for the kernel's DAT and lines marked
     * {@code nondefault} are left out. An entry that is listed may still fail to open, for example because its device
     * is missing.
     */
    public List<RegistryEntry> entries() {
        return entries;
    }

    /**
     * Returns the files that were skipped, and then the malformed lines in file order. A malformed line does not affect
     * the other lines.
     */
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
     * Opens a new adapter ({@code dat_ia_open}). The call uses the first line that has this name, is for DAT 2.0
     * ({@code u2.0}), and names a library for which there is a {@link Provider}. Lines marked {@code threadsafe} and
     * {@code nonthreadsafe} are treated alike.
     *
     * @throws DatException {@code PROVIDER_NOT_FOUND} if the name is unknown, if its line is malformed, marked
     *     {@code nondefault} or for another version of DAT, or if its library, device or port is missing. The message
     *     says which of these applies
     */
    public InterfaceAdapter open(String name) {
        return callProvider(name, Provider::open);
    }

    /**
     * Returns an entry's attributes without opening an adapter ({@code dat_ib_open_query}). The call starts no thread
     * and leaves nothing to close. The result lacks the named attributes that differ for each open adapter, such as the
     * global identifier (GID) on {@code scif0}.
     *
     * @throws DatException as {@link #open} does
     */
    public AdapterAttributes query(String name) {
        return callProvider(name, Provider::query);
    }

    /**
     * Returns the names of the usable entries, the best first. An entry is usable if {@link #query} succeeds for it.
     * Entries that can reach other hosts come before entries that cannot. Within each group, the entry with the
     * smallest {@link AdapterAttributes#numaDistance} comes first, and file order breaks ties.
     */
    public List<String> ranked() {
        return new EntryRanking(this).names();
    }

    /**
     * Tries the entries of {@link #ranked} in order, and returns the first adapter that opens. Peers can connect only
     * if they use the same connection manager, so this method suits hosts that have the same {@code dat.conf}.
     *
     * @throws DatException {@code INSUFFICIENT_RESOURCES} if no entry opens and at least one failed for lack of
     *     resources, or {@code PROVIDER_NOT_FOUND} if no entry opens for other reasons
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
