package org.jdapl.tests.support;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jdapl.registry.Dat;

/** The registry entries under test: those that {@code jdapl.test.entries} lists, unless the runner has narrowed them. */
public final class Entries {
    private static volatile Set<String> chosenKinds = Set.of();

    private Entries() {}

    /** Leaves out the entries that are of other {@linkplain #kindOf kinds}. An empty set leaves out none. */
    public static void narrowTo(Set<String> kinds) {
        chosenKinds = kinds;
    }

    /** Returns all entries that the property lists, chosen or not. */
    public static String[] listed() {
        return System.getProperty("jdapl.test.entries", "ofa-v2-scif0-m,ofa-v2-scif0,ofa-v2-scif0-u")
                .trim()
                .split("[,\\s]+");
    }

    public static String[] all() {
        return Stream.of(listed()).filter(Entries::isChosen).toArray(String[]::new);
    }

    /**
     * Returns the first entry that is listed for each device and locality, if it is chosen. So shards do not repeat its
     * cases.
     */
    public static String[] onePerDevice() {
        Set<String> seen = new HashSet<>();
        return Stream.of(listed())
                .filter(entry -> seen.add(Dat.query(entry).deviceName() + localityOf(entry)) && isChosen(entry))
                .toArray(String[]::new);
    }

    public static boolean isChosen(String entry) {
        return chosenKinds.isEmpty() || chosenKinds.contains(kindOf(entry));
    }

    public static boolean isProxied(String entry) {
        return !localityOf(entry).equals("HST");
    }

    /** Returns the kinds of all listed entries. */
    public static List<String> kinds() {
        return Stream.of(listed()).map(Entries::kindOf).distinct().toList();
    }

    /**
     * Returns an entry's connection manager, and its locality if it goes through the proxy: {@code scm}, or {@code
     * mcm-mss}.
     */
    public static String kindOf(String entry) {
        String manager = Dat.query(entry).providerName();
        return (isProxied(entry) ? manager + "-" + localityOf(entry) : manager).toLowerCase(Locale.ROOT);
    }

    private static String localityOf(String entry) {
        return Dat.query(entry).named().get("JDAPL_LOCALITY");
    }
}
