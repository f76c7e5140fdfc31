package org.jdapl.tools.perf;

import static org.testng.Assert.assertEquals;

import java.util.List;
import org.HdrHistogram.Histogram;
import org.testng.annotations.Test;

public class ResultTest {
    @Test
    public void aLatencyIsHalfARoundTrip() {
        assertEquals(
                result(TestKind.SEND_LAT).json("e"),
                "{\"test\": \"send-lat\", \"entry\": \"e\", \"size\": 8, \"iterations\": 100, \"mean_ns\": 125.0,"
                        + " \"p50_ns\": 100.0, \"p99_ns\": 300.0, \"ops_per_second\": 8000000.0,"
                        + " \"bytes_per_second\": 64000000, \"heap_bytes_per_op\": 0.250, \"heap_bytes\": 50}");
    }

    @Test
    public void aStreamCountsWholeTransfers() {
        List<String> rows = result(TestKind.WRITE_BW).table("e").lines().toList();
        assertEquals(rows.subList(4, 6), List.of("mean_ns            250.0", "p50_ns             200.0"));
    }

    private static Result result(TestKind test) {
        Histogram steps = new Histogram(3);
        steps.recordValueWithCount(200, 90);
        steps.recordValueWithCount(600, 10);
        return new Result(new Plan(test, 8), 100, 25_000, 50, steps);
    }
}
