package org.jdapl.internal.value;

import java.math.BigDecimal;
import java.time.Duration;

/** Writes durations for messages, in a form that {@link Values} reads. */
public final class Durations {
    private Durations() {}

    /** Returns a text such as {@code 1.5 s}. */
    public static String seconds(Duration duration) {
        BigDecimal seconds = BigDecimal.valueOf(duration.getSeconds()).add(BigDecimal.valueOf(duration.getNano(), 9));
        return seconds.stripTrailingZeros().toPlainString() + " s";
    }
}
