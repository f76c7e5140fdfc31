package org.jdapl.benchmarks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jdapl.benchmarks.programs.Distance;
import org.jdapl.benchmarks.programs.Jdk;
import org.jdapl.benchmarks.programs.Job;
import org.jdapl.benchmarks.programs.Measure;
import org.jdapl.benchmarks.programs.Turn;

/** One run of every program that some rows need, on one JDK. */
final class Round {
    private final Jdk jdk;
    private final List<Row> rows;
    private final int turns;
    private final Map<Job, Job.Output> outputs = new HashMap<>();

    Round(Jdk jdk, List<Row> rows, int turns) {
        this.jdk = jdk;
        this.rows = rows;
        this.turns = turns;
    }

    List<Turn> measure(Row row) throws IOException, InterruptedException {
        if (row.source() instanceof Row.Turns test) {
            return Turn.parse(
                    run(test.driver().job(jdk, turns, testsOf(test.driver()))).text(), test.test());
        }
        Row.Programs programs = (Row.Programs) row.source();
        JdaplRunner jdapl = new JdaplRunner(jdk);
        double ours = read(programs.ours().apply(jdapl));
        return List.of(new Turn(
                Distance.ANY,
                ours,
                programs.peer() == null ? 0 : read(programs.peer().apply(jdapl))));
    }

    private List<String> testsOf(Driver driver) {
        List<String> tests = new ArrayList<>();
        for (Row row : rows) {
            if (row.source() instanceof Row.Turns test && test.driver() == driver) {
                tests.add(test.test());
            }
        }
        return tests;
    }

    private double read(Measure measure) throws IOException, InterruptedException {
        return measure.reader().applyAsDouble(run(measure.job()));
    }

    private Job.Output run(Job job) throws IOException, InterruptedException {
        Job.Output output = outputs.get(job);
        if (output == null) {
            output = job.run();
            outputs.put(job, output);
        }
        return output;
    }
}
