package org.jdapl.tools.perf;

import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jdapl.tools.cli.Json;
import org.jdapl.tools.cli.Text;

/** Prints results as they come: as JSON, as a list of fields, or for several sizes as a table. */
final class PerfReport {
    private static final List<String> COLUMNS = List.of(
            "size",
            "mean_ns",
            "p50_ns",
            "p99_ns",
            "p999_ns",
            "ops_per_second",
            "bytes_per_second",
            "heap_bytes_per_op");
    private static final int MIN_WIDTH = 11;

    private final PrintWriter out;
    private final boolean json;
    private final boolean sweep;
    private boolean headerPrinted;

    PerfReport(PrintWriter out, boolean json, boolean sweep) {
        this.out = out;
        this.json = json;
        this.sweep = sweep;
    }

    void print(Map<String, Object> fields) {
        if (json) {
            Json object = new Json();
            fields.forEach(object::put);
            out.println(object);
        } else if (sweep) {
            if (!headerPrinted) {
                Text.printLine(out, fields.get("test") + " on " + fields.get("entry"));
                printRow(name -> name);
                headerPrinted = true;
            }
            printRow(name -> String.valueOf(fields.get(name)));
        } else {
            fields.forEach((name, value) -> Text.printLine(out, Text.format("%-18s %s", name, value)));
        }
    }

    private void printRow(UnaryOperator<String> cell) {
        out.println(COLUMNS.stream()
                .map(name -> Text.format("%" + Math.max(MIN_WIDTH, name.length()) + "s", cell.apply(name)))
                .collect(Collectors.joining(" ")));
    }
}
