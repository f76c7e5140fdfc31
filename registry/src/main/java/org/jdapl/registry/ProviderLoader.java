package org.jdapl.registry;

import java.net.URL;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import org.jdapl.dat.DatException;
import org.jdapl.dat.ReturnType;
import org.jdapl.dat.spi.Provider;
import org.jdapl.dat.spi.RegistryEntry;
import org.jdapl.internal.jvm.FirstUse;
import org.jspecify.annotations.Nullable;

/** A lazy search of the class path for providers. It stops at the first provider of the wanted library. */
final class ProviderLoader {
    private static final Pattern DIRECTORY_OR_SUFFIX =
            Pattern.compile("^.*[/\\\\]|([-.]\\d[\\d.]*)?(\\.(so|dll|dylib|a)\\b.*)?$");
    // ServiceLoader does not promise to get past an error, so a class loader that always fails must end the search.
    private static final int MAX_FAILURES = 100;

    /** The JDK reports EMFILE only in an exception's message. */
    private static final String OUT_OF_DESCRIPTORS = "Too many open files";

    private static volatile boolean classPathOpen;

    private final Map<String, Provider> byLibrary = new HashMap<>();
    private final Set<String> failures = new LinkedHashSet<>();
    private final Deque<Iterator<Provider>> remainingLoaders = new ArrayDeque<>();
    private boolean outOfDescriptors;

    /**
     * Searches the thread's context class loader and then this class's, because a pooled thread's loader may not see
     * jdapl's jars.
     */
    ProviderLoader() {
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        ClassLoader own = ProviderLoader.class.getClassLoader();
        remainingLoaders.add(ServiceLoader.load(Provider.class, context).iterator());
        if (!Objects.equals(context, own)) {
            remainingLoaders.add(ServiceLoader.load(Provider.class, own).iterator());
        }
    }

    /**
     * Opens every jar of the class path, once. A class loader opens them as it needs them, and skips for ever one that
     * it could not open for lack of a descriptor.
     */
    static void openClassPath() {
        if (!classPathOpen) {
            FirstUse.requireDescriptors("open the jars of the class path");
            // The search for a resource that does not exist visits all of them.
            URL unused = ProviderLoader.class.getResource("absent");
            classPathOpen = true;
        }
    }

    /** Returns field 5 without its directory and suffix. */
    private static String baseName(String library) {
        return DIRECTORY_OR_SUFFIX.matcher(library).replaceAll("");
    }

    /** Calls the provider of the first line whose library loads. As in C, a missing device ends the search. */
    <T> T callFirst(List<ConfEntry> chain, BiFunction<Provider, RegistryEntry, T> call) {
        List<String> reasons = new ArrayList<>();
        LinkageError cause = null;
        for (ConfEntry entry : chain) {
            Provider provider = find(baseName(entry.library()));
            if (provider == null) {
                reasons.add(entry + ": no provider for the library " + entry.library());
                continue;
            }
            try {
                return call.apply(provider, entry);
            } catch (DatException e) {
                throw new DatException(e.type(), "cannot open " + entry + ": " + e.getMessage(), e);
            } catch (RuntimeException e) {
                throw new DatException(
                        ReturnType.INTERNAL_ERROR, "cannot open " + entry + ": its provider failed: " + e, e);
            } catch (LinkageError e) {
                reasons.add(entry + ": the provider of " + entry.library() + " does not load: " + FirstUse.describe(e));
                cause = e;
            }
        }
        if (outOfDescriptors) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "cannot open " + chain.get(0) + ": " + OUT_OF_DESCRIPTORS
                            + " while searching for the entry's provider; raise the limit with ulimit -n");
        }
        String message = "cannot open " + String.join("; nor ", reasons);
        throw new DatException(
                ReturnType.PROVIDER_NOT_FOUND,
                remainingLoaders.isEmpty() ? message + describeProviders() : message,
                cause);
    }

    private @Nullable Provider find(String library) {
        int failed = 0;
        while (!byLibrary.containsKey(library) && !remainingLoaders.isEmpty()) {
            try {
                if (failed < MAX_FAILURES && remainingLoaders.element().hasNext()) {
                    Provider provider = remainingLoaders.element().next();
                    provider.libraries().forEach(name -> byLibrary.putIfAbsent(Objects.requireNonNull(name), provider));
                } else {
                    remainingLoaders.remove();
                    failed = 0;
                }
            } catch (ServiceConfigurationError | LinkageError | RuntimeException e) {
                failures.add(FirstUse.describe(e));
                outOfDescriptors |= FirstUse.describe(e).contains(OUT_OF_DESCRIPTORS);
                failed++;
            }
        }
        return byLibrary.get(library);
    }

    private String describeProviders() {
        String available = byLibrary.isEmpty()
                ? ". No provider is on the class path; depend on org.jdapl:jdapl"
                : ". Available libraries: " + String.join(", ", new TreeSet<>(byLibrary.keySet()));
        return failures.isEmpty()
                ? available
                : available + ". Providers that failed to load: " + String.join("; ", failures);
    }
}
