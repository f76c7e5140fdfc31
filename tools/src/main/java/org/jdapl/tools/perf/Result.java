package org.jdapl.tools.perf;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.jdapl.tools.common.Json;
import org.jdapl.tools.common.Text;

/** The figures of a test, per operation: half a round trip, or one transfer of a stream. */
final class Result {
    private static final double NANOS_PER_SECOND = 1e9;

    private final Plan plan;
    private final long steps;
    private final Map<String, BigDecimal> figures = new LinkedHashMap<>();

    Result(Plan plan, long steps, long nanos, long heapBytes, Histogram stepNanos) {
        this.plan = plan;
        this.steps = steps;
        double perStep = plan.test().operationsPerStep;
        double operations = (double) steps * perStep;
        double mean = (double) nanos / operations;
        put("mean_ns", mean, 1);
        put("p50_ns", (double) stepNanos.getValueAtPercentile(50) / perStep, 1);
        put("p99_ns", (double) stepNanos.getValueAtPercentile(99) / perStep, 1);
        put("ops_per_second", NANOS_PER_SECOND / mean, 1);
        put("bytes_per_second", NANOS_PER_SECOND / mean * plan.size(), 0);
        put("heap_bytes_per_op", (double) heapBytes / operations, 3);
        put("heap_bytes", (double) heapBytes, 0);
    }

    String json(String entry) {
        Json json = new Json();
        fields(entry).forEach(json::put);
        return json.toString();
    }

    String table(String entry) {
        List<String> rows = new ArrayList<>();
        fields(entry).forEach((name, value) -> rows.add(Text.format("%-18s %s", name, value)));
        return String.join(System.lineSeparator(), rows);
    }

    private Map<String, Object> fields(String entry) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("test", plan.test());
        fields.put("entry", entry);
        fields.put("size", plan.size());
        fields.put("iterations", steps);
        fields.putAll(figures);
        return fields;
    }

    private void put(String name, double value, int decimals) {
        BigDecimal rounded = BigDecimal.valueOf(value).setScale(decimals, RoundingMode.HALF_UP);
        figures.put(name, rounded.signum() == 0 ? BigDecimal.ZERO : rounded);
    }
}
