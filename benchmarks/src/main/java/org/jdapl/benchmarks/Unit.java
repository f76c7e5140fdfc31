package org.jdapl.benchmarks;

import java.util.Locale;

/** How a figure is shown, and which way is better. */
enum Unit {
    TIME,
    RATE,
    BANDWIDTH,
    BYTES,
    KIBIBYTES,
    PERCENT,
    SECONDS;

    boolean moreIsBetter() {
        return this == RATE || this == BANDWIDTH;
    }

    /** Turns what was measured, which for all that has to do with time is nanoseconds, into this unit. */
    double convert(double measured, int size) {
        return switch (this) {
            case RATE -> 1e3 / measured;
            case BANDWIDTH -> size / measured;
            case SECONDS -> measured / 1e9;
            default -> measured;
        };
    }

    String show(double value) {
        return switch (this) {
            case TIME ->
                value < 1e4
                        ? digits(value) + " ns"
                        : value < 1e6 ? digits(value / 1e3) + " µs" : digits(value / 1e6) + " ms";
            case RATE -> digits(value) + " M/s";
            case BANDWIDTH -> digits(value) + " GB/s";
            case BYTES -> digits(value) + " B";
            case KIBIBYTES -> digits(value) + " KiB";
            case PERCENT -> digits(value) + "%";
            case SECONDS -> digits(value) + " s";
        };
    }

    private static String digits(double value) {
        return value == 0
                ? "0"
                : String.format(Locale.ROOT, value < 10 ? "%.2f" : value < 100 ? "%.1f" : "%.0f", value);
    }
}
