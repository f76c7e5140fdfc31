package org.jdapl.internal.value;

import static org.testng.Assert.assertEquals;

import java.time.Duration;
import org.testng.annotations.Test;

public final class DurationsTest {
    @Test
    public void secondsHaveNoExponentAndNoTrailingZeros() {
        assertEquals(Durations.seconds(Duration.ZERO), "0 s");
        assertEquals(Durations.seconds(Duration.ofMillis(1500)), "1.5 s");
        assertEquals(Durations.seconds(Duration.ofNanos(1)), "0.000000001 s");
        assertEquals(Durations.seconds(Duration.ofSeconds(100)), "100 s");
        assertEquals(Durations.seconds(Duration.ofSeconds(Long.MAX_VALUE)), Long.MAX_VALUE + " s");
    }
}
