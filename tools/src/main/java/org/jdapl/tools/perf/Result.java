package org.jdapl.tools.perf;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.LinkedHashMap;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.jdapl.tools.perf.workload.PerfConfig;

/** The figures of one size, per operation: half a round trip, or one step of another test. */
final class Result {
    private static final double NANOS_PER_SECOND = 1e9;

    private final PerfConfig config;
    private final int size;
    private final long steps;
    private final Map<String, BigDecimal> figures = new LinkedHashMap<>();

    Result(PerfConfig config, int size, long steps, long nanos, JvmUsage usage, Histogram stepNanos) {
        this.config = config;
        this.size = size;
        this.steps = steps;
        double perStep = config.test().operationsPerStep();
        double operations = (double) steps * perStep;
        double mean = (double) nanos / operations;
        put("mean_ns", mean, 1);
        put("p50_ns", (double) stepNanos.getValueAtPercentile(50) / perStep, 1);
        put("p90_ns", (double) stepNanos.getValueAtPercentile(90) / perStep, 1);
        put("p99_ns", (double) stepNanos.getValueAtPercentile(99) / perStep, 1);
        put("p999_ns", (double) stepNanos.getValueAtPercentile(99.9) / perStep, 1);
        put("max_ns", (double) stepNanos.getMaxValue() / perStep, 1);
        put("ops_per_second", NANOS_PER_SECOND / mean, 1);
        put("bytes_per_second", NANOS_PER_SECOND / mean * size, 0);
        put("sleeps_per_op", (double) usage.sleeps() / operations, 3);
        put("heap_bytes_per_op", (double) usage.heapBytes() / operations, 3);
        put("heap_bytes", (double) usage.heapBytes(), 0);
    }

    Map<String, Object> fields(String entry) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("test", config.test());
        fields.put("entry", entry);
        fields.put("size", size);
        fields.put("idle", config.idle());
        fields.put("blocking", config.blocking());
        fields.put("verify", config.verify());
        fields.put("iterations", steps);
        fields.putAll(figures);
        return fields;
    }

    private void put(String name, double value, int decimals) {
        BigDecimal rounded = BigDecimal.valueOf(value).setScale(decimals, RoundingMode.HALF_UP);
        figures.put(name, rounded.signum() == 0 ? BigDecimal.ZERO : rounded);
    }
}
