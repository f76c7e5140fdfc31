package org.jdapl.tools.perf;

import static org.testng.Assert.assertEquals;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.jdapl.tools.perf.workload.PerfConfig;
import org.jdapl.tools.perf.workload.TestKind;
import org.testng.annotations.Test;

public class ResultTest {
    @Test
    public void aLatencyIsHalfARoundTrip() {
        assertEquals(
                printed(TestKind.SEND_LAT, true),
                "{\"test\": \"send-lat\", \"entry\": \"e\", \"size\": 8, \"idle\": 0, \"blocking\": false, \"verify\": false,"
                        + " \"iterations\": 100, \"mean_ns\": 125.0, \"p50_ns\": 100.0, \"p90_ns\": 100.0, \"p99_ns\": 300.0,"
                        + " \"p999_ns\": 300.0, \"max_ns\": 300.0, \"ops_per_second\": 8000000.0, \"bytes_per_second\": 64000000,"
                        + " \"sleeps_per_op\": 0.100, \"heap_bytes_per_op\": 0.250, \"heap_bytes\": 50}\n");
    }

    @Test
    public void aStreamCountsWholeTransfers() {
        List<String> rows = printed(TestKind.WRITE_BW, false).lines().toList();
        assertEquals(rows.subList(7, 9), List.of("mean_ns            250.0", "p50_ns             200.0"));
    }

    private static String printed(TestKind test, boolean json) {
        Histogram steps = new Histogram(3);
        steps.recordValueWithCount(200, 90);
        steps.recordValueWithCount(600, 10);
        Result result =
                new Result(new PerfConfig(test, 8, 0, false, false), 8, 100, 25_000, new JvmUsage(50, 20), steps);
        StringWriter text = new StringWriter();
        new PerfReport(new PrintWriter(text), json, false).print(result.fields("e"));
        return text.toString();
    }
}
