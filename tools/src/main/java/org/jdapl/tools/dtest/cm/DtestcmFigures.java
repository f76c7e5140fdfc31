package org.jdapl.tools.dtest.cm;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jdapl.tools.cli.Text;

/** The times that follow the verdict, in C's layout. */
final class DtestcmFigures {
    private static final double NANOS_PER_MICRO = 1e3;
    private static final double NANOS_PER_SECOND = 1e9;

    private final List<String> lines = new ArrayList<>();

    <T> T create(String call, Supplier<T> creation) {
        long start = System.nanoTime();
        T created = creation.get();
        lines.add(timing(call, System.nanoTime() - start));
        return created;
    }

    void free(String call, Runnable release) {
        long start = System.nanoTime();
        release.run();
        lines.add(timing(call, System.nanoTime() - start));
    }

    void average(String call, int calls, Runnable allCalls) {
        long start = System.nanoTime();
        allCalls.run();
        lines.add(timing(call, (System.nanoTime() - start) / calls) + " avg");
    }

    void connections(int count, long nanos, long polls) {
        double seconds = (double) nanos / NANOS_PER_SECOND;
        lines.add(Text.format(
                "Connections: %8.2f usec, CPS %7.2f Total %4.2f secs, poll_cnt=%d, Num=%d",
                (double) nanos / NANOS_PER_MICRO / count, count / seconds, seconds, polls, count));
    }

    List<String> lines() {
        return lines;
    }

    private static String timing(String call, long nanos) {
        return Text.format("%-11s%10.2f usec", call + ":", (double) nanos / NANOS_PER_MICRO);
    }
}
