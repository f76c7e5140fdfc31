package org.jdapl.tools.dtest.common;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jdapl.tools.cli.Text;

/** Adds up the time that each kind of set-up or tear-down call takes, and formats the times as C's programs do. */
public final class SetupTimings {
    private static final double NANOS_PER_MICRO = 1e3;

    /** The kinds of call, in the order in which a test makes them and the report lists them. */
    public enum Call {
        OPEN("open"),
        PZ_CREATE("PZ create"),
        LMR_CREATE("LMR create"),
        EVD_CREATE("EVD create"),
        CNO_CREATE("CNO create"),
        EP_CREATE("EP create"),
        CONNECT("connect"),
        EP_FREE("EP free"),
        EVD_FREE("EVD free"),
        CNO_FREE("CNO free"),
        LMR_FREE("LMR free"),
        PZ_FREE("PZ free"),
        CLOSE("close");

        private final String label;

        Call(String label) {
            this.label = label;
        }
    }

    private final Map<Call, Long> nanos = new EnumMap<>(Call.class);

    public <T> T time(Call call, Supplier<T> action) {
        long start = System.nanoTime();
        T result = action.get();
        addSince(call, start);
        return result;
    }

    /** Adds the time since a reading of {@link System#nanoTime}. */
    public void addSince(Call call, long startNanos) {
        long elapsed = System.nanoTime() - startNanos;
        nanos.merge(call, elapsed, Long::sum);
    }

    /** Returns the kinds of call that have been timed, in order. */
    public List<Call> calls() {
        return List.copyOf(nanos.keySet());
    }

    public long nanos(Call call) {
        return nanos.getOrDefault(call, 0L);
    }

    public String sumLine(Call call) {
        return line(call.label, nanos(call));
    }

    public String averageLine(Call call, int count) {
        return line(call.label, nanos(call) / count) + " avg";
    }

    public String totalLine() {
        return line("TOTAL", nanos.values().stream().mapToLong(Long::longValue).sum());
    }

    public static double micros(long nanos) {
        return (double) nanos / NANOS_PER_MICRO;
    }

    private static String line(String label, long nanos) {
        return Text.format("%-11s%10.2f usec", label + ":", micros(nanos));
    }
}
