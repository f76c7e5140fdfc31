package org.jdapl.registry;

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
import org.jspecify.annotations.Nullable;

/** One search of the class path for providers, which goes only as far as it has to. */
final class ProviderLoader {
    private static final Pattern DIRECTORY_OR_SUFFIX =
            Pattern.compile("^.*[/\\\\]|([-.]\\d[\\d.]*)?(\\.(so|dll|dylib|a)\\b.*)?$");
    // ServiceLoader does not promise to get past an error, so a class loader that always fails must end the search.
    private static final int MAX_FAILURES = 100;

    /** The JDK tells of EMFILE only in words. */
    private static final String OUT_OF_DESCRIPTORS = "Too many open files";

    private final Map<String, Provider> byLibrary = new HashMap<>();
    private final Set<String> failures = new LinkedHashSet<>();
    private final Deque<Iterator<Provider>> unseen = new ArrayDeque<>();
    private boolean shortOfDescriptors;

    /** Looks in the thread's class loader, then in ours: a pool's thread may have one that cannot see our jars. */
    ProviderLoader() {
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        ClassLoader own = ProviderLoader.class.getClassLoader();
        unseen.add(ServiceLoader.load(Provider.class, context).iterator());
        if (!Objects.equals(context, own)) {
            unseen.add(ServiceLoader.load(Provider.class, own).iterator());
        }
    }

    /** Returns field 5 without its directory and suffix. */
    private static String baseName(String library) {
        return DIRECTORY_OR_SUFFIX.matcher(library).replaceAll("");
    }

    /** Asks about the first of these lines whose library loads. As in C, a missing device ends the search. */
    <T> T askFirst(List<ConfEntry> chain, BiFunction<Provider, RegistryEntry, T> question) {
        List<String> reasons = new ArrayList<>();
        LinkageError cause = null;
        for (ConfEntry entry : chain) {
            Provider provider = find(baseName(entry.library()));
            if (provider == null) {
                reasons.add(entry + ": no provider for the library " + entry.library());
                continue;
            }
            try {
                return question.apply(provider, entry);
            } catch (DatException e) {
                throw new DatException(e.type(), "cannot open " + entry + ": " + e.getMessage(), e);
            } catch (RuntimeException e) {
                throw new DatException(
                        ReturnType.INTERNAL_ERROR, "cannot open " + entry + ": its provider failed: " + e, e);
            } catch (LinkageError e) {
                reasons.add(entry + ": the provider of " + entry.library() + " does not load: " + describe(e));
                cause = e;
            }
        }
        if (shortOfDescriptors) {
            throw new DatException(
                    ReturnType.INSUFFICIENT_RESOURCES,
                    "cannot open " + chain.get(0) + ": " + OUT_OF_DESCRIPTORS
                            + " to look for its provider; raise the limit with ulimit -n");
        }
        String message = "cannot open " + String.join("; nor ", reasons);
        throw new DatException(
                ReturnType.PROVIDER_NOT_FOUND, unseen.isEmpty() ? message + inventory() : message, cause);
    }

    private @Nullable Provider find(String library) {
        int failed = 0;
        while (!byLibrary.containsKey(library) && !unseen.isEmpty()) {
            try {
                if (failed < MAX_FAILURES && unseen.element().hasNext()) {
                    Provider provider = unseen.element().next();
                    provider.libraries().forEach(name -> byLibrary.putIfAbsent(Objects.requireNonNull(name), provider));
                } else {
                    unseen.remove();
                    failed = 0;
                }
            } catch (ServiceConfigurationError | LinkageError | RuntimeException e) {
                failures.add(describe(e));
                shortOfDescriptors |= describe(e).contains(OUT_OF_DESCRIPTORS);
                failed++;
            }
        }
        return byLibrary.get(library);
    }

    private String inventory() {
        String available = byLibrary.isEmpty()
                ? ". No provider is on the class path; depend on org.jdapl:jdapl"
                : ". Available libraries: " + String.join(", ", new TreeSet<>(byLibrary.keySet()));
        return failures.isEmpty()
                ? available
                : available + ". Providers that failed to load: " + String.join("; ", failures);
    }

    private static String describe(Throwable failure) {
        return failure.getCause() == null ? failure.toString() : failure + " (" + failure.getCause() + ")";
    }
}
