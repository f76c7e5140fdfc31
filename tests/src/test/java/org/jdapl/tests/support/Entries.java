package org.jdapl.tests.support;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jdapl.registry.Dat;

/** The registry entries under test. */
public final class Entries {
    private Entries() {}

    public static String[] all() {
        return System.getProperty("jdapl.test.entries", "ofa-v2-scif0-m,ofa-v2-scif0,ofa-v2-scif0-u")
                .trim()
                .split("[,\\s]+");
    }

    /** Returns the first for each device and locality. */
    public static String[] onePerDevice() {
        Map<String, String> firsts = new LinkedHashMap<>();
        for (String entry : all()) {
            firsts.putIfAbsent(Dat.query(entry).deviceName() + localityOf(entry), entry);
        }
        return firsts.values().toArray(String[]::new);
    }

    public static boolean isProxied(String entry) {
        return !localityOf(entry).equals("HST");
    }

    private static String localityOf(String entry) {
        return Dat.query(entry).named().get("JDAPL_LOCALITY");
    }
}
