package org.jdapl.benchmarks;

import static org.jdapl.benchmarks.programs.Distance.FAR;
import static org.jdapl.benchmarks.programs.Distance.NEAR;
import static org.testng.Assert.assertEquals;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.jdapl.benchmarks.programs.Jdk;
import org.jdapl.benchmarks.programs.Turn;
import org.testng.annotations.Test;

/** The table and the chart of a row that was far on both JDKs, and near only on the second. */
public class ReportTest {
    private static final Line LINE = new Line(
            new Row("channel: stream of 8 B", "Aeron", Unit.TIME, 8, null),
            List.of(
                    List.of(new Turn(FAR, 10, 40), new Turn(FAR, 30, 40), new Turn(FAR, 20, 40)),
                    List.of(new Turn(FAR, 50, 40), new Turn(NEAR, 2, 20))));

    @Test
    public void tableHasALineForEachDistance() {
        String table = Table.of(List.of(LINE), List.of(new Jdk(Path.of("a"), "17"), new Jdk(Path.of("b"), "25")));

        assertEquals(
                table.lines().skip(2).toList(),
                List.of(
                        "| channel: stream of 8 B | near | 2.00 ns | Aeron, 20.0 ns |  | 0.10 (0.10 to 0.10; 1) |",
                        "| channel: stream of 8 B | far | 20.0 ns | Aeron, 40.0 ns | 0.50 (0.50 to 0.75; 3) | 1.25 (1.25 to 1.25; 1) |"));
    }

    @Test
    public void chartShowsOnlyTheFirstJdk() {
        List<String> speeds = Pattern.compile("font-size='11'>([^<]+)")
                .matcher(Chart.of(List.of(LINE)))
                .results()
                .map(match -> match.group(1))
                .toList();

        assertEquals(speeds, List.of("2.00"));
    }
}
