package org.jdapl.tools.dtest;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jdapl.dat.DatObject;

/** How long each kind of set-up call took, for {@code -t}. */
final class SetupTimings {
    private final Map<String, Long> nanos = new LinkedHashMap<>();

    <T> T create(String call, Supplier<T> creation) {
        long start = System.nanoTime();
        T created = creation.get();
        addSince(call, start);
        return created;
    }

    void free(String call, DatObject... objects) {
        long start = System.nanoTime();
        for (DatObject object : objects) {
            object.close();
        }
        addSince(call, start);
    }

    void addSince(String call, long start) {
        nanos.merge(call, System.nanoTime() - start, Long::sum);
    }

    void print(DtestReport report) {
        nanos.forEach(report::timing);
        report.timing(
                "TOTAL", nanos.values().stream().mapToLong(Long::longValue).sum());
    }
}
