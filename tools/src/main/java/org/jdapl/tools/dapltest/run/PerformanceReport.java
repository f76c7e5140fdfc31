package org.jdapl.tools.dapltest.run;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.jdapl.tools.cli.Text;
import org.jdapl.tools.dapltest.wire.PerformanceRequest;
import org.jdapl.tools.dapltest.wire.TestTransfer;

/**
 * The statistics of a performance test, in C's lines. The summaries count nanoseconds.
 *
 * @param nanos the time of the pipeline
 * @param cpu the CPU time of this process during the pipeline
 */
record PerformanceReport(
        PerformanceRequest request,
        int depth,
        long nanos,
        Duration cpu,
        LongSummaryStatistics latencies,
        LongSummaryStatistics posts,
        LongSummaryStatistics reaps) {
    private static final double MEBIBYTE = 1 << 20;
    private static final double NANOS_PER_MICRO = 1e3;
    private static final String RULE = "-".repeat(69);

    List<String> lines() {
        TestTransfer transfer = request.transfer();
        double seconds = Math.max(1, nanos) / 1e9;
        double mebibytes = (double) request.iterations() * transfer.length() / MEBIBYTE;
        double rate = request.iterations() / seconds;
        // The kernel counts CPU time in ticks, which may be longer than a short test.
        double utilization = Math.min(
                100,
                100 * (cpu.toNanos() / 1e9) / seconds / Runtime.getRuntime().availableProcessors());
        List<String> lines = new ArrayList<>(List.of(
                "------------------------- Statistics -------------------------",
                field("Mode", request.polling() ? "polling" : "blocking"),
                field("Operation Type", transfer.kind()),
                field("Number of Operations", request.iterations()),
                field("Segment Size", transfer.segmentSize()),
                field("Number of Segments", transfer.segments()),
                field("Pipeline Length", depth),
                "",
                field("Total Time", decimal(seconds) + " sec"),
                field("Total Data Exchanged", decimal(mebibytes) + " MB"),
                field("CPU Utilization", decimal(utilization)),
                field("Operation Throughput", decimal(rate) + " ops/sec"),
                field("Bandwidth", decimal(mebibytes / seconds) + " MB/sec")));
        addTimes(lines, "Latency", latencies);
        addTimes(lines, "Time Per Post", posts);
        addTimes(lines, "Time Per Reap", reaps);
        lines.addAll(List.of(
                "",
                "NOTE: 1 MB = 1024 KB = 1048576 B",
                RULE,
                Text.format(
                        "raw: %s, %d, %d, %d, %d, %s, %s, %s, %s, %s, %s ",
                        transfer.kind(),
                        request.iterations(),
                        transfer.segmentSize(),
                        transfer.segments(),
                        depth,
                        decimal(utilization),
                        decimal(rate),
                        decimal(mebibytes / seconds),
                        micros(latencies.getAverage()),
                        micros(posts.getAverage()),
                        micros(reaps.getAverage())),
                RULE));
        return lines;
    }

    private static void addTimes(List<String> lines, String title, LongSummaryStatistics times) {
        lines.addAll(List.of(
                "",
                title,
                field("Arithmetic mean", micros(times.getAverage()) + " us"),
                field("maximum", micros((double) times.getMax()) + " us"),
                field("minimum", micros((double) times.getMin()) + " us")));
    }

    private static String field(String name, Object value) {
        return Text.format("    %-21s: %s", name, value);
    }

    private static String micros(double nanos) {
        return decimal(nanos / NANOS_PER_MICRO);
    }

    private static String decimal(double value) {
        return Text.format("%.2f", value);
    }
}
