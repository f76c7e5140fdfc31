package org.jdapl.benchmarks;

import java.util.Locale;

/** How a figure is shown. All that has to do with time is measured as the nanoseconds of one operation. */
enum Unit {
    TIME,
    RATE,
    BANDWIDTH,
    BYTES,
    KIBIBYTES,
    PERCENT;

    String show(double value, int size) {
        return switch (this) {
            case TIME ->
                value < 1e4
                        ? digits(value) + " ns"
                        : value < 1e6 ? digits(value / 1e3) + " µs" : digits(value / 1e6) + " ms";
            case RATE -> digits(1e3 / value) + " M/s";
            case BANDWIDTH -> digits(size / value) + " GB/s";
            case BYTES -> digits(value) + " B";
            case KIBIBYTES -> digits(value) + " KiB";
            case PERCENT -> digits(value) + "%";
        };
    }

    private static String digits(double value) {
        return value == 0
                ? "0"
                : String.format(Locale.ROOT, value < 10 ? "%.2f" : value < 100 ? "%.1f" : "%.0f", value);
    }
}
